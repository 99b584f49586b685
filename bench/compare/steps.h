/* Lasting steps in a series. */
#pragma once

#include <stddef.h>

/* A level that is held for fewer values than this is a spike. */
enum { STEPS_LEAST_RUN = 3, STEPS_LEAST_VALUES = 2 * STEPS_LEAST_RUN };

/* Fills `starts`, which has room for `count`, with the index at which each level begins, and
 * returns their number: at least 1, unless there are no values. Neighbouring levels have medians
 * more than `least_step` apart, and further than the series' own noise explains. */
size_t steps_find(const double *values, size_t count, double least_step, size_t *starts);
