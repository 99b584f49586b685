/* Configs become a plan: a flat list of cases, each with an id and a value for every parameter.
 * All bad input is found here, before the GPU is touched. */
#pragma once

#include "base/error.h"
#include "plan/lineup.h"

#include <cJSON.h>

enum {
    PLAN_MAX_FILE_BYTES = 32 << 20,
    PLAN_MAX_JSON_ITEMS = 1200000, /* keys and values, in all the configs of a run */
    PLAN_MAX_CASES = 100000,
    PLAN_MAX_LIST_ENTRIES = 1000000,
    PLAN_MAX_SWEPT_ENTRIES = 50000000, /* a list's length counts once for each case that uses it */
    PLAN_MAX_NAME_BYTES = 100,
};

/* When the rounds of a case end. */
struct stopping {
    double precision; /* the half-width sought, as a fraction of the median */
    double max_time_us;
    size_t rounds; /* fixes their number; 0 leaves it to the two above */
};

/* Benchmarks that share a name have the same suite and `rank_by`, and count as one in a result. */
struct benchmark {
    char *name;
    const struct suite *suite;
    const struct strategy *baseline; /* if null or not run: the first that runs */
    const char *rank_by;             /* "time", "event", "submit" or a phase's name */
    struct stopping stopping;
};

struct plan_case {
    char *id;
    const struct benchmark *benchmark;
    struct value *values;     /* one for each of the suite's parameters */
    struct lineup strategies; /* a row for each; never empty */
};

struct plan {
    struct plan_case *cases; /* those of one benchmark name stand together */
    size_t case_count;
    cJSON *config; /* one config, with any "title", that gives these cases and ids again */
    char **notes;  /* for the user: what was left out, and why */
    size_t note_count;
    struct plan_storage *storage; /* what the cases point into */
};

/* What the command line asks for. Each list ends with null, and may be null. */
struct plan_request {
    const struct suite *const *suites;
    const char *const *paths;
    const char *const *sets; /* KEY=VALUE[,VALUE...] */
    const char *const *only; /* globs over row ids; one without wildcards may end at any "/" */
    const char *const *skip;
    bool smoke;
    bool paired; /* some plug-in has a base */
};

/* On failure nothing is left to free. */
bool plan_make(struct plan *plan, const struct plan_request *request, struct error *error);
void plan_free(struct plan *plan);

/* A value as it stands in an id, for the caller to free: "4096", "pinned", "90%", "250us", or a
 * list's length and hash. */
char *plan_value_text(const struct param *param, const struct value *value);
