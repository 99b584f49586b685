/* From the rounds of a case to its verdicts, and to the decisions that end the rounds. */
#pragma once

#include "result/result.h"

/* A case that is still not precise ends here. */
enum { VERDICT_MOST_ROUNDS = 300 };

/* There are three verdicts. USE_REPEATED (in a loop) is judged on the case's rank_by, and USE_ONCE
 * (one-shot) on setup + first + teardown. With concurrent kernels, USE_GENTLE is judged on `stall`;
 * of rows that tie on that, one loses if its `time` is over this factor of another's. */
enum use { USE_REPEATED, USE_ONCE, USE_GENTLE };
#define VERDICT_GENTLE_SLACK 1.25

/* A stall may be zero or less, so a ratio of two says nothing. Stalls are compared with this added
 * to each: the time of a plain copy, or without a ceiling that of the fastest row. It is 0 for any
 * other metric. */
double verdict_offset_us(const struct result_case *c, const char *series);

/* The cost of a row that ran, for that verdict, in microseconds. NaN if the row lacks the phase
 * that the case is ranked by: such a row neither wins nor loses. */
struct estimate verdict_cost(const struct result_case *c, const struct row *row, enum use use);

/* How many times faster `row` is than `other`, over the rounds that both ran. NaN if either has
 * no cost, `row` took no time at all, or the costs are stalls. */
struct estimate verdict_speedup(const struct result_case *c, const struct row *row,
                                const struct row *other, enum use use);

/* A win needs a paired interval that excludes 1 and a gain of 2%, or an `other` that was stopped
 * early and is still far behind. */
bool verdict_beats(const struct result_case *c, const struct row *row, const struct row *other,
                   enum use use);

/* Whether the row is more than five times behind the best on both verdicts, even in its own best
 * round: one disturbed round must not end it. */
bool verdict_hopeless(const struct result_case *c, const struct row *row);

/* Whether every row that may still win in a loop has an interval whose half-width is within
 * `precision`, a fraction of its median. */
bool verdict_precise(const struct result_case *c, double precision);

/* The fastest rows in a loop, even if the case is ranked by memory. The caller frees them. */
struct winners verdict_fastest(const struct result_case *c);

/* The rows that stall the concurrent kernels least, however slow they are. The caller frees
 * them. */
struct winners verdict_gentlest(const struct result_case *c);

/* The row of that name, or the first that runs if `name` is null or it does not. Null if none. */
const struct row *verdict_baseline(const struct result_case *c, const char *name);

/* Fills in every metric's estimate and the verdict, but for its note. Only `real` timings, with
 * enough rounds, name winners. The functions above work from the rounds alone, so they may be
 * called before this. */
void verdict_decide(struct result_case *c, const char *baseline, double precision, bool real);
