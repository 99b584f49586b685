/* A framework's allocations and frees in order, as the alloc suite's `replay` takes them. */
#pragma once

#include "trace/scope.h"

/* The most copies, or allocations and frees, in one benchmark. Strategies that make a call for each
 * would take minutes beyond it. */
enum { IMPORT_MAX_ENTRIES = 100000 };

struct replay {
    int64_t *entries;
    int64_t *streams; /* by allocation, counted from 0 */
    size_t entry_count, allocation_count, stream_count;
    size_t peak_bytes;
    double end_us; /* of the stretch of the trace that it stands for */
};

/* Counts in `omitted` the events that it leaves out. */
struct replay replay_of(const struct trace *trace, const struct scope *scope, size_t *omitted);
void replay_free(struct replay *replay);
