#include "report/tables/cells.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/tables/rate.h"

#include <stdlib.h>

void cells_figure(struct table *table, enum tone tone, struct label (*form)(double), double figure)
{
    table_cell(table, tone, "%s", isnan(figure) ? "" : form(figure).text);
}

static const char *meaning_of(const char *metric)
{
    static const struct {
        const char *metric, *meaning;
    } known[] = {
        {"time",
         "median wall-clock time of one iteration in a loop, including the wait for the GPU"},
        {"event", "median time of one iteration between two CUDA events"},
        {"submit", "median time until the calls of one iteration return, with no wait for the GPU"},
        {"stall", "how much one iteration delays the concurrent kernels"},
        {"cpu", "CPU time of all threads in one iteration"},
    };
    FOR_EACH (row, known, COUNT_OF(known))
        if (text_equal(row->metric, metric))
            return row->meaning;
    return "median time of that part of the job; `gpubench list` describes each phase";
}

void cells_metric_column(struct table *table, const char *metric, unsigned spare)
{
    char *heading = phrase_metric(metric);
    table_column(table, heading, ALIGN_RIGHT, spare);
    table_explain(table, meaning_of(metric));
    free(heading);
}

void cells_reserved_column(struct table *table, unsigned spare)
{
    table_column(table, "reserved", ALIGN_RIGHT, spare);
    table_explain(table, "peak memory that the strategy takes from the driver");
}

void cells_time_columns(struct table *table, const struct result_case *c)
{
    cells_metric_column(table, c->rank_by, 0);
    table_column(table, "95% CI", ALIGN_RIGHT, 1);
    table_explain(table, "95% confidence interval of the median to its left");
}

void cells_time(struct table *table, enum tone tone, const struct result_case *c,
                const struct row *row)
{
    const struct estimate us = ranking_time(c, row);
    cells_figure(table, tone, units_time, us.median);
    const double spread_us = fmax(us.high - us.median, us.median - us.low);
    if (row && row->outpaced)
        table_cell(table, TONE_FAINT, "*");
    else if (series_is_signed(c->rank_by) &&
             !isnan(spread_us)) /* it may be 0, so a percentage means nothing */
        table_cell(table, TONE_FAINT, "±%s", units_time(spread_us).text);
    else
        table_cell(table, TONE_FAINT, "%s", phrase_spread(us).text);
}

void cells_side_effect_columns(struct table *table)
{
    table_column(table, "stall", ALIGN_RIGHT, 0);
    table_explain(table, meaning_of("stall"));
    table_column(table, "cores", ALIGN_RIGHT, 0);
    table_explain(table, "CPU cores kept busy, shown for strategies that use several");
}

void cells_side_effects(struct table *table, enum tone stall_tone, const struct result_case *c,
                        const struct row *row)
{
    cells_figure(table, stall_tone, units_time,
                 text_equal(c->rank_by, "stall") ? NAN : row_median(row, "stall"));
    cells_figure(table, TONE_PLAIN, units_number, ranking_many_cores(row));
}

void cells_merit_columns(struct table *table, const char *baseline)
{
    char *heading = baseline ? text_format("vs %s", baseline) : text_copy("speed-up");
    table_column(table, heading, ALIGN_RIGHT, 0);
    table_explain(table, "speed-up over the baseline strategy");
    table_column(table, "GB/s", ALIGN_RIGHT, 4);
    table_column(table, "of ceiling", ALIGN_RIGHT, 2);
    table_explain(
        table, "speed relative to the ceiling, which is a plain contiguous copy of the same bytes");
    free(heading);
}

void cells_merit(struct table *table, const struct result_case *c, const struct row *row)
{
    const struct row *baseline = case_ranked_row(c, c->verdict.baseline);
    const bool strategy = row && row != c->ceiling;
    const bool compared = strategy && baseline && case_ranked_count(c) > 1;
    table_cell(table, TONE_PLAIN, "%s", compared ? phrase_speedup(c, row, baseline).text : "");
    cells_figure(table, TONE_PLAIN, units_number, rate_gb_s(c, row));
    table_cell(table, TONE_PLAIN, "%s", strategy ? phrase_share_of_ceiling(c, row).text : "");
}

void cells_write(struct page page, struct table *table)
{
    bool marked = false;
    FOR_EACH (cell, table->cells, table->cell_count)
        marked |= strstr(cell->text, PHRASE_PAIRED_MARK) != NULL;
    page_table(page, table);
    if (marked)
        page_caption(page, "  " PHRASE_PAIRED_NOTE);
}
