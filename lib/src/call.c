#include "call.h"

/* Graphs have had edges that let kernels overlap since this version. */
enum { OVERLAP_IN_GRAPHS_VERSION = 12030 };

static size_t gentle_blocks(const struct call *call)
{
    return call->options->gentle_blocks * (is_upload(call) ? WAITING_FACTOR : 1);
}

static cudaError_t check_method(struct call *call)
{
    if (call->options->method == GPUCOPY_KERNEL && !is_direct_route(call))
        return gcp_refuse(
            call->copier, cudaErrorNotSupported,
            "the kernel copies only between device memory and pinned or device memory");
    if (call->options->method == GPUCOPY_STAGED && is_within_device(call))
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
    call->capturing = capture == cudaStreamCaptureStatusActive;
    if (call->capturing && !goes_direct(call))
        return gcp_refuse(call->copier, cudaErrorStreamCaptureUnsupported,
                          "the host takes part in this copy, so it cannot be captured");
    return cudaSuccess;
}

cudaError_t gcp_call_begin(struct call *call, struct gpucopy *copier, struct gpucopy_route route,
                           cudaStream_t stream)
{
    *call = (struct call){copier, &copier->options, route, stream};
    copier->method = GPUCOPY_AUTO;
    copier->transfers = 0;
    copier->explanation[0] = '\0';
    ranges_clear(&copier->known[TO]);
    ranges_clear(&copier->known[FROM]);

    TRY(gcp_enter(copier, &call->visit));
    if ((unsigned)route.to > GPUCOPY_DEVICE || (unsigned)route.from > GPUCOPY_DEVICE)
        return MISTAKE(call, "the route names no kind of memory");
    TRY(check_capture(call));
    return check_method(call);
}

cudaError_t gcp_call_end(struct call *call, cudaError_t status)
{
    if (call->lets_next_start) /* the kernel that was to follow did not come */
        status = first_error(status, gcp_launch_wait((struct launch){.stream = call->stream}));
    status = first_error(status, gcp_tables_seal(call));
    status = first_error(status, gcp_side_join(call));
    status = first_error(status, gcp_leave(&call->visit));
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

cudaError_t gcp_call_launch(struct call *call, enum sequel sequel, struct launch *launch)
{
    struct gpucopy *copier = call->copier;

    const bool gentle = is_gentle(call);
    bool may_overlap = (call->follows_kernel || sequel == MORE_FOLLOW) && !gentle &&
                       (!call->capturing || copier->cuda_version >= OVERLAP_IN_GRAPHS_VERSION);
    if (may_overlap && copier->can_overlap == UNASKED) {
        TRY(gcp_kernels_can_overlap(&may_overlap));
        copier->can_overlap = may_overlap ? YES : NO;
    }
    may_overlap &= copier->can_overlap == YES;
    call->lets_next_start = may_overlap && sequel == MORE_FOLLOW;
    *launch = (struct launch){.stream = call->stream,
                              .crosses_link = !is_within_device(call),
                              .gentle_blocks = gentle ? gentle_blocks(call) : 0,
                              .overlaps = may_overlap && call->follows_kernel,
                              .next = call->lets_next_start  ? NEXT_AT_ONCE
                                      : call->may_write_host ? NEXT_AFTER_FENCE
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
