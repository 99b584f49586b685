#include "report/site/report.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/markup/document.h"
#include "report/prose/phrase.h"
#include "report/prose/provenance.h"
#include "report/prose/say.h"
#include "report/site/machines.h"
#include "report/tables/section.h"
#include "report/tables/tables.h"

#include <stdlib.h>

enum {
    HEADLINE_CROSSOVERS = 1,
    SENTENCES_OF_A_KIND = 10,
    MOST_DETAILED_CASES = 64,
    MOST_LISTED_CASES = 2000
};

struct writer {
    const struct report *report;
    struct page page;
    size_t shown; /* runs */
    bool several_gpus;
};

static void run_heading(const struct writer *writer, int level, const struct run *run)
{
    const char *title = phrase_title(&run->result);
    char *text = text_copy(title ? title : run->file);
    if (writer->several_gpus)
        text_append(&text, ": %s", phrase_gpu(&run->result));
    page_heading(writer->page, level, NULL, text);
    free(text);
}

static void run_label(const struct writer *writer, const struct run *run)
{
    char *line = provenance_line(&run->result);
    text_append(&line, ", from %s", run->file);
    if (run->repeats)
        text_append(&line, ": the newest of %zu runs of these cases (--all shows each)",
                    run->repeats + 1);
    page_caption(writer->page, line);
    if (say_disclaimer(&run->result))
        page_paragraph(writer->page, TONE_WARNING, say_disclaimer(&run->result));
    free(line);
}

/* Joins the sentences into one item of `list`, under a subject. */
static void add_joined(struct sentences *list, struct sentences *parts, const char *subject,
                       const char *anchor)
{
    char *text = NULL;
    for (size_t i = 0; i < parts->count; i++)
        text_append(&text, "%s%s", i ? " " : "", parts->items[i].text);
    if (text) {
        struct sentence *item = sentences_add(list, TONE_PLAIN, text);
        item->subject = subject ? text_copy(subject) : NULL;
        item->anchor = anchor ? text_copy(anchor) : NULL;
    }
    sentences_free(parts);
}

static void run_findings(const struct writer *writer, const struct run *run)
{
    struct sentences list = {0};
    for (size_t i = 0; i < run->chapter_count; i++) {
        const struct chapter *chapter = &run->chapters[i];
        struct sentences parts = {0};
        sentences_add(&parts, TONE_PLAIN, say_summary(&chapter->sweep));
        say_crossovers(&parts, &chapter->sweep, true, HEADLINE_CROSSOVERS);
        say_notes(&parts, &chapter->sweep, 1);
        add_joined(&list, &parts, chapter->sweep.cases->benchmark, chapter->anchor);
    }
    if (!run->chapter_count)
        sentences_add(&list, TONE_PLAIN, text_copy("This result holds no cases."));
    page_list(writer->page, &list);
}

static void findings(const struct writer *writer, bool warned)
{
    const struct report *report = writer->report;
    struct sentences machines = {0};
    page_heading(writer->page, 2, NULL, "Findings");
    for (size_t i = 0; i < report->model_count; i++)
        machines_say(&machines, report->models[i].gpu, &report->models[i].fleet);
    if (warned) {
        struct sentence *pointer = sentences_add(&machines, TONE_WARNING,
                                                 text_copy("see them before you quote a figure."));
        pointer->subject = text_copy("Warnings");
        pointer->anchor = text_copy("_warnings");
    }
    page_list(writer->page, &machines);
    FOR_EACH (run, report->runs, report->run_count) {
        if (run->shown && writer->shown > 1) {
            run_heading(writer, 3, run);
            run_label(writer, run);
        }
        if (run->shown)
            run_findings(writer, run);
    }
}

static void figures(const struct writer *writer, struct shelf shelf)
{
    const struct gallery *gallery = &writer->report->gallery;
    for (size_t i = shelf.first; i < shelf.end; i++)
        if (gallery->figures[i].drawn)
            document_figure(writer->page, &gallery->figures[i], gallery->folder, REPORT_FIGURES);
}

static void tables(struct page page, const struct sweep *sweep)
{
    if (sweep->count > MOST_LISTED_CASES) {
        page_paragraph(page, TONE_FAINT, "Too many cases to list here; gpubench show prints them.");
        return;
    }
    section_table(page, sweep);
    if (sweep->count > 1 && tables_have_verdicts(sweep)) {
        page_fold(page, "Every strategy's time");
        tables_times(page, sweep);
        page_unfold(page);
    }
    if (sweep->count <= MOST_DETAILED_CASES) {
        page_fold(page, sweep->count > 1 ? "Every case in full" : "Set-up, phases and counters");
        section_cases(page, sweep);
        page_unfold(page);
    }
}

