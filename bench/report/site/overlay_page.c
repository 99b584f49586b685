/* The page of `report --overlay`: what changed in words, then each benchmark's figures and table.
 */
#include "report/site/writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "compare/differences.h"
#include "report/figures/document.h"
#include "report/prose/changes.h"
#include "report/prose/phrase.h"
#include "report/prose/provenance.h"
#include "report/prose/say.h"
#include "report/tables/cells.h"

#include <stdlib.h>

enum { CHANGES_OF_A_KIND = 8, MOST_OPEN_FIGURES = 4, MOST_LISTED_ROWS = 10000 };

static void write_difference(struct page page, const struct run *first, const struct run *later)
{
    struct differences differences =
        differences_between(&(struct stored_run){.result = first->result}, 1,
                            &(struct stored_run){.result = later->result}, true);
    char *list = differences_text(&differences);
    char *line = text_format("The runs differ in: %s", list);
    if (*list)
        page_caption(page, line);
    free(line);
    free(list);
    differences_free(&differences);
}

void report_write_changes(const struct report *report, struct page page)
{
    const struct overlay *overlay = &report->overlay;
    for (size_t i = 0; i < report->run_count; i++) {
        const char *disclaimer = say_disclaimer(&report->runs[i].result);
        char *line = text_format("%s: %s", overlay->labels.items[i], disclaimer ? disclaimer : "");
        if (disclaimer)
            page_paragraph(page, TONE_WARNING, line);
        free(line);
    }
    for (size_t i = 1; i < report->run_count; i++) {
        struct sentences changes = {0};
        char *title =
            text_format("From %s to %s", overlay->labels.items[0], overlay->labels.items[i]);
        char *summary = changes_summary(overlay, i, &report->runs[i].changes);
        changes_say(&changes, overlay, i, &report->runs[i].changes, CHANGES_OF_A_KIND);
        page_heading(page, 2, NULL, title);
        page_paragraph(page, TONE_PLAIN, summary);
        write_difference(page, report->runs, &report->runs[i]);
        const bool folded = report->run_count > 2 && changes.count;
        if (folded)
            page_fold(page, "The largest changes");
        page_list(page, &changes);
        if (folded)
            page_unfold(page);
        free(summary);
        free(title);
    }
    char *unmatched = text_format("Left out: %s that no other run has with the same parameters.",
                                  units_count_of(overlay->unmatched, "case").text);
    if (overlay->unmatched)
        page_paragraph(page, TONE_WARNING, unmatched);
    free(unmatched);
}

static void add_ratio(struct table *table, const struct row *row, const struct row_change *found)
{
    static const enum tone tones[TIME_CHANGES] = {
        [TIME_UNDECIDED] = TONE_FAINT, [TIME_SLOWER] = TONE_BAD, [TIME_FASTER] = TONE_GOOD};
    const struct label ratio = changes_ratio(overlay_ratio(row));
    if (found && found->change != TIME_SAME && *ratio.text)
        table_cell(table, tones[found->change], "%s, %s", ratio.text,
                   time_change_names[found->change]);
    else
        table_cell(table, TONE_PLAIN, "%s", ratio.text);
}

static void write_table(struct page page, const struct report *report, const struct sweep *sweep)
{
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    FOR_EACH (label, sweep->strategies.items, sweep->strategies.count) {
        table_column(&table, *label, ALIGN_RIGHT, 0);
        table_column(&table, "ratio (95% CI)", ALIGN_RIGHT, 0);
    }
    FOR_EACH (c, sweep->cases, size_min(sweep->count, MOST_LISTED_ROWS)) {
        if (!case_ranked_count(c))
            continue;
        table_cell(&table, TONE_PLAIN, "%s", c->id);
        FOR_EACH (row, c->rows, c->row_count) {
            cells_figure(&table, TONE_PLAIN, units_time, row_median(row, c->rank_by));
            const struct run *run = &report->runs[row - c->rows];
            add_ratio(&table, row, two_runs_row(&run->changes, c->id));
        }
    }
    page_fold(page, sweep->count > MOST_LISTED_ROWS ? "The first rows" : "Every row");
    page_table(page, &table);
    page_unfold(page);
}

static void write_runs(struct page page, const struct report *report)
{
    page_heading(page, 2, NULL, "The runs");
    for (size_t i = 0; i < report->run_count; i++) {
        const struct run *run = &report->runs[i];
        struct sentences warnings = {0};
        char *line = provenance_line(&run->result);
        text_append(&line, ", from %s", run->file);
        say_warnings(&warnings, &run->result);
        page_heading(page, 3, NULL, report->overlay.labels.items[i]);
        page_caption(page, line);
        page_list(page, &warnings);
        page_fold(page, "Environment");
        provenance_write(page, &run->result);
        page_unfold(page);
        free(line);
    }
}

void report_write_overlay(const struct report *report, struct page page)
{
    const struct writer writer = {report, page};
    const struct names labels = report->overlay.labels;
    const char *config = phrase_title(&report->runs->result);
    char *title = config ? text_format("%s: ", config) : NULL;
    for (size_t i = 0; i < labels.count; i++)
        text_append(&title, "%s%s", phrase_joint(i, labels.count), labels.items[i]);
    document_begin(page, title);
    free(title);

    report_write_changes(report, page);
    FOR_EACH (chapter, report->overlay_chapters, report->overlay.count) {
        page_heading(page, 2, chapter->anchor, chapter->title);
        writer_first_figures(&writer, chapter->figures, MOST_OPEN_FIGURES);
        write_table(page, report, &chapter->sweep);
    }
    write_runs(page, report);
    document_end(page);
}
