/* From the rounds of a case to its verdicts, and to the decisions that end the rounds. */
#pragma once

#include "record/result.h"

/* A case that is still not precise ends here. */
enum { VERDICT_MOST_ROUNDS = 300 };

/* Repeated use is judged on the case's rank_by, a single use on setup + first + teardown. */
enum use { USE_REPEATED, USE_ONCE };

/* What the use costs with a row that ran, in microseconds. NaN if the row lacks the phase that the
 * case is ranked by: such a row neither wins nor loses. */
struct estimate verdict_cost(const struct result_case *c, const struct row *row, enum use use);

/* How many times faster `row` is than `other`, over the rounds that both ran. NaN if either has
 * no cost, or `row` took no time at all. */
struct estimate verdict_speedup(const struct result_case *c, const struct row *row,
                                const struct row *other, enum use use);

/* A win needs a paired interval that excludes 1 and a gain of 2%, or an outpaced `other` that is
 * still far behind. */
bool verdict_beats(const struct result_case *c, const struct row *row, const struct row *other,
                   enum use use);

/* Whether the row is more than five times behind the best on both verdicts, even in its own best
 * round: one disturbed round must not end it. */
bool verdict_hopeless(const struct result_case *c, const struct row *row);

/* Whether every row still in contention for repeated use has an interval whose half-width is within
 * `precision`, a fraction of its median. */
bool verdict_precise(const struct result_case *c, double precision);

/* The row of that name, or the first that runs if `name` is null or it does not. Null if none. */
const struct row *verdict_baseline(const struct result_case *c, const char *name);

/* Fills in every series' estimate and the verdict, but for its note. Only `real` timings, with
 * enough rounds, name winners. The functions above work from the rounds alone, so they may be
 * called before this. */
void verdict_decide(struct result_case *c, const char *baseline, double precision, bool real);
