/* The shape of one benchmark: which parameters vary among its cases, and which vary together. */
#pragma once

#include "analysis/verdict.h"
#include "base/group_by.h"

#include <stdint.h>

/* Distinct names, in the order they were first met. The strings are the result's. */
struct names {
    const char **items;
    size_t count;
};

/* The name's place, or the count if it is not there. */
size_t names_find(struct names names, const char *name);

/* Returns the name's place, which is a new one at the end if it was not there. */
size_t names_add(struct names *names, const char *name);

/* Whether they have one value. Either may be null. */
bool setting_equal(const struct setting *a, const struct setting *b);

/* A swept parameter, or several that are zipped. */
struct axis {
    struct names params;    /* the one that orders the levels comes first */
    struct group_by levels; /* the cases at each value; rising, if the axis is numeric */
    size_t *level_of;       /* for each case */
    bool numeric;
};

struct sweep {
    const struct result_case *cases;
    size_t count;
    struct axis *axes; /* none for a single case */
    size_t axis_count;
    struct names strategies; /* those that ran in some case */
    bool judged;
};

#define NO_AXIS SIZE_MAX

/* Neither emulated nor a smoke run, so that it may name winners. */
bool result_is_judged(const struct result *result);

/* How many cases from `first` on belong to one benchmark. */
size_t sweep_length(const struct result *result, size_t first);

/* `count` is at least 1. The sweep points into the result. */
struct sweep sweep_of(const struct result *result, size_t first, size_t count);
void sweep_free(struct sweep *sweep);

/* Groups the cases that differ only along the axis `along`, and `across` unless that is NO_AXIS.
 * A group's cases are in the order of `along`'s levels. */
struct group_by sweep_slices(const struct sweep *sweep, size_t along, size_t across);

/* The case's winners. There are none where the sweep is not judged, or nothing was there to beat.
 */
struct winners sweep_winners(const struct sweep *sweep, const struct result_case *c, enum use use);

/* The first of them, or null. */
const struct row *sweep_winner(const struct sweep *sweep, const struct result_case *c,
                               enum use use);

/* The row that the verdict names only because no other has a figure to be ranked on, or null. */
const struct row *sweep_unopposed(const struct sweep *sweep, const struct result_case *c);

bool winners_include(struct winners winners, const char *name);

/* How many rows have a figure to be ranked on. */
size_t case_ranked_count(const struct result_case *c);

/* The row of that name if it has a figure to be ranked on, or null. `name` may be null. */
const struct row *case_ranked_row(const struct result_case *c, const char *name);
