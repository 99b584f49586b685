/* Config files, read, checked and merged, with their sweeps not yet expanded into cases. */
#pragma once

#include "plan/free_params.h"
#include "plan/grid.h"
#include "plan/keys.h"
#include "plan/plan.h"
#include "plan/traced.h"

/* An item of "benchmarks". */
struct entry {
    struct benchmark benchmark;
    char *title, *description, *site;
    struct lineup strategies;
    bool names_strategies; /* else they are the suite's usual ones */
    int64_t measure[MEASURE_KEYS];
    struct traced traced;
    struct free_params *free_params; /* or null; then the benchmark's suite is the one in it */
    struct grid *grids;
    size_t grid_count;
    const char *file; /* for messages, with `index` */
    size_t index;
};

/* How much the grids ask for, counted against the limits. */
struct load {
    size_t cases, list_entries;
};

struct config {
    char *title, *description; /* those of every file, joined; or null */
    struct entry *entries;
    size_t entry_count;
    size_t json_items;
    struct load load;
    bool paired;
    const char *const *sets; /* as in struct plan_request */
};

/* Adds a file to a config that is zeroed at first, but for the last two. `path` must outlast it. */
bool config_read(struct config *config, const struct suite *const *suites, const char *path,
                 struct error *error);
void config_free(struct config *config);

/* Fails once a limit is passed. */
bool load_add(struct load *load, const struct grid *grid, struct error *error);

/* Puts "FILE: benchmarks[N]" in front of the error, and returns false. */
bool entry_locate(const struct entry *entry, struct error *error);
