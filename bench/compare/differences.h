/* What differs between the environments of runs. */
#pragma once

#include "compare/run_set.h"

struct difference {
    char *key;    /* the environment's, "variables.NAME" or "labels.NAME" */
    char *before; /* several values are joined by "or" */
    char *after;
};

struct differences {
    struct difference *items;
    size_t count;
};

/* Between `count` runs and a later one. Dates, seeds and the like always differ, and are left out;
 * so are the labels, unless `with_labels`. */
struct differences differences_between(const struct stored_run *before, size_t count,
                                       const struct stored_run *after, bool with_labels);
void differences_free(struct differences *differences);

/* "driver 570.1 -> 580.2, ..." or "", for the caller to free. */
char *differences_text(const struct differences *differences);

/* Adds them to the object as its list "environment". */
void differences_emit(cJSON *object, const struct differences *differences);

/* Why the runs are not all of one kind on one model of GPU, for the caller to free, or null. */
char *differences_in_kind(const struct run_set *run_set);
