/* Seeded noise for simulations. */
#pragma once

#include "base/random.h"

#include <math.h>

/* Between 0 and 1, and neither. */
static inline double noise_uniform(struct random *random)
{
    return ((double)(random_next(random) >> 12) + 0.5) * 0x1p-52;
}

static inline double noise_normal(struct random *random)
{
    const double radius = sqrt(-2 * log(noise_uniform(random)));
    return radius * cos(2 * M_PI * noise_uniform(random));
}

/* As timings are: a floor, and a long tail above it. Its median is 0 and its deviation 1. */
static inline double noise_skewed(struct random *random)
{
    return -log(noise_uniform(random)) - M_LN2;
}
