/* Many runs side by side, row by row. It keeps a few numbers for each row of each run, so the
 * results themselves can be read and freed one at a time. Start from {0}. */
#pragma once

#include "compare/row_summary.h"

#include <stdint.h>

struct stored_run {
    char *name;
    struct result result; /* only `complete` and `environment` */
    size_t position;      /* in the order in which the runs were added */
    uint64_t fingerprint; /* of its date and its times: the same for a run that is given twice */
};

struct track_entry {
    size_t run;
    size_t case_index;       /* in that run */
    const cJSON *definition; /* the case's suite, rank_by and parameters */
    struct row_summary summary;
};

/* One row id, and its entries in the order of their runs. */
struct track {
    char *id;
    struct track_entry *entries;
    size_t entry_count;
};

struct run_set {
    struct stored_run *runs;
    size_t run_count;
    struct track **tracks; /* in order of first appearance */
    size_t track_count;
    void *tracks_by_id;
    cJSON *definitions;
};

void run_set_add(struct run_set *run_set, const struct result *result, const char *name);

/* Adds each file. The set is the caller's to free even on failure. */
bool run_set_read(struct run_set *run_set, const char *const *paths, size_t count,
                  struct error *error);

/* Null if no run has that row. */
const struct track *run_set_track(const struct run_set *run_set, const char *id);

/* The track's entry in the set's last run, or null. `track` may be null. */
const struct track_entry *run_set_last_entry(const struct run_set *run_set,
                                             const struct track *track);

/* Puts the runs in order of date, and those of one date in the order in which they were added. With
 * `keep_last`, the one that was added last comes last whatever its date. */
void run_set_sort(struct run_set *run_set, bool keep_last);

/* Keeps only the first of the runs that have the same times and environment. Returns how many are
 * dropped. */
size_t run_set_drop_copies(struct run_set *run_set);

void run_set_free(struct run_set *run_set);

/* How the work of `after` differs from that of `before`, for the caller to free, or null if it does
 * not. A parameter that only one has is no difference: a later release may have added it. */
char *entry_difference(const struct track_entry *before, const struct track_entry *after);
