#include "call.h"

static cudaError_t open_side(struct side_stream *side)
{
    cudaStream_t stream = side->stream;
    cudaEvent_t event = side->event;
    if (!stream)
        TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    side->stream = stream;
    if (!event)
        TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    side->event = event;
    return cudaSuccess;
}

cudaError_t gcp_side_fork(struct call *call)
{
    struct side_stream *side =
        is_upload(call) ? &call->copier->upload_side : &call->copier->download_side;
    unsigned long long id;
    TRY(open_side(side));
    TRY(cudaStreamGetId(call->stream, &id));
    const cudaError_t status = id == side->partner ? cudaSuccess : cudaStreamQuery(side->stream);
    if (status)
        return status == cudaErrorNotReady ? cudaSuccess : status;

    side->partner = id;
    call->follows_kernel = false;
    TRY(cudaEventRecord(side->event, call->stream));
    TRY(cudaStreamWaitEvent(side->stream, side->event, 0));
    call->forked = side;
    return cudaSuccess;
}

cudaError_t gcp_side_join(struct call *call)
{
    const struct side_stream *side = call->forked;
    if (!side)
        return cudaSuccess;
    call->forked = NULL;
    cudaError_t status = cudaEventRecord(side->event, side->stream);
    if (!status)
        status = cudaStreamWaitEvent(call->stream, side->event, 0);
    if (status)
        cudaStreamSynchronize(side->stream);
    return status;
}

cudaError_t gcp_side_free(struct side_stream *side)
{
    const cudaError_t status = side->event ? cudaEventDestroy(side->event) : cudaSuccess;
    return side->stream ? first_error(status, cudaStreamDestroy(side->stream)) : status;
}
