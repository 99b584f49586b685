/* gpucopy's thresholds, read off measured cases. Pure functions. */
#pragma once

#include "result/result.h"

/* The least size of a piece from which on the row `name` is never slower than the other, over
 * all cases of each size together. If it is slower at the largest, four times that size. Each case
 * has two rows that ran, in any order, and a `size`. */
size_t tuning_least_size(const struct result_case *cases, size_t count, const char *name);

/* Whether the case's one row stalls the concurrent kernels by at most a tenth of the ceiling's
 * time. */
bool tuning_is_gentle(const struct result_case *c);

/* Whether it reaches nine tenths of the ceiling's speed. */
bool tuning_fills_link(const struct result_case *c);
