/* The gates: a new run against its baselines, and its pairs against each other. */
#pragma once

#include "compare/differences.h"
#include "compare/doubling.h"
#include "compare/thresholds.h"

/* Worst first. */
enum change {
    CHANGE_SLOWER,
    CHANGE_LARGER, /* it reserves more memory, or has run out */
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

/* Why an undecided row does not pass. */
enum doubt {
    DOUBT_NONE,
    DOUBT_DOUBLED,
    DOUBT_MACHINE,
    DOUBT_ROUNDS,
    DOUBT_PAIR,
    DOUBT_UNCOUNTED,
    DOUBT_COUNT
};

/* A row's reserved memory. */
struct growth {
    double base_bytes, new_bytes; /* NaN where it was not counted */
    bool is_ranked;               /* its case is ranked by memory */
    bool ran_out;                 /* and its base did not */
};

struct compared_row {
    const struct track *track;
    bool paired; /* judged on its older build, and not on baselines */
    enum change change;
    enum doubt doubt;
    enum gate gate;          /* what it does to the whole */
    enum bound bound, peers; /* what limits it, and what limits the rows that it is compared with */
    double threshold;
    double
        least_seen; /* the smallest slowdown that would have been caught; NaN if none was judged */
    double base_us, new_us;
    struct estimate ratio; /* new over base; the bounds are the noise that the gate allows */
    struct doubling doubling;
    struct growth growth;
    double ceiling_ratio;
    bool followed_ceiling; /* and is slower only if PCIe is not to blame */
    char *note;            /* or null */
};

struct comparison {
    const struct run_set *run_set;
    bool paired; /* the new run has pairs */
    enum gate gate;
    struct compared_row *rows; /* worst first; only pairs if the runs are of different kinds */
    size_t row_count;
    size_t counts[CHANGE_COUNT];
    size_t blind_count; /* of the rows that passed, but whose noise exceeds their threshold */
    struct differences differences;
    char *obstacle; /* what is wrong with the runs as a whole, or null */
    char **notes;
    size_t note_count;
};

struct compare_options {
    struct thresholds thresholds;
    bool force;    /* compare other GPU models, any dates, and emulated, smoke or incomplete runs */
    bool absolute; /* the machine is never taken to be to blame */
};

/* The run that was added last is the new one, and any others are its baselines. Sorts the set,
 * which must outlive the comparison. */
struct comparison compare_runs(struct run_set *run_set, const struct compare_options *options);
void comparison_free(struct comparison *comparison);

/* Sets the change, and what a row of that kind does to the gate. */
void row_conclude(struct compared_row *row, enum change change);

/* Makes the row undecided in a way that does not pass. Takes the note over. */
void row_doubt(struct compared_row *row, enum doubt doubt, char *note);
