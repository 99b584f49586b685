/* Where one strategy overtakes another along a swept number. */
#pragma once

#include "analysis/sweep.h"

/* `loser` is ahead in the case `before` and `winner` in the case `after`. The two differ only along
 * the axis, and in any case between them neither is clearly ahead. */
struct crossover {
    size_t axis, before, after;
    const char *winner, *loser;
    bool takes_lead; /* the fastest strategy changes; otherwise one of the two is the baseline */
};

struct crossovers {
    struct crossover *items; /* for the caller to free */
    size_t count;
};

/* Changes of the lead, then crossings with the baseline.
 *
 * Among many cases some win by chance, so here a strategy is ahead only if it wins and either the
 * whole interval of its gain is above 5%, or it wins in a neighbouring case too. */
struct crossovers crossovers_find(const struct sweep *sweep);
