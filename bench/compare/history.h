/* Each row's time and reserved memory over many runs, as levels with lasting steps between them. */
#pragma once

#include "compare/run_set.h"
#include "compare/steps.h"
#include "compare/thresholds.h"

enum trend_kind { TREND_TIME, TREND_MEMORY };

struct level {
    struct stretch points;
    double value;          /* their median as measured, in microseconds or bytes */
    double ratio;          /* to the level before; NaN for the first, and infinite after 0 bytes */
    bool followed_ceiling; /* the step up or down to this level is the ceiling's */
};

struct trend {
    const struct track *track;
    enum trend_kind kind;
    const struct track_entry **points; /* the runs that measured the row as it is now defined */
    size_t point_count;
    size_t redefined_count; /* the runs that measured it with other parameters */

    /* The latest run's for all, or a slower plain copy would pass for a longer stall. */
    double offset_us;
    struct level *levels;
    size_t level_count;
    double noise, least_seen; /* as in struct steps, but as fractions: 0.05 is 5% */
};

/* The start of any level of a trend but its first. */
struct step {
    const struct trend *trend;
    const struct level *level;

    /* It most likely lies between the first two runs, and with 95% confidence between the last
     * two. */
    size_t run_before, run;
    size_t surely_before, surely_after;
};

struct history {
    const struct run_set *run_set;

    /* Of the rows that were ever measured, and are not ignored. A row's memory, where it has any,
     * follows its time. */
    struct trend *trends;
    size_t trend_count, row_count;
    struct step *steps; /* oldest first, then worst first */
    size_t step_count;
};

/* The set is sorted by date, and must outlive the history. */
struct history history_of(const struct run_set *run_set, const struct thresholds *thresholds);
void history_free(struct history *history);

/* As it was measured. Memory is counted, and has no bounds. */
struct estimate trend_point(const struct trend *trend, size_t point);
