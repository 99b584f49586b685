/* A framework's allocations and frees in order, as the alloc suite's `replay` takes them. */
#pragma once

#include "trace/scope.h"

/* The most copies in one benchmark. Strategies that make a call for each would take minutes beyond
 * it. */
enum { IMPORT_MAX_ENTRIES = 100000 };

/* The most allocations and frees. A config has room for two such replays with their streams. */
enum { REPLAY_MAX_ENTRIES = 300000 };

struct replay {
    int64_t *entries;
    int64_t *streams; /* by allocation, counted from 0 */
    size_t entry_count, allocation_count, stream_count;
    size_t peak_bytes;
    size_t earlier_bytes; /* of what was allocated before the recording */
    size_t limit_bytes;   /* 0 for none */
    double end_us;        /* of the stretch of the trace that it stands for */
};

/* Counts in `omitted` the events that it leaves out. */
struct replay replay_of(const struct trace *trace, const struct scope *scope, size_t *omitted);

/* The calls up to the last allocation that failed, and that one, with the room that the allocator
 * had as their limit. It has no entries unless the scope holds a failure and the trace gives that
 * room. */
struct replay replay_of_failure(const struct trace *trace, const struct scope *scope);

/* Its benchmark's. */
static inline const char *replay_name(const struct replay *replay)
{
    return replay->limit_bytes ? "out-of-memory" : "allocations";
}

void replay_free(struct replay *replay);
