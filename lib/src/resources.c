#include "resources.h"

#include "order.h"
#include "processors.h"

enum { MOST_DEFAULT_THREADS = 16 };

static cudaError_t claim_ring(struct call *call, bool *claimed)
{
    struct gpucopy_options *options = &call->copier->options;
    if (!options->threads) {
        options->threads = (int)size_min(gcp_usable_processors(""), MOST_DEFAULT_THREADS);
        call_plan(call);
    }
    TRY(gcp_ring_open(planned_ring(call), call->plan.staged.ring_bytes));
    return gcp_ring_claim(planned_ring(call), call->stream, call->plan.staged.ring_wait_us,
                          claimed);
}

static cudaError_t acquire_one(struct call *call, enum need need, bool *got)
{
    if (need == NEED_IDLE_STREAM)
        return gcp_stream_is_idle(call, got);
    if (need == NEED_RING)
        return claim_ring(call, got);
    if (need == NEED_SIDE_STREAM)
        return gcp_call_fork(call, got);
    return gcp_buffer_claim(planned_buffer(call), call->plan.two_hops.buffer_bytes, call->stream,
                            got);
}

cudaError_t gcp_acquire(struct call *call)
{
    for (unsigned held = 0, wanted; (wanted = call->plan.needs & ~held);) {
        const enum need need = wanted & -wanted;
        bool got;
        TRY(acquire_one(call, need, &got));
        if (got) {
            held |= need;
        } else {
            call->facts.lacks |= need;
            call_plan(call);
        }
    }
    return cudaSuccess;
}
