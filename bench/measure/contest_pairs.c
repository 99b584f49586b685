#include "measure/contest.h"

#include "analysis/pair.h"
#include "analysis/stats.h"
#include "base/clock.h"

#include <stdlib.h>

/* A pair's first rounds are whole trials, as many as the other rows then get. It is judged after
 * an even number, in which each build has gone first equally often. */
enum { PAIR_LEAST_ROUNDS = 16, PAIR_ROUNDS_A_LOOK = 4, PAIR_MOST_ROUNDS = 4000 };

static bool is_decided(const struct contest *contest, const struct timed_row *timed)
{
    if (!row_is_measured(timed->row) || !row_is_measured(timed->base->row))
        return true;
    if (contest->rounds < PAIR_LEAST_ROUNDS || contest->rounds % PAIR_ROUNDS_A_LOOK)
        return false;
    char *id = row_id(contest->c, timed->row);
    const double threshold = thresholds_for(contest->harness->thresholds, id);
    free(id);
    return pair_is_decided(pair_ratio(contest->c, timed->row, timed->base->row), threshold);
}

void contest_run_pairs(struct contest *contest, struct random *random)
{
    while (contest->rounds < STATS_LEAST_ROUNDS && !contest_halted(contest))
        contest_run_round(contest, random);
    for (size_t i = 0; i < contest->row_count; i++)
        contest->rows[i].stopped = !contest->rows[i].base && !contest->rows[i].strategy->is_base;

    const double until_us = clock_us() + contest->benchmark->stopping.max_time_us;
    for (size_t open = contest->pair_count; open > 0 && !contest_halted(contest);) {
        contest_run_round(contest, random);
        for (size_t i = 0; i < contest->row_count; i++) {
            struct timed_row *timed = &contest->rows[i];
            if (timed->base && !timed->stopped && is_decided(contest, timed)) {
                timed->stopped = timed->base->stopped = true;
                open--;
            }
        }
        const bool balanced = contest->rounds >= PAIR_LEAST_ROUNDS && contest->rounds % 2 == 0;
        if (balanced && (clock_us() >= until_us || contest->rounds == PAIR_MOST_ROUNDS))
            return;
    }
}
