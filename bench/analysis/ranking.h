/* What is read off one case: its rows in order, and the figures derived from each. A figure is NaN
 * where it has no meaning for the case, or what it needs was not measured. */
#pragma once

#include "analysis/sweep.h"

struct ranking {
    const struct row **rows; /* those that ran; for the caller to free */
    size_t count;
};

/* Best first where the sweep is judged, and otherwise in the suite's order. */
struct ranking ranking_of(const struct sweep *sweep, const struct result_case *c);

/* The first row that lost in a loop, or null. One that lacks the ranked phase has not lost. */
const struct row *ranking_runner_up(const struct result_case *c, struct ranking ranking);

/* What the case is ranked on, in microseconds. `row` may be null here and below. */
struct estimate ranking_time(const struct result_case *c, const struct row *row);

/* The ceiling's time over the row's, from ratios within the rounds that both ran. */
double ranking_share_of_ceiling(const struct result_case *c, const struct row *row);

/* The CPU cores that an iteration keeps busy, if that is more than spinning in a synchronization
 * explains. */
double ranking_many_cores(const struct row *row);

/* Memory reserved over memory requested. */
double ranking_overhead(const struct row *row);

/* The phases that any row of the case has, in order. The caller frees the items. */
struct names ranking_phases(const struct result_case *c);
