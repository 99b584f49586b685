/* Many runs side by side, row by row. It keeps a few numbers for each row of each run, so the
 * results themselves can be read and freed one at a time. Start from {0}. */
#pragma once

#include "analysis/reading.h"

struct ledger_run {
    char *name;
    struct result result; /* only `complete` and `environment` */
};

struct ledger_entry {
    size_t run;
    const cJSON *definition; /* the case's suite, rank_by and parameters */
    struct reading reading;
};

/* One row id, and its entries in the order of their runs. */
struct track {
    char *id;
    struct ledger_entry *entries;
    size_t entry_count;
};

struct ledger {
    struct ledger_run *runs;
    size_t run_count;
    struct track **tracks; /* in order of first appearance */
    size_t track_count;
    void *tracks_by_id;
    cJSON *definitions;
};

void ledger_add(struct ledger *ledger, const struct result *result, const char *name);

/* Adds each file. The ledger is the caller's to free even on failure. */
bool ledger_read(struct ledger *ledger, const char *const *paths, size_t count,
                 struct error *error);

/* Puts the runs in order of date. Those of one date keep their order. */
void ledger_sort(struct ledger *ledger);

void ledger_free(struct ledger *ledger);

/* How the work of `after` differs from that of `before`, for the caller to free, or null if it does
 * not. A parameter that only one has is no difference: a later release may have added it. */
char *entry_difference(const struct ledger_entry *before, const struct ledger_entry *after);
