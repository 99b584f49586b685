/* What a result shows beyond its verdicts: crossovers, and when set-up is repaid. */
#pragma once

#include "analysis/sweep.h"

/* The number of uses from which `row` costs no more in all than `other`, where n uses cost setup +
 * first + (n - 1) x time + teardown. NaN unless `row` wins on time and loses a single use. Either
 * row may be null. */
double findings_break_even(const struct result_case *c, const struct row *row,
                           const struct row *other);

/* The winner of a single use where set-up changes the answer: null if a winner of repeated use
 * wins or ties that too. */
const struct row *findings_single_use(const struct sweep *sweep, const struct result_case *c);

/* Crossovers and break-even points, for `result->findings`. */
cJSON *findings_to_json(const struct result *result);
