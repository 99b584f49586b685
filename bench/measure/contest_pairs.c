#include "measure/contest.h"

#include "analysis/pair.h"
#include "analysis/stats.h"
#include "base/clock.h"

#include <stdlib.h>

/* A pair's first rounds are whole trials, as many as the other rows then get. It is judged after
 * an even number, in which each build has gone first equally often. */
enum { PAIR_LEAST_ROUNDS = 16, PAIR_ROUNDS_A_LOOK = 4, PAIR_MOST_ROUNDS = 4000 };

static bool is_decided(const struct contest *contest, const struct entrant *entrant)
{
    if (!row_in_play(entrant->row) || !row_in_play(entrant->base->row))
        return true;
    if (contest->rounds < PAIR_LEAST_ROUNDS || contest->rounds % PAIR_ROUNDS_A_LOOK)
        return false;
    char *id = row_id(contest->c, entrant->row);
    const double threshold = thresholds_for(contest->harness->thresholds, id);
    free(id);
    return pair_is_decided(pair_ratio(contest->c, entrant->row, entrant->base->row), threshold);
}

void contest_play_pairs(struct contest *contest, struct random *random)
{
    while (contest->rounds < STATS_LEAST_ROUNDS && !contest_halted(contest))
        contest_play_round(contest, random);
    for (size_t i = 0; i < contest->entrant_count; i++)
        contest->entrants[i].rests =
            !contest->entrants[i].base && !contest->entrants[i].strategy->is_base;

    const double until_us = clock_us() + contest->benchmark->stopping.max_time_us;
    for (size_t open = contest->pair_count; open > 0 && !contest_halted(contest);) {
        contest_play_round(contest, random);
        for (size_t i = 0; i < contest->entrant_count; i++) {
            struct entrant *entrant = &contest->entrants[i];
            if (entrant->base && !entrant->rests && is_decided(contest, entrant)) {
                entrant->rests = entrant->base->rests = true;
                open--;
            }
        }
        const bool balanced = contest->rounds >= PAIR_LEAST_ROUNDS && contest->rounds % 2 == 0;
        if (balanced && (clock_us() >= until_us || contest->rounds == PAIR_MOST_ROUNDS))
            return;
    }
}
