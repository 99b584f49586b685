/* What a result shows beyond its verdicts: crossovers, and when set-up time is won back. */
#pragma once

#include "analysis/sweep.h"

/* The number of iterations from which `row` costs no more in total than `other`, where n iterations
 * cost setup + first + (n - 1) x time + teardown. NaN unless `row` wins in a loop and loses
 * one-shot. Either row may be null. */
double findings_break_even(const struct result_case *c, const struct row *row,
                           const struct row *other);

/* The one-shot winner, where set-up changes the answer. Null if a winner in a loop also wins or
 * ties one-shot. */
const struct row *findings_single_use(const struct sweep *sweep, const struct result_case *c);

/* Crossovers and break-even points, for `result->findings`. */
cJSON *findings_to_json(const struct result *result);
