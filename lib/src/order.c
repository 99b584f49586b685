/* A blocking stream follows the legacy stream's earlier work, but cudaStreamQuery and
 * cudaStreamSynchronize ignore that while it has no work of its own. An event on it does not. */
#include "order.h"

/* Asking about so many addresses takes about as long as asking about the stream or an event. */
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
    const cudaError_t status = !blocking || is_legacy_stream(call->stream)
                                   ? cudaStreamQuery(call->stream)
                                   : cudaErrorNotReady;
    *idle = status == cudaSuccess;
    return status == cudaErrorNotReady ? cudaSuccess : status;
}

static cudaError_t mark_stream(struct call *call)
{
    TRY(ensure_event(&call->copier->earlier_work));
    return cudaEventRecord(call->copier->earlier_work, call->stream);
}

static cudaError_t await_stream(struct call *call)
{
    TRY(mark_stream(call));
    return cudaEventSynchronize(call->copier->earlier_work);
}

cudaError_t gcp_begin_host_copy(struct call *call)
{
    call->copier->method = GPUCOPY_STAGED;
    return await_stream(call);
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
    TRY(mark_stream(call));
    return cudaStreamWaitEvent(call->stream, call->copier->earlier_work, 0);
}

/* Any page may be registered, so each source needs a question. They end when the stream's work has.
 */
cudaError_t gcp_await_pinned_sources(struct call *call, const void *const *first, size_t count,
                                     size_t stride_bytes)
{
    /* The driver orders a lone pinned source itself, but not one that continues a pageable one. */
    const bool host_reads = call->plan.path == PATH_STAGED
                                ? is_upload(call)
                                : call->facts.route.from == GPUCOPY_PAGEABLE && count > 1;
    if (!host_reads)
        return cudaSuccess;
    if (call->facts.route.from == GPUCOPY_PINNED)
        return await_stream(call);
    bool idle = false;
    if (count > FEW_SOURCES)
        TRY(gcp_stream_is_idle(call, &idle));
    if (!idle && count > SOURCES_A_POLL)
        TRY(mark_stream(call));

    for (size_t i = 0; i < count && !idle; i++) {
        if (i && i % SOURCES_A_POLL == 0) {
            const cudaError_t status = cudaEventQuery(call->copier->earlier_work);
            if (status != cudaErrorNotReady)
                return status;
        }
        const void *source = *(const void *const *)((const char *)first + i * stride_bytes);
        struct allocation found;
        TRY(gcp_query_address(call, (uintptr_t)source, GPUCOPY_PAGEABLE, &found));
        if (found.memory == GPUCOPY_PINNED)
            return await_stream(call);
    }
    return cudaSuccess;
}
