/* A blocking stream follows the legacy stream's earlier work, but cudaStreamQuery and
 * cudaStreamSynchronize ignore that while it has no work of its own. An event on it does not. */
#include "paths.h"

/* Asking about this many addresses takes about as long as asking about the stream or an event. */
enum { FEW_SOURCES = 4, SOURCES_A_POLL = 16 };

/* Whether the stream takes turns with the legacy one, or is that. */
static cudaError_t is_blocking(cudaStream_t stream, bool *is)
{
    unsigned flags = cudaStreamDefault;
    if (!is_legacy_stream(stream))
        TRY(cudaStreamGetFlags(stream, &flags));
    *is = !(flags & cudaStreamNonBlocking);
    return cudaSuccess;
}

cudaError_t gcp_stream_is_idle(const struct call *call, bool *idle)
{
    bool blocking;
    TRY(is_blocking(call->stream, &blocking));
    const bool can_tell = !blocking || is_legacy_stream(call->stream);
    return has_ended(can_tell ? cudaStreamQuery(call->stream) : cudaErrorNotReady, idle);
}

/* Records an event behind the stream's work so far, and may wait for it. */
static cudaError_t mark_stream(struct call *call, bool waits)
{
    TRY(ensure_event(&call->copier->earlier_work, cudaEventDisableTiming));
    TRY(cudaEventRecord(call->copier->earlier_work, call->stream));
    return waits ? cudaEventSynchronize(call->copier->earlier_work) : cudaSuccess;
}

/* On a stream with no work of its own, driver 580 reads a pinned source of up to 24 KiB at once,
 * even if the stream has yet to take its turn with the legacy one. A wait for an event is such
 * work. */
cudaError_t gcp_order_driver_reads(struct call *call)
{
    bool blocking = false, idle = false;
    if (!call->facts.capturing)
        TRY(is_blocking(call->stream, &blocking));
    if (blocking)
        TRY(gcp_stream_is_idle(call, &idle));
    if (!blocking || idle)
        return cudaSuccess;
    TRY(mark_stream(call, false));
    return cudaStreamWaitEvent(call->stream, call->copier->earlier_work, 0);
}

/* Any page may be registered, so each source needs a query. They end when the stream's work has. */
static cudaError_t await_pinned_sources(struct call *call, const struct list *list)
{
    const size_t count = list->count;
    bool idle = false;
    if (count > FEW_SOURCES)
        TRY(gcp_stream_is_idle(call, &idle));
    if (!idle && count > SOURCES_A_POLL)
        TRY(mark_stream(call, false));
    for (size_t i = 0; i < count && !idle; i++) {
        struct allocation found;
        TRY(gcp_query_address(call, (uintptr_t)piece_at(list, i).from, GPUCOPY_PAGEABLE, &found));
        if (found.memory == GPUCOPY_PINNED)
            return mark_stream(call, true);
        if ((i + 1) % SOURCES_A_POLL == 0 && i + 1 < count)
            TRY(has_ended(cudaEventQuery(call->copier->earlier_work), &idle));
    }
    return cudaSuccess;
}

cudaError_t gcp_order_host_access(struct call *call, const struct list *list)
{
    const enum gpucopy_memory from = call->facts.route.from;
    const bool by_host = call->plan.path == PATH_HOST || call->plan.path == PATH_STAGED;
    if (by_host)
        call->copier->method = GPUCOPY_STAGED;
    if (call->plan.path == PATH_HOST || (by_host && from == GPUCOPY_PINNED))
        return mark_stream(call, true);
    /* The driver orders a lone pinned source itself, but not one that continues a pageable one. */
    return from == GPUCOPY_PAGEABLE && (by_host || list->count > 1)
               ? await_pinned_sources(call, list)
               : cudaSuccess;
}
