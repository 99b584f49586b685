/* Each row's times over many runs, as levels with lasting steps between them. */
#pragma once

#include "compare/run_set.h"
#include "compare/thresholds.h"

struct level {
    size_t first, count;        /* among the trend's points */
    struct row_summary summary; /* the medians of `us` and `ceiling_us`; the trend's offset */
    bool followed_ceiling;      /* the step up or down to this level is the ceiling's */
};

struct trend {
    const struct track *track;
    const struct track_entry **points; /* the runs that measured the row as it is now defined */
    size_t point_count;
    size_t redefined_count; /* the runs that measured it with other parameters */
    double
        offset_us; /* the latest's for all, or a slower plain copy would pass for a longer stall */
    struct level *levels;
    size_t level_count;
};

/* The start of any level of a trend but its first. */
struct step {
    const struct trend *trend;
    const struct level *level;
    size_t run, run_before;
    double ratio;
};

struct history {
    const struct run_set *run_set;
    struct trend *trends; /* of the rows that were ever measured, and are not ignored */
    size_t trend_count;
    struct step *steps; /* oldest first, then worst first */
    size_t step_count;
};

/* The set is sorted by date, and must outlive the history. */
struct history history_of(const struct run_set *run_set, const struct thresholds *thresholds);
void history_free(struct history *history);
