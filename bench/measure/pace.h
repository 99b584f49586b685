/* How fast the CPU is during a run. The same model can be a third faster on another host, or on a
 * quiet day, and calls into the driver follow it. Start from {0}. */
#pragma once

#include <stddef.h>

struct pace {
    double *us;
    size_t count;
    double next_us;
};

/* Times a fixed loop that calls no library, unless it did so a moment ago. */
void pace_sample(struct pace *pace);

/* The loop's median time, or NaN before the first sample. */
double pace_us(const struct pace *pace);

void pace_free(struct pace *pace);
