/* One row of one run, reduced to what is needed to set it against other runs. Changes between runs
 * are reckoned in natural logarithms, where 0.05 is about 5%. */
#pragma once

#include "record/result.h"

/* What limits a row, and so how far it moves between runs of the same code. */
enum bound { BOUND_DEVICE, BOUND_LINK, BOUND_HOST, BOUND_LATENCY, BOUND_ALLOCATOR, BOUND_COUNT };
extern const char *const bound_names[BOUND_COUNT];

struct row_summary {
    enum row_status status; /* a row that lacks the phase it is ranked by counts as skipped */
    char *reason;           /* if it is not ROW_OK */
    enum bound bound;
    double us;         /* the median of rank_by's rounds, at least a nanosecond */
    double error;      /* the standard error of its logarithm */
    double ceiling_us; /* the same median for the case's ceiling, or NaN */
};

/* `reason` is the caller's to free. */
struct row_summary row_summary_of(const struct result_case *c, const struct row *row);

/* The part of the change from `before` to `after` that the ceiling's own change can account for.
 * It is 0 if they moved apart, and next to nothing for a row that is far from its ceiling. */
double row_summary_followed(const struct row_summary *before, const struct row_summary *after);
