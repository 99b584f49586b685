/* The axes of figures, with ticks that people can read. */
#pragma once

#include "report/figures/frame.h"

enum quantity { QUANTITY_NUMBER, QUANTITY_FACTOR, QUANTITY_US, QUANTITY_BYTES, QUANTITY_SHARE };

/* The span of the values to be shown. Start from {0}. */
struct span {
    double least, most; /* of those above zero */
};
void span_add(struct span *span, double value);

/* Sets value_low, value_high, value_log and the arrays value_at and value_label: a linear axis from
 * zero, or a logarithmic one if the span is wider than `widest_linear`. Says which. */
bool scale_values(struct frame *frame, struct span span, enum quantity quantity,
                  double widest_linear, size_t most_ticks);

/* Where each of an axis's levels lies, from 0 to 1. A level that is left out lies at NaN. */
struct places {
    double *of_level; /* for the caller to free */
    size_t shown;
    bool logarithmic; /* or else evenly spaced */
};

/* At most `most` levels, taken at even steps. They are spaced by logarithm if that is wanted and
 * keeps them apart. */
struct places scale_places(const struct sweep *sweep, size_t axis, size_t most, bool logarithmic);

/* Sets PREFIX_title, PREFIX_count and the arrays PREFIX_at and PREFIX_label. Returns the widest. */
double scale_levels(struct frame *frame, const char *prefix, size_t axis, struct places places);

/* The same for "x", slanting labels that would collide. Sets the frame's bottom margin. */
void scale_bottom(struct frame *frame, size_t axis, struct places places);
