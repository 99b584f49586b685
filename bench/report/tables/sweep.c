#include "report/tables/tables.h"

#include "analysis/findings.h"
#include "analysis/memory.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"
#include "report/tables/cells.h"

#include <stdlib.h>

enum { WIDEST_TIE = 26, TERMINAL_STRATEGIES = 7 };

static void place_columns(struct table *table, const struct sweep *sweep)
{
    FOR_EACH (axis, sweep->axes, sweep->axis_count)
        for (size_t i = 0; i < axis->params.count; i++)
            table_column(table, axis->params.items[i], axis->numeric ? ALIGN_RIGHT : ALIGN_LEFT, 0);
}

static void place_cells(struct table *table, const struct sweep *sweep, const struct result_case *c)
{
    FOR_EACH (axis, sweep->axes, sweep->axis_count) {
        for (size_t i = 0; i < axis->params.count; i++) {
            char *value = phrase_value(case_param(c, axis->params.items[i]));
            table_cell(table, TONE_PLAIN, "%s", value);
            free(value);
        }
    }
}

static void winners_cell(struct table *table, enum tone tone, struct winners winners)
{
    char *all = NULL;
    for (size_t i = 0; i < winners.count; i++)
        text_append(&all, "%s%s", i ? " = " : "", winners.names[i]);
    if (winners.count > 2 && glyph_columns(all) > WIDEST_TIE)
        table_cell(table, tone, "%s (%zu-way tie)", winners.names[0], winners.count);
    else
        table_cell(table, tone, "%s", all);
    free(all);
}

static void runner_up_cell(struct table *table, const struct sweep *sweep,
                           const struct result_case *c, const struct row *winner)
{
    const struct ranking ranking = ranking_of(sweep, c);
    const struct row *next = ranking_runner_up(c, ranking);
    if (next && c->by_memory && !isnan(memory_reserved(next)))
        table_cell(table, TONE_PLAIN, "%s %s", next->name, units_bytes(memory_reserved(next)).text);
    else if (next && !c->by_memory)
        table_cell(table, TONE_PLAIN, "%s %s", next->name, phrase_speedup(c, winner, next).text);
    else
        table_skip(table, 1);
    free(ranking.rows);
}

static void gentlest_cell(struct table *table, const struct sweep *sweep,
                          const struct result_case *c)
{
    struct winners gentlest = verdict_gentlest(c);
    if (gentlest.count && sweep_winner(sweep, c, USE_GENTLE))
        table_cell(table, TONE_PLAIN, "%s %s", gentlest.names[0],
                   units_time(row_median(case_row(c, gentlest.names[0]), "stall")).text);
    else
        table_skip(table, 1);
    winners_free(&gentlest);
}

/* Only where the winner on time does not reserve the least as well. */
static void leanest_cell(struct table *table, const struct result_case *c, const struct row *winner)
{
    const struct row *row = memory_winner(c);
    if (memory_grew(memory_reserved(row), memory_reserved(winner), 0))
        table_cell(table, TONE_PLAIN, "%s %s", row->name, units_bytes(memory_reserved(row)).text);
    else
        table_skip(table, 1);
}

static void reserved_cell(struct table *table, const struct result_case *c, const struct row *row)
{
    cells_figure(table, TONE_PLAIN, units_bytes, c->by_memory ? memory_reserved(row) : NAN);
}

static void winners_row(struct table *table, const struct sweep *sweep, const struct result_case *c)
{
    const size_t end = table->cell_count + table->column_count;
    const struct row *winner = sweep_winner(sweep, c, USE_REPEATED);
    const struct row *once = findings_single_use(sweep, c), *alone = sweep_unopposed(sweep, c);
    place_cells(table, sweep, c);
    if (winner) {
        winners_cell(table, TONE_GOOD, c->verdict.repeated);
        reserved_cell(table, c, winner);
        cells_time(table, TONE_PLAIN, c, winner);
        cells_side_effects(table, TONE_PLAIN, c, winner);
        cells_merit(table, c, winner);
        runner_up_cell(table, sweep, c, winner);
        table_cell(table, TONE_PLAIN, "%s", once ? once->name : "");
        gentlest_cell(table, sweep, c);
        leanest_cell(table, c, winner);
    } else if (alone) {
        table_cell(table, TONE_PLAIN, "only %s", alone->name);
        reserved_cell(table, c, alone);
        cells_time(table, TONE_PLAIN, c, alone);
        cells_side_effects(table, TONE_PLAIN, c, alone);
        cells_merit(table, c, alone);
    } else {
        table_cell(table, TONE_FAINT, "%s", c->verdict.baseline ? "no verdict" : "nothing ran");
    }
    table_skip(table, end - table->cell_count);
}

