#include "report/site/writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/document.h"
#include "report/prose/phrase.h"
#include "report/prose/provenance.h"
#include "report/prose/say.h"

#include <stdlib.h>

char *writer_run_title(const struct writer *writer, const struct run *run)
{
    const char *title = phrase_title(&run->result);
    char *text = text_copy(title ? title : run->file);
    if (writer->several_gpus)
        text_append(&text, " (%s)", phrase_gpu(&run->result));
    return text;
}

void writer_run_label(const struct writer *writer, const struct run *run)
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

void writer_figures(const struct writer *writer, struct figure_range range)
{
    const struct gallery *gallery = &writer->report->gallery;
    for (size_t i = range.first; i < range.end; i++)
        if (gallery->figures[i].svg)
            document_figure(writer->page, &gallery->figures[i], REPORT_FIGURES);
}

void writer_first_figures(const struct writer *writer, struct figure_range range, size_t open)
{
    const struct figure_range rest = {size_min(range.first + open, range.end), range.end};
    writer_figures(writer, (struct figure_range){range.first, rest.first});
    size_t count = 0;
    for (size_t i = rest.first; i < rest.end; i++)
        count += writer->report->gallery.figures[i].svg != NULL;
    if (!count)
        return;
    page_fold(writer->page, units_count_of(count, "more figure").text);
    writer_figures(writer, rest);
    page_unfold(writer->page);
}

const struct chapter *writer_pictured(const struct writer *writer)
{
    const struct report *report = writer->report;
    FOR_EACH (run, report->runs, report->run_count)
        FOR_EACH (chapter, run->chapters, run->chapter_count)
            if (chapter->figures.first < chapter->figures.end &&
                report->gallery.figures[chapter->figures.first].svg)
                return chapter;
    return NULL;
}

struct sentence *writer_join(struct sentences *list, struct sentences *parts, const char *subject,
                             const char *anchor)
{
    char *text = NULL;
    for (size_t i = 0; i < parts->count; i++)
        text_append(&text, "%s%s", i ? " " : "", parts->items[i].text);
    sentences_free(parts);
    if (!text)
        return NULL;
    struct sentence *item = sentences_add(list, TONE_PLAIN, text);
    item->subject = subject ? text_copy(subject) : NULL;
    item->anchor = anchor ? text_copy(anchor) : NULL;
    return item;
}
