/* Rulers for measured values and for a sweep's levels, with ticks that people can read. */
#pragma once

#include "report/figures/ruler.h"

enum quantity { QUANTITY_NUMBER, QUANTITY_FACTOR, QUANTITY_US, QUANTITY_BYTES };

/* The span of the values to be shown. Start from {0}. */
struct span {
    double least, most; /* of those above zero */
    double below_zero;
};
void span_add(struct span *span, double value);

/* Adds the median, and room for the interval, but not so much that a wild one flattens the rest. */
void span_add_estimate(struct span *span, struct estimate estimate);

/* A linear ruler through zero, or a logarithmic one if the span is wider than `widest_linear` and
 * nothing in it is negative. */
struct ruler scale_values(struct span span, enum quantity quantity, double widest_linear,
                          size_t most_ticks, const char *title);

/* A ruler for small changes, which spans only the values, and at least 6% on either side. */
struct ruler scale_closely(struct span span, enum quantity quantity, size_t most_ticks,
                           const char *title);

/* A time as figures give it: "38.6 µs". For the caller to free. */
char *scale_time(double us);

/* Where each of an axis's levels lies, from 0 to 1. A level that is left out lies at NaN. */
struct places {
    double *of_level;
    size_t shown, swept;
    bool even; /* or else spaced by their logarithms */
    struct ruler ruler;
};

/* The levels of those cases, or with null all: at most `most`, taken at even steps. They are
 * spaced by logarithm if that is wanted and keeps them apart, and otherwise evenly. */
struct places scale_places(const struct sweep *sweep, size_t axis, const struct group *cases,
                           size_t most, bool logarithmic);
void places_free(struct places *places);
