/* What a winner costs the rest of the application: its kernels' time, and its cores. */
#include "report/prose/say.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { MOST_GENTLE_CLAUSES = 3 };

static double stall_us(const struct row *row)
{
    return row_median(row, "stall");
}

static size_t count_keeping_up(const struct result_case *c)
{
    size_t count = 0;
    FOR_EACH (row, c->rows, c->row_count)
        count += verdict_keeps_up(c, row);
    return count;
}

/* In the suite's order, so that the same tie reads the same in every case. */
static char *gentlest(const struct sweep *sweep, const struct result_case *c)
{
    struct names names = {0};
    FOR_EACH (row, c->rows, c->row_count)
        if (!isnan(stall_us(row)) &&
            winners_include(sweep_winners(sweep, c, USE_GENTLE), row->name))
            names_add(&names, row->name);
    char *text = names.count ? phrase_names(names.items, names.count) : NULL;
    free(names.items);
    return text;
}

static void append_opening(char **text)
{
    text_append(text, " Of those within %s of the fastest, the least stall comes",
                phrase_factor(VERDICT_GENTLE_SLACK).text);
}

/* The fastest of those too slow for the verdict that would at least halve the stall, or null. */
static const struct row *gentler_but_slower(const struct result_case *c, const struct row *gentle)
{
    const struct row *best = NULL;
    FOR_EACH (row, c->rows, c->row_count)
        if (stall_us(row) < stall_us(gentle) / 2 && !verdict_keeps_up(c, row) &&
            verdict_beats(c, row, gentle, USE_GENTLE) &&
            (!best || row_median(row, "time") < row_median(best, "time")))
            best = row;
    return best;
}

static void append_gentle_case(char **text, const struct sweep *sweep, const struct result_case *c)
{
    char *names = gentlest(sweep, c);
    if (!names)
        return;
    const struct row *gentle = sweep_winner(sweep, c, USE_GENTLE);
    const struct row *winner = sweep_winner(sweep, c, USE_REPEATED);
    const struct label stall = units_time(stall_us(gentle));
    if (count_keeping_up(c) == 1) {
        text_append(text, " %s stalls the neighbour by %s, and no other is within %s of its time",
                    names, stall.text, phrase_factor(VERDICT_GENTLE_SLACK).text);
    } else {
        append_opening(text);
        text_append(text, " from %s: %s", names, stall.text);
    }
    if (stall_us(winner) > stall_us(gentle) && !winners_include(c->verdict.gentle, winner->name))
        text_append(text, ", against %s for `%s`", units_time(stall_us(winner)).text, winner->name);
    text_append(text, ".");
    free(names);

    const struct row *slower = gentler_but_slower(c, gentle);
    if (slower)
        text_append(text, " `%s` stalls by only %s, but takes %s as long.", slower->name,
                    units_time(stall_us(slower)).text,
                    phrase_factor(row_median(slower, "time") / row_median(gentle, "time")).text);
}

static void append_gentle_sweep(char **text, const struct sweep *sweep)
{
    struct group_by clauses = {0};
    for (size_t i = 0; i < sweep->count; i++) {
        char *names = gentlest(sweep, &sweep->cases[i]);
        if (names)
            group_by_add(&clauses, i, "%s", names);
        free(names);
    }
    group_by_close(&clauses);
    group_by_rank(&clauses);

    const size_t shown = size_min(clauses.count, MOST_GENTLE_CLAUSES);
    for (size_t i = 0; i < shown; i++) {
        const struct group *clause = &clauses.groups[i];
        double most_us = NAN;
        FOR_EACH (item, clause->items, clause->count)
            most_us =
                fmax(most_us, stall_us(sweep_winner(sweep, &sweep->cases[*item], USE_GENTLE)));
        char *where = say_where(sweep, clause, " in every case");
        if (i == 0)
            append_opening(text);
        text_append(text, " from %s%s (%s%s)%s", clause->key, where,
                    clause->count > 1 ? "up to " : "", units_time(most_us).text,
                    i + 1 < shown ? ";" : ".");
        free(where);
    }
    group_by_free(&clauses);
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
            text_append(text, " `%s` keeps %s%.0f cores busy%s.", *name, count > 1 ? "up to " : "",
                        most, count > 1 ? " where it wins" : "");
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
