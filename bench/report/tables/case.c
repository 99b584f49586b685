#include "report/tables/tables.h"

#include "analysis/findings.h"
#include "analysis/memory.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/tables/cells.h"

#include <stdlib.h>

static enum tone tone_of(const struct sweep *sweep, const struct result_case *c,
                         const struct row *row, enum use use)
{
    if (row == c->ceiling)
        return TONE_FAINT;
    return winners_include(sweep_winners(sweep, c, use), row->name) ? TONE_GOOD : TONE_PLAIN;
}

static void name_cell(struct table *table, enum tone tone, const struct result_case *c,
                      const struct row *row)
{
    table_cell(table, tone, "%s", row == c->ceiling ? "(ceiling)" : row->name);
}

static enum tone memory_tone(const struct sweep *sweep, const struct result_case *c,
                             const struct row *row)
{
    struct winners leanest = memory_leanest(c);
    const bool wins = sweep->judged && memory_winner(c) && winners_include(leanest, row->name);
    winners_free(&leanest);
    return wins ? TONE_GOOD : TONE_PLAIN;
}

static void ranking_row(struct table *table, const struct sweep *sweep, const struct result_case *c,
                        const struct row *row)
{
    const enum tone tone = tone_of(sweep, c, row, USE_REPEATED);
    name_cell(table, tone, c, row);
    cells_time(table, c->by_memory ? TONE_PLAIN : tone, c, row);
    cells_figure(table, TONE_PLAIN, units_time,
                 row_median(row, text_equal(c->rank_by, "time") ? "event" : "time"));
    cells_side_effects(table, tone_of(sweep, c, row, USE_GENTLE), c, row);
    cells_merit(table, c, sweep->judged ? row : NULL);
    cells_figure(table, memory_tone(sweep, c, row), units_bytes, memory_reserved(row));
    cells_figure(table, tone_of(sweep, c, row, USE_ONCE), units_time,
                 row == c->ceiling ? NAN : verdict_cost(c, row, USE_ONCE).median);
}

struct table tables_ranking(const struct sweep *sweep, const struct result_case *c)
{
    struct table table = {0};
    table_column(&table, "strategy", ALIGN_LEFT, 0);
    cells_time_columns(&table, c);
    cells_metric_column(&table, text_equal(c->rank_by, "time") ? "event" : "time", 1);
    cells_side_effect_columns(&table);
    cells_merit_columns(&table, c->verdict.baseline);
    cells_reserved_column(&table, c->by_memory ? 0 : 3);
    table_column(&table, "one-shot", ALIGN_RIGHT, 5);
    table_explain(&table,
                  "set-up, one iteration and teardown: the cost of doing the job only once");

    const struct ranking ranking = ranking_of(sweep, c);
    for (size_t i = 0; i < ranking.count; i++)
        ranking_row(&table, sweep, c, ranking.rows[i]);
    if (ranking.count && row_series(c->ceiling, c->rank_by))
        ranking_row(&table, sweep, c, c->ceiling);
    free(ranking.rows);
    return table;
}

static void costs(struct page page, const struct sweep *sweep, const struct result_case *c,
                  struct ranking ranking)
{
    static const struct {
        const char *metric, *heading;
    } clocks[] = {{"submit", "submit time"},
                  {"cpu", "CPU time"},
                  {"setup", "set-up"},
                  {"first", "1st iteration"},
                  {"teardown", "teardown"}};
    struct table table = {0};
    table_column(&table, "strategy", ALIGN_LEFT, 0);
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        table_column(&table, clocks[i].heading, ALIGN_RIGHT, 0);
    table_column(&table, "break-even", ALIGN_RIGHT, 0);
    table_column(&table, "rounds", ALIGN_RIGHT, 0);

    const struct row *baseline = sweep->judged ? case_ranked_row(c, c->verdict.baseline) : NULL;
    for (size_t i = 0; i < ranking.count; i++) {
        const struct row *row = ranking.rows[i];
        const struct series *time = row_series(row, "time");
        name_cell(&table, TONE_PLAIN, c, row);
        for (size_t j = 0; j < COUNT_OF(clocks); j++)
            cells_figure(&table, TONE_PLAIN, units_time, row_median(row, clocks[j].metric));
        cells_figure(&table, TONE_PLAIN, phrase_iterations, findings_break_even(c, row, baseline));
        table_cell(&table, TONE_PLAIN, "%zu", time ? time->round_count : 0);
    }
    page_table(page, &table);
}

/* A counter's name ends in its unit. */
static void counter_cell(struct table *table, const struct sweep *sweep, const struct row *row,
                         const char *name)
{
    const double value = row_counter(row, name);
    if (strstr(name, "_gb_s"))
        cells_figure(table, TONE_PLAIN, units_number, sweep->judged ? value : NAN);
    else
        cells_figure(table, TONE_PLAIN, strstr(name, "_bytes") ? units_bytes : units_count, value);
}

static void phases_and_counters(struct page page, const struct sweep *sweep,
                                const struct result_case *c, struct ranking ranking)
{
    const struct names phases = ranking_phases(c);
    struct names counters = {0};
    for (size_t i = 0; i < ranking.count; i++)
        for (size_t j = 0; j < ranking.rows[i]->counter_count; j++)
            names_add(&counters, ranking.rows[i]->counters[j].name);

    struct table table = {0};
    table_column(&table, "strategy", ALIGN_LEFT, 0);
    for (size_t i = 0; i < phases.count; i++)
        table_column(&table, phases.items[i], ALIGN_RIGHT, 0);
    for (size_t i = 0; i < counters.count; i++) {
        char *heading = text_copy(counters.items[i]), *unit = strstr(heading, "_bytes");
        if (unit)
            *unit = '\0';
        table_column(&table, heading, ALIGN_RIGHT, 0);
        free(heading);
    }
    for (size_t i = 0; table.column_count > 1 && i < ranking.count; i++) {
        name_cell(&table, TONE_PLAIN, c, ranking.rows[i]);
        for (size_t j = 0; j < phases.count; j++)
            cells_figure(&table, TONE_PLAIN, units_time,
                         row_median(ranking.rows[i], phases.items[j]));
        for (size_t j = 0; j < counters.count; j++)
            counter_cell(&table, sweep, ranking.rows[i], counters.items[j]);
    }
    page_table(page, &table);
    free(phases.items);
    free(counters.items);
}

void tables_details(struct page page, const struct sweep *sweep, const struct result_case *c)
{
    const struct ranking ranking = ranking_of(sweep, c);
    costs(page, sweep, c, ranking);
    phases_and_counters(page, sweep, c, ranking);
    free(ranking.rows);
}
