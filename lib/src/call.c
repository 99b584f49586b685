#include "call.h"

#include <stdarg.h>
#include <stdio.h>

/* CUDA has had edges that let a graph's kernels overlap, and cudaMemcpyBatchAsync, since these. */
enum { OVERLAP_IN_GRAPHS_VERSION = 12030, BATCH_VERSION = 12080 };

cudaError_t gcp_refuse(struct gpucopy *copier, cudaError_t error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(copier->explanation, sizeof copier->explanation, format, arguments);
    va_end(arguments);
    return error;
}

cudaError_t gcp_call_enter(struct call *call)
{
    call->capture_mode = cudaStreamCaptureModeRelaxed;
    TRY(cudaThreadExchangeStreamCaptureMode(&call->capture_mode));
    call->relaxed = true;
    TRY(cudaGetDevice(&call->device));
    call->moved = call->device != call->copier->device;
    return call->moved ? cudaSetDevice(call->copier->device) : cudaSuccess;
}

cudaError_t gcp_call_leave(struct call *call)
{
    const cudaError_t status = call->moved ? cudaSetDevice(call->device) : cudaSuccess;
    if (!call->relaxed)
        return status;
    return first_error(status, cudaThreadExchangeStreamCaptureMode(&call->capture_mode));
}

static cudaError_t check_route(struct call *call)
{
    const struct gpucopy_route route = call->facts.route;
    const enum gpucopy_method method = call->facts.options->method;
    if ((unsigned)route.to > GPUCOPY_DEVICE || (unsigned)route.from > GPUCOPY_DEVICE)
        return MISTAKE(call, "the route has an unknown kind of memory");

    enum cudaStreamCaptureStatus capture;
    TRY(cudaStreamIsCapturing(call->stream, &capture));
    if (capture == cudaStreamCaptureStatusInvalidated)
        return cudaErrorStreamCaptureInvalidated;
    call->facts.capturing = capture == cudaStreamCaptureStatusActive;
    if (call->facts.capturing && (!route_is_direct(route) || method == GPUCOPY_STAGED))
        return gcp_refuse(call->copier, cudaErrorStreamCaptureUnsupported,
                          "this copy needs the CPU, so it cannot be captured in a graph");
    if (method == GPUCOPY_KERNEL && !route_is_direct(route))
        return UNSUPPORTED(call, "the kernel copies only between device memory and pinned or "
                                 "device memory");
    if (method == GPUCOPY_STAGED && route_is_within_device(route))
        return UNSUPPORTED(call, "a copy within the device cannot be staged");
    return cudaSuccess;
}

cudaError_t gcp_call_begin(struct call *call, struct gpucopy *copier, struct gpucopy_route route,
                           cudaStream_t stream)
{
    *call = (struct call){copier, stream};
    if (!copier)
        return cudaErrorInvalidValue;
    call->facts = (struct facts){&copier->options, route, .legacy_stream = is_legacy_stream(stream),
                                 .has_batches = copier->cuda_version >= BATCH_VERSION,
                                 .avoids_kernels = copier->avoids_kernels};
    copier->method = GPUCOPY_AUTO;
    copier->transfers = 0;
    copier->explanation[0] = '\0';
    for (enum side side = TO; side <= FROM; side++) {
        copier->known[side].recent = (struct range){0};
        copier->known[side].count = 0;
    }
    TRY(gcp_call_enter(call));
    return check_route(call);
}

cudaError_t gcp_call_end(struct call *call, cudaError_t status)
{
    if (!call->copier)
        return status;
    if (call->lets_next_start) /* the kernel that was to follow did not come */
        status = first_error(status, gcp_launch_spans(NULL, 0, (struct launch){call->stream}));
    status = first_error(status, gcp_tables_seal(&call->copier->tables, call->stream));
    status = first_error(status, gcp_call_join(call));
    status = first_error(status, gcp_call_leave(call));
    if (status && !call->copier->explanation[0])
        gcp_refuse(call->copier, status, "%s", cudaGetErrorString(status));
    return status;
}

cudaError_t gcp_call_join(struct call *call)
{
    if (!call->forked)
        return cudaSuccess;
    call->forked = call->follows_kernel = false;
    cudaEvent_t event = direction_of(call)->events[LATEST_WORK];
    cudaError_t status = order_streams(direction_of(call)->stream, call->stream, event);
    if (call->plan.path == PATH_TWO_HOPS &&
        (status || (status = cudaEventRecord(event, call->stream))))
        cudaStreamSynchronize(call->stream);
    return status;
}

cudaError_t gcp_call_launch(struct call *call, enum launch_place place, struct launch *launch)
{
    struct gpucopy *copier = call->copier;
    *launch = call->plan.kernel.launch;
    launch->stream = call->stream;

    /* Two gentle kernels at once would be twice the load. */
    bool may_overlap =
        (call->follows_kernel || place == MORE_FOLLOW) && !launch->load.in_flight_bytes &&
        (!call->facts.capturing || copier->cuda_version >= OVERLAP_IN_GRAPHS_VERSION);
    if (may_overlap && copier->can_overlap == UNASKED) {
        TRY(gcp_kernels_can_overlap(&may_overlap));
        copier->can_overlap = may_overlap ? YES : NO;
    }
    may_overlap &= copier->can_overlap == YES;
    call->lets_next_start = may_overlap && place == MORE_FOLLOW;
    launch->overlaps = may_overlap && call->follows_kernel;
    if (call->lets_next_start)
        launch->next = NEXT_AT_ONCE;
    else if (launch->next == NEXT_AFTER_FENCE && call->may_write_host)
        launch->next = NEXT_AFTER_HOST_FENCE;
    call->follows_kernel = true;
    copier->transfers++;
    if (copier->method != GPUCOPY_STAGED)
        copier->method = GPUCOPY_KERNEL;
    return cudaSuccess;
}

cudaError_t gcp_call_launch_moves(struct call *call, struct moves moves, enum launch_place place)
{
    moves.lookup = call->lookup;
    struct launch launch;
    TRY(gcp_call_launch(call, place, &launch));
    moves.reads_host = launch.crosses_pcie && is_upload(call);
    return gcp_launch_moves(&moves, launch);
}

void gcp_call_copied(struct call *call, size_t copies)
{
    call->follows_kernel = false;
    call->copier->transfers += copies;
    if (call->copier->method == GPUCOPY_AUTO)
        call->copier->method = GPUCOPY_ENGINE;
}
