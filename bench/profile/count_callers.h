/* Where a count rose inside a wrapper, such as a buffer's constructor, the line to change is the
 * one that calls it. */
#pragma once

#include "trace/sites/sites.h"

struct added_callers {
    char *lines; /* "main.cu:80 or main.cu:95", for the caller to free; null if none is known */
    size_t new_calls; /* of a caller that the base lacks, if it is a loop; else 0 */
};

/* `site` is one of `sites`, and `old` the same one among `base`, or null. */
struct added_callers callers_added(const struct sites *base, const struct site *old,
                                   const struct sites *sites, const struct site *site);
