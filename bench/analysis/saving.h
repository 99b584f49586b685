/* From a strategy's time here to what it would save in a traced program. */
#pragma once

#include "result/result.h"

/* One site's calls over the whole trace, in microseconds and without the profiler's cost. The gains
 * are the program's, which are less than the calls' own where other work hides them. */
struct site_cost {
    double own_us;        /* the calls and their copies take this; 0 if the trace does not say */
    double gpu_us;        /* the copies' part of it */
    double gain_us;       /* if they took no time */
    double as_one_us;     /* if the loop around them went too */
    double async_us;      /* if they took as long, but the host did not wait */
    double async_most_us; /* if it did not wait, and they took no time */
    double doubt;         /* a fraction of any gain */
};

/* How a change works on the program. */
enum effect {
    EFFECT_FASTER,   /* the same calls and waits, in less time */
    EFFECT_ONE_CALL, /* one call for each burst */
    EFFECT_ASYNC,    /* the host no longer waits */
};

/* The times here are of the program's own way and of the change, for all of the site's calls. The
 * bounds are a range of what is plausible, and no confidence interval. */
struct estimate saving_of(struct site_cost cost, enum effect effect, double now_us,
                          double changed_us);

/* Whether the copies ran so much slower in the trace that how they are issued cannot be why. */
bool saving_is_unexplained(struct site_cost cost, double now_us);
