/* Numbers the bursts. One is a run of a site's calls on one thread that could be made as one call.
 */
#pragma once

#include "trace/trace.h"

struct bursts {
    const struct trace *trace;
    struct thread_history *threads; /* by thread, with 0 */
    uint32_t launches;              /* on any */
    struct numbering open_keys, address_keys;
    struct open_burst *open; /* by site and thread */
    uint32_t *last_used;     /* by that and an address: in which burst */
    uint32_t count;
};

struct bursts bursts_new(const struct trace *trace);
void bursts_free(struct bursts *bursts);

/* The call's burst, counted from 1. A new one gets the next number. */
uint32_t bursts_place(struct bursts *bursts, const struct trace_call *call, uint32_t site,
                      size_t steps_begun);

/* To be called for every call in time order, after it is placed. */
void bursts_note(struct bursts *bursts, const struct trace_call *call);
