/* Which rows changed between two runs, as the gate on stored baselines judges them. */
#pragma once

#include "compare/run_set.h"

enum time_change { TIME_SLOWER, TIME_FASTER, TIME_SAME, TIME_UNDECIDED, TIME_CHANGES };
extern const char *const time_change_names[TIME_CHANGES];

struct row_change {
    char *id;
    enum time_change change;
    enum bound bound;
    const char *doubt; /* why it is undecided, if that is not just its noise; or null */
};

struct two_runs {
    struct row_change *rows; /* those that have a time in both, in order of id */
    size_t count;
};

/* A row is slower if the gate says so with `before` as its baseline, and faster if it says so with
 * the two swapped. */
struct two_runs two_runs_judge(const struct result *before, const struct result *after);

/* Null if the row has no time in one of the runs. */
const struct row_change *two_runs_row(const struct two_runs *runs, const char *id);

void two_runs_free(struct two_runs *runs);
