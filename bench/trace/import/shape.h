/* A job's typical burst, as a benchmark's parameters. */
#pragma once

#include "trace/import/jobs.h"

struct burst_shape {
    int64_t *sizes; /* for the caller to free */
    size_t count, bytes;
    bool cut;     /* to the budget, or to the most entries */
    bool assumed; /* the file has no sizes */

    /* Of copies. */
    const char *from_layout, *to_layout;
    size_t run, gap; /* 0 for the suite's default */
};

/* A budget of 0 takes the route's default. */
struct burst_shape shape_of_burst(const struct jobs *jobs, const struct job *job,
                                  size_t budget_bytes);
