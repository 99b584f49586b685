/* How much a row may change before it matters, as a fraction. */
#pragma once

#include "base/error.h"

#include <cJSON.h>

/* Unless the user gives another, a smaller difference is not called a change. */
#define DEFAULT_THRESHOLD 0.05

struct thresholds {
    double fallback;
    bool is_given;  /* the fallback is the user's own */
    cJSON *by_glob; /* may be null */
};

/* `share` is text such as "5%", and `path` a JSON object that gives row globs such a percentage or
 * "ignore". Either may be null. On failure nothing is left to free. */
bool thresholds_read(struct thresholds *thresholds, const char *share, const char *path,
                     struct error *error);

/* The last glob that matches decides. Infinite for a row that is ignored. */
double thresholds_for(const struct thresholds *thresholds, const char *row_id);

/* Whether the user has left that row's threshold as it is. */
bool thresholds_is_default(const struct thresholds *thresholds, const char *row_id);

bool thresholds_glob_matches(const char *glob, const char *row_id);

void thresholds_free(struct thresholds *thresholds);
