/* The gate: the last run of a set against all the runs before it. */
#pragma once

#include "compare/conditions.h"
#include "compare/thresholds.h"

/* Worst first. */
enum change {
    CHANGE_SLOWER,
    CHANGE_FAILED,
    CHANGE_MISSING,
    CHANGE_SKIPPED,
    CHANGE_REDEFINED, /* the same id with other parameters */
    CHANGE_UNDECIDED,
    CHANGE_FASTER,
    CHANGE_NEW,
    CHANGE_UNCHANGED,
    CHANGE_IGNORED,
    CHANGE_COUNT,
};
extern const char *const change_names[CHANGE_COUNT];

/* Best first. */
enum gate { GATE_PASSED, GATE_NOT_COMPARABLE, GATE_STRATEGY_FAILED, GATE_REGRESSION };

struct compared_row {
    const struct track *track;
    enum change change;
    enum bound bound;
    double threshold;
    double base_us, new_us;
    struct estimate ratio; /* new over base; the bounds are the noise that the gate allows */
    double ceiling_ratio;
    bool followed_ceiling; /* and would otherwise be beyond its threshold */
    char *note;            /* or null */
};

struct comparison {
    const struct run_set *run_set;
    enum gate gate;
    struct compared_row *rows; /* worst first; none if the runs are of different kinds */
    size_t row_count;
    size_t counts[CHANGE_COUNT];
    struct differences differences;
    char *obstacle; /* what is wrong with the runs as a whole, or null */
    char **notes;
    size_t note_count;
};

struct compare_options {
    struct thresholds thresholds;
    bool force;    /* compare other GPU models, and emulated, smoke or incomplete runs */
    bool absolute; /* a row is not excused by its ceiling or by the CPU's speed */
};

/* The set has two runs or more, and must outlive the comparison. */
struct comparison compare_runs(const struct run_set *run_set,
                               const struct compare_options *options);
void comparison_free(struct comparison *comparison);

/* What a row of this kind does to the gate. */
enum gate change_gate(enum change change);
