/* Lasting steps in a series. */
#pragma once

#include <stddef.h>

/* A level that is held for fewer values than this is a spike. */
enum { STEPS_LEAST_RUN = 3, STEPS_LEAST_VALUES = 2 * STEPS_LEAST_RUN };

/* The values that hold one level. */
struct stretch {
    size_t first, count;
    size_t earliest, latest; /* the noise leaves open which of these is really its first */
};

struct steps {
    struct stretch *levels; /* the caller's to free */
    size_t level_count;     /* at least 1 */
    double noise;           /* the standard deviation of the values around their levels */

    /* The smallest step that would have been found in the last STEPS_LEAST_RUN values alone. One
     * that is held for longer is found more easily. */
    double least_seen;
};

/* Neighbouring levels have medians more than `least_step` apart, and further than the series' own
 * noise explains. `count` is at least 1; under STEPS_LEAST_VALUES, the last two members are NaN. */
struct steps steps_find(const double *values, size_t count, double least_step);
