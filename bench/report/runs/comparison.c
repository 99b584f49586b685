#include "report/runs/comparison.h"

#include "base/text.h"
#include "base/units.h"
#include "report/markup/page.h"

#include <stdlib.h>

static enum tone tone_of(const struct compared_row *row)
{
    if (row->gate != GATE_PASSED)
        return TONE_BAD;
    if (row->change == CHANGE_UNDECIDED)
        return TONE_WARNING;
    return row->change == CHANGE_FASTER ? TONE_GOOD : TONE_PLAIN;
}

static void write_differences(struct page page, const struct differences *differences)
{
    struct table table = {0};
    table_column(&table, "environment", ALIGN_LEFT, 0);
    table_column(&table, "base", ALIGN_LEFT, 0);
    table_column(&table, "new", ALIGN_LEFT, 0);
    for (size_t i = 0; i < differences->count; i++) {
        table_cell(&table, TONE_PLAIN, "%s", differences->items[i].key);
        table_cell(&table, TONE_PLAIN, "%s", differences->items[i].before);
        table_cell(&table, TONE_STRONG, "%s", differences->items[i].after);
    }
    page_table(page, &table);
}

static void add_time(struct table *table, double us)
{
    table_cell(table, TONE_PLAIN, "%s", isnan(us) ? "" : units_time(us).text);
}

static void add_row(struct table *table, const struct compared_row *row, bool has_baselines)
{
    const int places = row->paired ? 3 : 2;
    table_cell(table, TONE_PLAIN, "%s", row->track->id);
    table_cell(table, tone_of(row), "%s", change_names[row->change]);
    add_time(table, row->base_us);
    add_time(table, row->new_us);
    if (isnan(row->ratio.median))
        table_skip(table, 1);
    else
        table_cell(table, tone_of(row), "%.*fx", places, row->ratio.median);
    if (isnan(row->ratio.low) || isinf(row->ratio.high)) {
        table_skip(table, 1);
    } else {
        table_cell(table, TONE_FAINT, "%.*f-%.*f", places, row->ratio.low, places, row->ratio.high);
    }
    if (isnan(row->least_seen) || row->paired)
        table_skip(table, 1);
    else
        table_cell(table, row->least_seen > row->threshold ? TONE_WARNING : TONE_FAINT, "%.*f%%",
                   row->least_seen < 0.0995, 100 * row->least_seen);
    const char *against = !row->paired || !has_baselines ? ""
                          : row->note                    ? "against its older build: "
                                                         : "against its older build";
    table_cell(table, TONE_FAINT, "%s%s", against, row->note ? row->note : "");
}

/* Rows with something to say get a table of their own, where their notes have room. */
static void write_rows(struct page page, const struct comparison *comparison, bool notable)
{
    struct table table = {0};
    table_column(&table, "row", ALIGN_LEFT, 0);
    table_column(&table, "change", ALIGN_LEFT, 0);
    table_column(&table, "base", ALIGN_RIGHT, 2);
    table_column(&table, "new", ALIGN_RIGHT, 1);
    table_column(&table, "ratio", ALIGN_RIGHT, 0);
    table_column(&table, "interval", ALIGN_RIGHT, 0);
    table_column(&table, "detects", ALIGN_RIGHT, 0);
    table_column(&table, "note", ALIGN_LEFT, 0);
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct compared_row *row = &comparison->rows[i];
        if (notable == (row->change < CHANGE_UNCHANGED || row->note))
            add_row(&table, row, comparison->run_set->run_count > 1);
    }
    const bool folded = !notable && table.cell_count > 0;
    if (folded)
        page_fold(page, "The other rows");
    page_table(page, &table);
    if (folded)
        page_unfold(page);
}

static void write_outcome(struct page page, const struct comparison *comparison)
{
    static const char *const outcomes[] = {[GATE_PASSED] = "No regression",
                                           [GATE_NOT_COMPARABLE] = "Not comparable",
                                           [GATE_STRATEGY_FAILED] = "A strategy failed",
                                           [GATE_REGRESSION] = "Regression"};
    char *counts = NULL;
    for (size_t change = 0; change < CHANGE_COUNT; change++)
        if (comparison->counts[change])
            text_append(&counts, "%s%zu %s", counts ? ", " : ": ", comparison->counts[change],
                        change_names[change]);
    const bool blind = comparison->blind_count > 0;
    if (blind)
        text_append(&counts, "; in %s, noise could hide a slowdown as large as the threshold",
                    units_count_of(comparison->blind_count, "row").text);
    const char *outcome =
        comparison->gate == GATE_PASSED && blind ? "Passed in part" : outcomes[comparison->gate];
    char *text = text_format("%s%s%s%s.", outcome, counts ? counts : "",
                             !comparison->obstacle ? ""
                             : counts              ? "; "
                                                   : ": ",
                             comparison->obstacle ? comparison->obstacle : "");
    page_paragraph(page,
                   comparison->gate != GATE_PASSED ? TONE_BAD
                   : blind                         ? TONE_WARNING
                                                   : TONE_GOOD,
                   text);
    free(text);
    free(counts);
}

static void write_comparison(struct page page, const struct comparison *comparison)
{
    const struct run_set *run_set = comparison->run_set;
    const struct stored_run *last = &run_set->runs[run_set->run_count - 1];
    char *base =
        run_set->run_count > 2
            ? text_format("%zu baselines", run_set->run_count - 1)
            : text_copy(run_set->run_count == 1 ? "its older build" : run_set->runs[0].name);
    char *title =
        text_format("%s against %s, on %s", last->name, base, result_text(&last->result, "gpu"));
    page_heading(page, 1, NULL, title);
    free(title);
    free(base);
    write_differences(page, &comparison->differences);
    write_rows(page, comparison, true);
    write_rows(page, comparison, false);
    fputs(page.markup == MARKUP_TERMINAL ? "\n" : "", page.stream);
    for (size_t i = 0; i < comparison->note_count; i++)
        page_paragraph(page, TONE_WARNING, comparison->notes[i]);
    write_outcome(page, comparison);
}

void comparison_text(FILE *stream, const struct comparison *comparison)
{
    write_comparison((struct page){stream, MARKUP_TERMINAL}, comparison);
}

void comparison_markdown(FILE *stream, const struct comparison *comparison)
{
    write_comparison((struct page){stream, MARKUP_MARKDOWN}, comparison);
}
