/* What a winner costs the rest of the application: its kernels' time, and its cores. */
#include "report/prose/say.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { MOST_GENTLE_CLAUSES = 3 };

static const double least_told_slowdown = 1.02;

static double stall_us(const struct row *row)
{
    return row_median(row, "stall");
}

static double time_us(const struct row *row)
{
    return row_median(row, "time");
}

/* Strategies that stall the concurrent kernels little. `names` is the caller's to free; it is null
 * if none does. */
struct choice {
    char *names;
    const struct row *row; /* the one whose figures are given */
};

typedef struct choice chooser(const struct sweep *sweep, const struct result_case *c);

/* From the rounds, since a stored verdict may have left slow rows out. The names are in the suite's
 * order, so that the same tie reads the same in every case. */
static struct choice gentlest(const struct sweep *sweep, const struct result_case *c)
{
    if (!sweep_winner(sweep, c, USE_GENTLE) || !sweep_winner(sweep, c, USE_REPEATED))
        return (struct choice){0};
    struct winners winners = verdict_gentlest(c);
    struct names names = {0};
    FOR_EACH (row, c->rows, c->row_count)
        if (winners_include(winners, row->name))
            names_add(&names, row->name);
    struct choice choice = {0};
    if (names.count)
        choice =
            (struct choice){phrase_names(names.items, names.count), case_row(c, winners.names[0])};
    free(names.items);
    winners_free(&winners);
    return choice;
}

/* The least stall of the rows that are clearly faster than the one that stalls least, if it is
 * under half of the winner's. */
static struct choice compromise(const struct sweep *sweep, const struct result_case *c)
{
    const struct choice gentle = gentlest(sweep, c);
    free(gentle.names);
    const struct row *winner = sweep_winner(sweep, c, USE_REPEATED), *best = NULL;
    FOR_EACH (row, c->rows, gentle.row ? c->row_count : 0)
        if (VERDICT_GENTLE_SLACK * time_us(row) < time_us(gentle.row) &&
            stall_us(row) < stall_us(winner) / 2 && verdict_beats(c, row, winner, USE_GENTLE) &&
            (!best || stall_us(row) < stall_us(best)))
            best = row;
    return (struct choice){best ? text_format("`%s`", best->name) : NULL, best};
}

static double slowdown(const struct sweep *sweep, const struct result_case *c,
                       const struct row *row)
{
    return time_us(row) / time_us(sweep_winner(sweep, c, USE_REPEATED));
}

static void append_gentle_case(char **text, const struct sweep *sweep, const struct result_case *c)
{
    const struct choice gentle = gentlest(sweep, c), faster = compromise(sweep, c);
    if (!gentle.names)
        return;
    const struct row *winner = sweep_winner(sweep, c, USE_REPEATED);
    const bool has_cost = verdict_beats(c, gentle.row, winner, USE_GENTLE);
    text_append(text, " Concurrent kernels are stalled least by %s: %s", gentle.names,
                units_time(stall_us(gentle.row)).text);
    if (has_cost)
        text_append(text, ", against %s for `%s`", units_time(stall_us(winner)).text, winner->name);
    if (has_cost && slowdown(sweep, c, gentle.row) >= least_told_slowdown)
        text_append(text, ", but it takes %s as long",
                    phrase_factor(slowdown(sweep, c, gentle.row)).text);
    text_append(text, ".");
    if (faster.names)
        text_append(text,
                    " As a compromise, %s stalls them by %s and takes %s as long as the winner.",
                    faster.names, units_time(stall_us(faster.row)).text,
                    phrase_factor(slowdown(sweep, c, faster.row)).text);
    free(gentle.names);
    free(faster.names);
}

static void append_choices(char **text, const struct sweep *sweep, chooser *choose,
                           const char *opening)
{
    struct group_by clauses = {0};
    const struct row **rows = memory_new(sweep->count, sizeof(const struct row *));
    for (size_t i = 0; i < sweep->count; i++) {
        const struct choice choice = choose(sweep, &sweep->cases[i]);
        rows[i] = choice.row;
        if (choice.names)
            group_by_add(&clauses, i, "%s", choice.names);
        free(choice.names);
    }
    group_by_close(&clauses);
    group_by_rank(&clauses);

    const size_t shown = size_min(clauses.count, MOST_GENTLE_CLAUSES);
    for (size_t i = 0; i < shown; i++) {
        const struct group *clause = &clauses.groups[i];
        double most_us = NAN, most_slowdown = NAN;
        FOR_EACH (item, clause->items, clause->count) {
            most_us = fmax(most_us, stall_us(rows[*item]));
            most_slowdown = fmax(most_slowdown, slowdown(sweep, &sweep->cases[*item], rows[*item]));
        }
        char *where = say_where(sweep, clause, " in every case");
        const char *bound = clause->count > 1 ? "up to " : "";
        text_append(text, "%s by %s%s (%s%s", i ? "" : opening, clause->key, where, bound,
                    units_time(most_us).text);
        if (most_slowdown >= least_told_slowdown)
            text_append(text, ", taking %s%s the winner's time", bound,
                        phrase_factor(most_slowdown).text);
        text_append(text, ")%s", i + 1 < shown ? ";" : ".");
        free(where);
    }
    group_by_free(&clauses);
    free(rows);
}

static void append_gentle_sweep(char **text, const struct sweep *sweep)
{
    append_choices(text, sweep, gentlest, " Concurrent kernels are stalled least");
    append_choices(text, sweep, compromise, " A compromise between stall and speed is offered");
}

static void append_cores(char **text, const struct sweep *sweep, const struct result_case *cases,
                         size_t count)
{
    FOR_EACH (name, sweep->strategies.items, sweep->strategies.count) {
        double most = 0;
        FOR_EACH (c, cases, count)
            if (winners_include(c->verdict.repeated, *name) ||
                winners_include(c->verdict.gentle, *name))
                most = fmax(most, ranking_many_cores(case_row(c, *name)));
        if (most > 0)
            text_append(text, " `%s` keeps %s%.0f CPU cores busy%s.", *name,
                        count > 1 ? "up to " : "", most, count > 1 ? " where it wins" : "");
    }
}

void say_side_effects(char **text, const struct sweep *sweep, const struct result_case *c)
{
    if (c)
        append_gentle_case(text, sweep, c);
    else
        append_gentle_sweep(text, sweep);
    append_cores(text, sweep, c ? c : sweep->cases, c ? 1 : sweep->count);
}
