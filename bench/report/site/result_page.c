#include "report/site/writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/document.h"
#include "report/prose/phrase.h"
#include "report/prose/provenance.h"
#include "report/prose/say.h"
#include "report/site/machines.h"
#include "report/tables/section.h"

#include <stdlib.h>

enum { SENTENCES_OF_A_KIND = 10, MOST_OPEN_ITEMS = 6 };

/* The page is walked twice: once to gather its headings for the contents, and once to write it. */
struct walk {
    struct writer writer;
    bool writing;
    struct link *links;
    size_t link_count;
    struct sentences key, omissions, warnings;
};

static void add_link(struct walk *walk, int depth, const char *anchor, const char *text)
{
    walk->links = memory_extend(walk->links, walk->link_count, sizeof *walk->links);
    walk->links[walk->link_count++] = (struct link){depth, text_copy(anchor), text_copy(text)};
}

/* Says whether the section is to be written now. */
static bool section(struct walk *walk, const char *anchor, const char *title)
{
    if (walk->writing)
        page_heading(walk->writer.page, 2, anchor, title);
    else
        add_link(walk, 0, anchor, title);
    return walk->writing;
}

static void run_section(struct walk *walk, const struct run *run)
{
    const struct writer *writer = &walk->writer;
    char *anchor = text_format("_run-%td", run - writer->report->runs + 1);
    char *title = writer->shown > 1 ? writer_run_title(writer, run) : text_copy("Benchmarks");
    if (section(walk, anchor, title) && writer->shown > 1)
        writer_run_label(writer, run);
    FOR_EACH (chapter, run->chapters, run->chapter_count) {
        if (walk->writing)
            chapter_write(writer, run, chapter);
        else if (run->chapter_count > 1 || writer->shown == 1)
            add_link(walk, 1, chapter->anchor, chapter->title);
    }
    free(title);
    free(anchor);
}

static void across_runs(struct walk *walk)
{
    const struct writer *writer = &walk->writer;
    const struct report *report = writer->report;
    for (size_t i = 0; i < report->model_count; i++) {
        char *anchor = text_format("_machines-%zu", i + 1);
        char *title = text_format("Machines: %s", report->models[i].gpu);
        if (section(walk, anchor, title)) {
            page_caption(writer->page, "Times are multiples of the median over all machines.");
            machines_table(writer->page, &report->models[i].fleet);
        }
        free(title);
        free(anchor);
    }
    if (report->compared.end > report->compared.first &&
        report->gallery.figures[report->compared.first].svg &&
        section(walk, "_gpus", "GPUs side by side"))
        writer_figures(writer, report->compared);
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
        writer_join(list, &parts, subject, chapter->anchor);
        free(subject);
    }
}

static void add_warnings(const struct writer *writer, struct sentences *list, const struct run *run)
{
    struct sentences parts = {0};
    if (say_disclaimer(&run->result))
        sentences_add(&parts, TONE_WARNING, text_copy(say_disclaimer(&run->result)));
    say_warnings(&parts, &run->result);
    writer_join(list, &parts, writer->report->run_count > 1 ? run->file : NULL, NULL);
}

static void list_section(struct walk *walk, const char *anchor, const char *title,
                         struct sentences *list)
{
    const struct page page = walk->writer.page;
    if (!list->count || !section(walk, anchor, title))
        return;
    const bool folded = list->count > MOST_OPEN_ITEMS;
    if (folded)
        page_fold(page, units_count_of(list->count, "item").text);
    page_list(page, list);
    if (folded)
        page_unfold(page);
}

static void environments(const struct writer *writer)
{
    if (writer->shown > MOST_OPEN_ITEMS)
        page_fold(writer->page, units_count_of(writer->shown, "run").text);
    FOR_EACH (run, writer->report->runs, writer->report->run_count) {
        if (!run->shown)
            continue;
        page_fold(writer->page, run->file);
        provenance_write(writer->page, &run->result);
        page_unfold(writer->page);
    }
    if (writer->shown > MOST_OPEN_ITEMS)
        page_unfold(writer->page);
}

static void sections(struct walk *walk)
{
    const struct report *report = walk->writer.report;
    FOR_EACH (run, report->runs, report->run_count)
        if (run->shown)
            run_section(walk, run);
    across_runs(walk);
    if (walk->key.count && section(walk, "_columns", "What the columns mean"))
        page_list(walk->writer.page, &walk->key);
    list_section(walk, "_skipped", "Skipped and failed", &walk->omissions);
    list_section(walk, ANCHOR_WARNINGS, "Warnings", &walk->warnings);
    if (section(walk, "_environment", "Environment"))
        environments(&walk->writer);
}

/* The title, and what holds for all that follows. */
static void head(const struct writer *writer, const struct run *last)
{
    const struct report *report = writer->report;
    const char *title = writer->shown == 1 ? phrase_title(&last->result) : NULL;
    document_begin(writer->page, title ? title : "gpubench report");
    if (writer->shown == 1) {
        writer_run_label(writer, last);
    } else {
        char *line = text_format("%s in %zu runs on %s",
                                 units_count_of(writer->chapters, "benchmark").text, writer->shown,
                                 writer->several_gpus ? "several GPUs" : phrase_gpu(&last->result));
        page_caption(writer->page, line);
        free(line);
    }
    if (report->strategies.count)
        page_paragraph(
            writer->page, TONE_WARNING,
            "Only some of the strategies that ran are shown, and the winners are among those.");
}

void report_write(const struct report *report, struct page page)
{
    struct walk walk = {{report, page}};
    struct writer *writer = &walk.writer;
    const struct run *last = report->runs;
    FOR_EACH (run, report->runs, report->run_count) {
        writer->shown += run->shown;
        writer->chapters += run->chapter_count;
        writer->several_gpus |=
            !text_equal(phrase_gpu(&run->result), phrase_gpu(&report->runs->result));
        last = run->shown ? run : last;
    }
    FOR_EACH (run, report->runs, report->run_count) {
        FOR_EACH (chapter, run->chapters, run->chapter_count)
            section_key(&walk.key, &chapter->sweep, page.markup);
        add_omissions(writer, &walk.omissions, run);
        add_warnings(writer, &walk.warnings, run);
    }

    head(writer, last);
    opening_write(writer, walk.warnings.count > 0);
    sections(&walk);
    page_heading(page, 2, ANCHOR_CONTENTS, "Contents");
    page_contents(page, walk.links, walk.link_count);
    walk.writing = true;
    sections(&walk);
    document_end(page);

    FOR_EACH (link, walk.links, walk.link_count) {
        free((char *)link->anchor);
        free((char *)link->text);
    }
    free(walk.links);
}
