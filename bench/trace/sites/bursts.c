#include "trace/sites/bursts.h"

void bursts_note(struct thread_history *threads, const struct trace_call *call)
{
    struct thread_history *thread = &threads[call->thread];
    thread->dividers += call->kind == CALL_LAUNCH || (call->kind == CALL_WAIT && !thread->awaits);
    thread->allocations += call->kind == CALL_ALLOC || call->kind == CALL_PIN;
    thread->frees += call->kind == CALL_FREE || call->kind == CALL_UNPIN;
    thread->awaits = call->implied ? thread->awaits : call->awaited;
}

/* A buffer that is used again has been refilled or read in between, so its copies cannot be one. */
static bool reuses(const struct trace *trace, const struct trace_call *call,
                   const struct trace_call *earlier)
{
    if (!call->piece_count || !earlier->piece_count)
        return false;
    const struct trace_piece *piece = &trace->pieces[call->first_piece];
    const struct trace_piece *other = &trace->pieces[earlier->first_piece];
    return piece->to == other->to || piece->from == other->from;
}

bool bursts_starts(const struct trace *trace, const struct thread_history *threads,
                   struct open_burst *burst, const struct trace_call *call, size_t steps_begun)
{
    /* Each of these only grows, so the sum changes if any does. Thread 0 has the implied launches.
     */
    const struct thread_history *thread = &threads[call->thread];
    const bool allocates = call->kind == CALL_ALLOC || call->kind == CALL_PIN;
    const bool frees = call->kind == CALL_FREE || call->kind == CALL_UNPIN;
    const uint64_t state = steps_begun + thread->dividers + threads[0].dividers +
                           (allocates ? thread->frees : 0) + (frees ? thread->allocations : 0);
    const bool starts = !burst->last || burst->last->thread != call->thread ||
                        state != burst->state ||
                        (call_is_copy(call->kind) &&
                         (reuses(trace, call, burst->first) || reuses(trace, call, burst->last)));
    *burst = (struct open_burst){starts ? call : burst->first, call, state};
    return starts;
}
