/* One row of one run, reduced to what is needed to set it against other runs. Changes are reckoned
 * in natural logarithms, where 0.05 is about 5%. */
#pragma once

#include "result/result.h"

/* What limits a row's speed. Rows with the same limit slow down together on a busy machine. */
enum bound { BOUND_DEVICE, BOUND_LINK, BOUND_HOST, BOUND_COUNT };
extern const char *const bound_names[BOUND_COUNT];

struct row_summary {
    enum row_status status; /* a row that lacks the phase it is ranked by counts as skipped */
    char *reason;           /* if it is not ROW_OK */
    enum bound bound;
    double us;         /* the median of rank_by's rounds, at least a nanosecond */
    double mean_us;    /* their mean, which also shows a slowdown of under half of the rounds */
    double offset_us;  /* what is added to those rounds, if they are stalls, so that ratios hold */
    double scatter;    /* the interquartile range of their logarithms; infinite for too few */
    double ceiling_us; /* the same median for the case's ceiling, or NaN */
    double reserved_bytes; /* NaN where the suite does not count it, or the count was disturbed */
    struct estimate measured_us; /* the median with its bounds, and without the offset */

    bool by_memory;            /* its case is ranked by that */
    bool is_plugged, is_base;  /* a plug-in's row; the older build of one */
    struct estimate over_base; /* its ratio to that build in the same run, or NaN */
};

/* For whoever shows the ratio of a row with an offset beside its times. */
#define ROW_SUMMARY_OFFSET_NOTE                                                                    \
    "A stall can be 0, so the time of a plain copy is added to both stalls before their ratio is " \
    "taken."

/* `reason` is the caller's to free. */
struct row_summary row_summary_of(const struct result_case *c, const struct row *row);

/* Its `us` and its `mean_us` with another offset. */
double row_summary_us(const struct row_summary *summary, double offset_us);
double row_summary_mean_us(const struct row_summary *summary, double offset_us);

/* As it was measured. */
static inline double row_summary_raw_us(const struct row_summary *summary)
{
    return summary->us - summary->offset_us;
}

/* The part of the change from `before` to `after` that the ceiling's own change can account for.
 * It is 0 if they moved apart, and next to nothing for a row that is far from its ceiling. */
double row_summary_followed(const struct row_summary *before, const struct row_summary *after);
