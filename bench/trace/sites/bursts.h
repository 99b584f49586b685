/* Tells where a burst starts. That is a run of one site's calls that could be made as one. */
#pragma once

#include "trace/trace.h"

/* What has happened on a thread so far. Start from {0}. */
struct thread_history {
    uint32_t dividers; /* launches, and waits that are no copy's own */
    uint32_t allocations, frees;
    bool awaits; /* its next call is the wait for its last copy */
};

/* A site's latest burst. Start from {0}. */
struct open_burst {
    const struct trace_call *first, *last;
    uint64_t state;
};

/* `threads` has an item for each of the trace's, and for 0. Note every call, after asking about it.
 */
void bursts_note(struct thread_history *threads, const struct trace_call *call);
bool bursts_starts(const struct trace *trace, const struct thread_history *threads,
                   struct open_burst *burst, const struct trace_call *call, size_t steps_begun);
