#include "call.h"

/* Since these versions CUDA has had edges that let a graph's kernels overlap, and the batch call.
 */
enum { OVERLAP_IN_GRAPHS_VERSION = 12030, BATCH_VERSION = 12080 };

static cudaError_t check_method(struct call *call)
{
    if (call->facts.options->method == GPUCOPY_KERNEL && !route_is_direct(call->facts.route))
        return gcp_refuse(
            call->copier, cudaErrorNotSupported,
            "the kernel copies only between device memory and pinned or device memory");
    if (call->facts.options->method == GPUCOPY_STAGED && route_is_within_device(call->facts.route))
        return gcp_refuse(call->copier, cudaErrorNotSupported,
                          "a copy within the device cannot be staged");
    return cudaSuccess;
}

static cudaError_t check_capture(struct call *call)
{
    enum cudaStreamCaptureStatus capture;
    TRY(cudaStreamIsCapturing(call->stream, &capture));
    if (capture == cudaStreamCaptureStatusInvalidated)
        return cudaErrorStreamCaptureInvalidated;
    call->facts.capturing = capture == cudaStreamCaptureStatusActive;
    if (call->facts.capturing &&
        (!route_is_direct(call->facts.route) || call->facts.options->method == GPUCOPY_STAGED))
        return gcp_refuse(call->copier, cudaErrorStreamCaptureUnsupported,
                          "the host takes part in this copy, so it cannot be captured");
    return cudaSuccess;
}

cudaError_t gcp_call_begin(struct call *call, struct gpucopy *copier, struct gpucopy_route route,
                           cudaStream_t stream)
{
    *call =
        (struct call){copier, stream,
                      .facts = {&copier->options, route, .legacy_stream = is_legacy_stream(stream),
                                .has_batches = copier->cuda_version >= BATCH_VERSION,
                                .avoids_kernels = copier->avoids_kernels},
                      .kernel_stream = stream};
    copier->method = GPUCOPY_AUTO;
    copier->transfers = 0;
    copier->explanation[0] = '\0';
    ranges_clear(&copier->known[TO]);
    ranges_clear(&copier->known[FROM]);

    TRY(gcp_enter(copier, &call->saved));
    if ((unsigned)route.to > GPUCOPY_DEVICE || (unsigned)route.from > GPUCOPY_DEVICE)
        return MISTAKE(call, "the route names no kind of memory");
    TRY(check_capture(call));
    return check_method(call);
}

cudaError_t gcp_call_end(struct call *call, cudaError_t status)
{
    if (call->lets_next_start) /* the kernel that was to follow did not come */
        status = first_error(status, gcp_launch_wait((struct launch){.stream = call->stream}));
    status = first_error(status, gcp_call_seal_tables(call));
    status = first_error(status, gcp_call_join(call));
    status = first_error(status, gcp_leave(&call->saved));
    if (status && !call->copier->explanation[0])
        gcp_refuse(call->copier, status, "%s", cudaGetErrorString(status));
    return status;
}

cudaError_t gcp_call_graph(const struct call *call, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus capture;
#if CUDART_VERSION >= 13000
    return cudaStreamGetCaptureInfo(call->stream, &capture, NULL, graph, NULL, NULL, NULL);
#else
    return cudaStreamGetCaptureInfo(call->stream, &capture, NULL, graph, NULL, NULL);
#endif
}

cudaError_t gcp_call_fork(struct call *call, bool *forked)
{
    struct gpucopy *copier = call->copier;
    struct side_stream *side = is_upload(call) ? &copier->upload_side : &copier->download_side;
    TRY(gcp_side_fork(side, call->stream, copier->stream_context, forked));
    if (*forked) {
        call->forked = side;
        call->follows_kernel = false;
    }
    return cudaSuccess;
}

cudaError_t gcp_call_join(struct call *call)
{
    const struct side_stream *side = call->forked;
    if (!side)
        return cudaSuccess;
    call->forked = NULL;
    call->follows_kernel = false;
    return gcp_side_join(side, call->stream);
}

void gcp_call_launch_on(struct call *call, cudaStream_t stream)
{
    call->kernel_stream = stream;
    call->follows_kernel = false;
}

cudaError_t gcp_call_take_table(struct call *call, size_t wanted, struct table **table)
{
    struct tables *tables = &call->copier->tables;
    const uint64_t seals = tables->seals;
    const cudaError_t status = gcp_tables_take(tables, call->kernel_stream, wanted, table);
    call->follows_kernel &= tables->seals == seals;
    return status;
}

cudaError_t gcp_call_seal_tables(struct call *call)
{
    call->follows_kernel = false;
    return gcp_tables_seal(&call->copier->tables, call->kernel_stream);
}

cudaError_t gcp_call_launch(struct call *call, enum launch_place place, struct launch *launch)
{
    struct gpucopy *copier = call->copier;
    const struct kernel_plan *plan = &call->plan.kernel;

    /* Two gentle kernels at once would be twice the load. */
    const bool gentle = plan->load.in_flight_bytes > 0;
    bool may_overlap =
        (call->follows_kernel || place == MORE_FOLLOW) && !gentle &&
        (!call->facts.capturing || copier->cuda_version >= OVERLAP_IN_GRAPHS_VERSION);
    if (may_overlap && copier->can_overlap == UNASKED) {
        TRY(gcp_kernels_can_overlap(&may_overlap));
        copier->can_overlap = may_overlap ? YES : NO;
    }
    may_overlap &= copier->can_overlap == YES;
    call->lets_next_start = may_overlap && place == MORE_FOLLOW;
    const bool fences = call->may_write_host && plan->writes_destination;
    *launch = (struct launch){.stream = call->kernel_stream,
                              .crosses_link = plan->crosses_link,
                              .load = plan->load,
                              .blocks = plan->blocks,
                              .overlaps = may_overlap && call->follows_kernel,
                              .next = call->lets_next_start ? NEXT_AT_ONCE
                                      : fences              ? NEXT_AFTER_FENCE
                                                            : NEXT_AT_END};

    call->follows_kernel = true;
    copier->transfers++;
    if (copier->method != GPUCOPY_STAGED)
        copier->method = GPUCOPY_KERNEL;
    return cudaSuccess;
}

void gcp_call_copied(struct call *call, size_t copies)
{
    call->follows_kernel = false;
    call->copier->transfers += copies;
    if (call->copier->method == GPUCOPY_AUTO)
        call->copier->method = GPUCOPY_ENGINE;
}
