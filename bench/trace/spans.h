/* Sets of moments, as stretches of time. Start from {0}, add in any order, then call spans_close.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct span {
    double from_us, to_us;
};

struct spans {
    struct span *items; /* once closed: in order, and apart */
    size_t count;
};

void spans_add(struct spans *spans, struct span span);
void spans_close(struct spans *spans);
void spans_free(struct spans *spans);

/* The rest are for closed sets. */
bool spans_hold(const struct spans *spans, double time_us);
double spans_length(const struct spans *spans);
double spans_overlap(const struct spans *a, const struct spans *b);

/* Fills each gap shorter than `gap_us` that holds nothing of `obstacles`. */
void spans_bridge(struct spans *spans, double gap_us, const struct spans *obstacles);
