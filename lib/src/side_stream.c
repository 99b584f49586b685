#include "call.h"

/* The side stream is idle, if there is one. */
static cudaError_t open_side(struct side_stream *side, int priority)
{
    cudaStream_t stream = side->stream;
    cudaEvent_t event = side->event;
    if (stream && priority != side->priority) {
        side->stream = NULL;
        TRY(cudaStreamDestroy(stream));
    }
    if (!side->stream)
        TRY(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    side->stream = stream;
    side->priority = priority;
    if (!event)
        TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    side->event = event;
    return cudaSuccess;
}

/* Makes the call's stream its partner, if it can. */
static cudaError_t change_partner(struct side_stream *side, const struct call *call,
                                  unsigned long long id)
{
    const cudaError_t status = side->stream ? cudaStreamQuery(side->stream) : cudaSuccess;
    if (status)
        return status == cudaErrorNotReady ? cudaSuccess : status;
    side->has_partner = false;

    int priority;
    CUcontext wanted, own;
    TRY(cudaStreamGetPriority(call->stream, &priority));
    TRY(open_side(side, priority));
    TRY((cudaError_t)call->copier->stream_context(call->stream, &wanted));
    TRY((cudaError_t)call->copier->stream_context(side->stream, &own));
    side->partner = id;
    side->has_partner = own == wanted;
    return cudaSuccess;
}

static bool serves(const struct side_stream *side, unsigned long long id)
{
    return side->has_partner && side->partner == id;
}

cudaError_t gcp_side_fork(struct call *call)
{
    struct side_stream *side =
        is_upload(call) ? &call->copier->upload_side : &call->copier->download_side;
    unsigned long long id;
    TRY(cudaStreamGetId(call->stream, &id));
    if (!serves(side, id))
        TRY(change_partner(side, call, id));
    if (!serves(side, id))
        return cudaSuccess;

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
