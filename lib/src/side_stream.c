#include "side_stream.h"

/* The side stream is idle, if there is one. */
static cudaError_t open_side(struct side_stream *side, int priority)
{
    cudaStream_t stream = side->stream;
    if (stream && priority != side->priority) {
        side->stream = NULL;
        TRY(cudaStreamDestroy(stream));
    }
    if (!side->stream)
        TRY(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    side->stream = stream;
    side->priority = priority;
    return ensure_event(&side->event);
}

/* Makes `stream` the one that it serves, if it can. */
static cudaError_t change_caller(struct side_stream *side, cudaStream_t stream,
                                 stream_context_query *context_of, unsigned long long id)
{
    const cudaError_t status = side->stream ? cudaStreamQuery(side->stream) : cudaSuccess;
    if (status)
        return status == cudaErrorNotReady ? cudaSuccess : status;
    side->has_caller = false;

    int priority;
    CUcontext wanted, own;
    TRY(cudaStreamGetPriority(stream, &priority));
    TRY(open_side(side, priority));
    TRY((cudaError_t)context_of(stream, &wanted));
    TRY((cudaError_t)context_of(side->stream, &own));
    side->caller = id;
    side->has_caller = own == wanted;
    return cudaSuccess;
}

static bool serves(const struct side_stream *side, unsigned long long id)
{
    return side->has_caller && side->caller == id;
}

cudaError_t gcp_side_fork(struct side_stream *side, cudaStream_t stream,
                          stream_context_query *context_of, bool *forked)
{
    unsigned long long id;
    TRY(cudaStreamGetId(stream, &id));
    if (!serves(side, id))
        TRY(change_caller(side, stream, context_of, id));
    *forked = serves(side, id);
    return *forked ? order_streams(stream, side->stream, side->event) : cudaSuccess;
}

cudaError_t gcp_side_join(const struct side_stream *side, cudaStream_t stream)
{
    const cudaError_t status = order_streams(side->stream, stream, side->event);
    if (status)
        cudaStreamSynchronize(side->stream);
    return status;
}

cudaError_t gcp_side_free(struct side_stream *side)
{
    const cudaError_t status = destroy_event(side->event);
    return side->stream ? first_error(status, cudaStreamDestroy(side->stream)) : status;
}
