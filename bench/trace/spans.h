/* Sets of time intervals. Start from {0}, add in any order, then call spans_close. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct span {
    double from_us, to_us;
};

struct spans {
    struct span *items; /* once closed: in order, and apart */
    double *before_us;  /* the length of all before each */
    size_t count;
};

void spans_add(struct spans *spans, struct span span);
void spans_close(struct spans *spans);
void spans_free(struct spans *spans);

/* The rest are for closed sets. */

/* How much of the stretch the set holds. */
double spans_within(const struct spans *spans, struct span span);

/* The first moment of the set from that time on, or infinity. */
double spans_next(const struct spans *spans, double time_us);
