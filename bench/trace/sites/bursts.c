#include "trace/sites/bursts.h"

#include "base/memory.h"

#include <stdlib.h>

struct thread_history {
    uint32_t dividers; /* launches, and waits that are no copy's own */
    uint32_t allocations, frees;
    bool awaits; /* its next call is the wait for its last copy */
};

struct open_burst {
    uint64_t state;
    uint32_t number, stream;
};

struct bursts bursts_new(const struct trace *trace)
{
    return (struct bursts){trace,
                           memory_new(trace->threads.count + 1, sizeof(struct thread_history))};
}

void bursts_free(struct bursts *bursts)
{
    free(bursts->threads);
    free(bursts->open);
    free(bursts->last_used);
    numbering_free(&bursts->open_keys);
    numbering_free(&bursts->address_keys);
}

void bursts_note(struct bursts *bursts, const struct trace_call *call)
{
    struct thread_history *thread = &bursts->threads[call->thread];
    bursts->launches += call->kind == CALL_LAUNCH;
    thread->dividers += call->kind == CALL_LAUNCH || (call->kind == CALL_WAIT && !thread->awaits);
    thread->allocations += call_allocates(call->kind);
    thread->frees += call_frees(call->kind);
    thread->awaits = call->implied ? thread->awaits : call->awaited;
}

/* Each of its terms only grows, so it changes if any does. Implied calls are on thread 0: its
 * launches count for all threads, and theirs for it. */
static uint64_t state_of(const struct bursts *bursts, const struct trace_call *call,
                         size_t steps_begun)
{
    const struct thread_history *thread = &bursts->threads[call->thread];
    return steps_begun + thread->dividers +
           (call->thread ? bursts->threads->dividers : bursts->launches) +
           (call_allocates(call->kind) ? thread->frees : 0) +
           (call_frees(call->kind) ? thread->allocations : 0);
}

static uint32_t *last_use(struct bursts *bursts, const struct open_burst *open, uint64_t address)
{
    const uint64_t key[] = {(uint64_t)(open - bursts->open), address};
    return NUMBERING_ITEM(&bursts->address_keys, bursts->last_used, key);
}

uint32_t bursts_place(struct bursts *bursts, const struct trace_call *call, uint32_t site,
                      size_t steps_begun)
{
    const uint32_t key[] = {site, call->thread};
    struct open_burst *open = NUMBERING_ITEM(&bursts->open_keys, bursts->open, key);
    const uint64_t state = state_of(bursts, call, steps_begun);
    const struct trace_piece *piece = call_is_copy(call->kind) && call->piece_count
                                          ? &bursts->trace->pieces[call->first_piece]
                                          : NULL;
    /* A buffer that is used again has been refilled or read in between, or its copies have an
     * order. */
    if (!open->number || state != open->state || call->stream != open->stream ||
        (piece && (*last_use(bursts, open, piece->to) == open->number ||
                   *last_use(bursts, open, piece->from) == open->number)))
        *open = (struct open_burst){state, ++bursts->count, call->stream};
    if (piece) {
        *last_use(bursts, open, piece->to) = open->number;
        *last_use(bursts, open, piece->from) = open->number;
    }
    return open->number;
}