/* Null where the cases differ in it. */
static const char *common_baseline(const struct sweep *sweep)
{
    struct names baselines = {0};
    for (size_t i = 0; i < sweep->count && baselines.count < 2; i++)
        if (sweep->cases[i].verdict.baseline)
            names_add(&baselines, sweep->cases[i].verdict.baseline);
    const char *baseline = baselines.count == 1 ? baselines.items[0] : NULL;
    free(baselines.items);
    return baseline;
}

bool tables_have_verdicts(const struct sweep *sweep)
{
    FOR_EACH (c, sweep->cases, sweep->count)
        if (sweep_winner(sweep, c, USE_REPEATED) || sweep_unopposed(sweep, c))
            return true;
    return false;
}

struct table tables_winners(const struct sweep *sweep)
{
    struct table table = {0};
    place_columns(&table, sweep);
    table_column(&table, "winner", ALIGN_LEFT, 0);
    table_explain(&table, "the best strategy in a loop; = joins strategies that tie");
    cells_reserved_column(&table, 0);
    cells_time_columns(&table, sweep->cases);
    cells_side_effect_columns(&table);
    cells_merit_columns(&table, common_baseline(sweep));
    table_column(&table, "ahead of", ALIGN_LEFT, 5);
    table_explain(
        &table,
        "the runner-up, and the winner's speed-up over it (its memory, if memory is ranked)");
    table_column(&table, "one-shot", ALIGN_LEFT, 3);
    table_explain(&table, "the strategy that wins instead if the job runs only once");
    table_column(&table, "least stall", ALIGN_LEFT, 0);
    table_explain(&table, "the strategy that delays the concurrent kernels least, and by how much");
    table_column(&table, "least memory", ALIGN_LEFT, 3);
    table_explain(&table,
                  "the strategy that reserves the least memory, if the winner reserves more");
    for (size_t i = 0; i < sweep->count; i++)
        winners_row(&table, sweep, &sweep->cases[i]);
    return table;
}

static void time_cell(struct table *table, const struct sweep *sweep, const struct result_case *c,
                      const char *strategy)
{
    const struct row *row = case_row(c, strategy);
    const bool wins = winners_include(sweep_winners(sweep, c, USE_REPEATED), strategy);
    if (row && row->status != ROW_OK)
        table_cell(table, row->status == ROW_FAILED ? TONE_BAD : TONE_FAINT, "%s",
                   memory_ran_out(row->reason) ? MEMORY_RAN_OUT : row_status_names[row->status]);
    else if (c->by_memory)
        cells_figure(table, wins ? TONE_GOOD : TONE_PLAIN, units_bytes, memory_reserved(row));
    else
        cells_figure(table, wins ? TONE_GOOD : TONE_PLAIN, units_time, row_median(row, c->rank_by));
}

void tables_times(struct page page, const struct sweep *sweep)
{
    const struct names strategies = sweep->strategies;
    const size_t parts = page.markup == MARKUP_TERMINAL
                             ? size_divide_up(strategies.count, TERMINAL_STRATEGIES)
                             : size_min(strategies.count, 1);
    for (size_t part = 0; part < parts; part++) {
        const size_t first = strategies.count * part / parts;
        const size_t end = strategies.count * (part + 1) / parts;
        struct table table = {0};
        place_columns(&table, sweep);
        for (size_t i = first; i < end; i++)
            table_column(&table, strategies.items[i], ALIGN_RIGHT, 0);
        FOR_EACH (c, sweep->cases, sweep->count) {
            place_cells(&table, sweep, c);
            for (size_t i = first; i < end; i++)
                time_cell(&table, sweep, c, strategies.items[i]);
        }
        page_table(page, &table);
    }
}