static void run_chapters(const struct writer *writer, const struct run *run)
{
    if (writer->shown > 1) {
        run_heading(writer, 2, run);
        run_label(writer, run);
    } else {
        page_heading(writer->page, 2, NULL, "Benchmarks");
    }
    for (size_t i = 0; i < run->chapter_count; i++) {
        const struct chapter *chapter = &run->chapters[i];
        struct sentences sentences = {0};
        section_heading(writer->page, 3, chapter->anchor, &run->result, &chapter->sweep, false);
        char *summary = say_summary(&chapter->sweep);
        page_paragraph(writer->page, TONE_PLAIN, summary);
        free(summary);
        figures(writer, chapter->figures);
        section_findings(&sentences, &chapter->sweep, SENTENCES_OF_A_KIND);
        page_list(writer->page, &sentences);
        if (chapter->sweep.strategies.count)
            tables(writer->page, &chapter->sweep);
    }
}

static void across_runs(const struct writer *writer)
{
    const struct report *report = writer->report;
    for (size_t i = 0; i < report->model_count; i++) {
        char *title = text_format("Machines: %s", report->models[i].gpu);
        page_heading(writer->page, 2, NULL, title);
        page_caption(writer->page, "Times are multiples of the median over all machines.");
        machines_table(writer->page, &report->models[i].fleet);
        free(title);
    }
    if (report->compared.end > report->compared.first &&
        report->gallery.figures[report->compared.first].drawn)
        page_heading(writer->page, 2, NULL, "GPUs side by side");
    figures(writer, report->compared);
}

static void add_omissions(const struct writer *writer, struct sentences *list,
                          const struct run *run)
{
    for (size_t i = 0; i < run->chapter_count; i++) {
        const struct chapter *chapter = &run->chapters[i];
        const char *benchmark = chapter->sweep.cases->benchmark;
        char *subject =
            writer->shown > 1 ? text_format("%s, %s", run->file, benchmark) : text_copy(benchmark);
        struct sentences parts = {0};
        say_omissions(&parts, &chapter->sweep, SENTENCES_OF_A_KIND);
        add_joined(list, &parts, subject, chapter->anchor);
        free(subject);
    }
}

static void add_warnings(const struct writer *writer, struct sentences *list, const struct run *run)
{
    struct sentences parts = {0};
    if (say_disclaimer(&run->result))
        sentences_add(&parts, TONE_WARNING, text_copy(say_disclaimer(&run->result)));
    say_warnings(&parts, &run->result);
    add_joined(list, &parts, writer->report->run_count > 1 ? run->file : NULL, NULL);
}

static void environments(const struct writer *writer)
{
    page_heading(writer->page, 2, NULL, "Environment");
    FOR_EACH (run, writer->report->runs, writer->report->run_count) {
        if (!run->shown)
            continue;
        if (writer->shown > 1)
            page_fold(writer->page, run->file);
        provenance_write(writer->page, &run->result);
        if (writer->shown > 1)
            page_unfold(writer->page);
    }
}

static void titled_list(struct page page, const char *anchor, const char *title,
                        struct sentences *list)
{
    if (list->count)
        page_heading(page, 2, anchor, title);
    page_list(page, list);
}

void report_write(const struct report *report, struct page page)
{
    struct writer writer = {report, page};
    struct sentences omissions = {0}, warnings = {0};
    const struct run *last = NULL;
    FOR_EACH (run, report->runs, report->run_count) {
        writer.shown += run->shown;
        writer.several_gpus |=
            !text_equal(phrase_gpu(&run->result), phrase_gpu(&report->runs->result));
        last = run->shown ? run : last;
    }
    FOR_EACH (run, report->runs, report->run_count) {
        add_omissions(&writer, &omissions, run);
        add_warnings(&writer, &warnings, run);
    }

    const char *title = writer.shown == 1 ? phrase_title(&last->result) : NULL;
    document_begin(page, title ? title : "gpubench report");
    if (writer.shown == 1)
        run_label(&writer, last);
    findings(&writer, warnings.count > 0);
    FOR_EACH (run, report->runs, report->run_count)
        if (run->shown)
            run_chapters(&writer, run);
    across_runs(&writer);
    titled_list(page, NULL, "Skipped and failed", &omissions);
    titled_list(page, "_warnings", "Warnings", &warnings);
    environments(&writer);
    document_end(page);
}
