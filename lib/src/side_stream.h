/* A stream of the handle's own, for the part of a call that runs beside the caller's stream.
 * Each direction has one, since a program often fetches on one stream and offloads on another. */
#pragma once

#include "base.h"

#include <cuda.h>

typedef CUresult stream_context_query(CUstream stream, CUcontext *context);

struct side_stream {
    cudaStream_t stream;
    cudaEvent_t event;
    int priority; /* its caller's */
    bool has_caller;
    unsigned long long caller; /* the id of the stream that it last served */
};

/* Makes it follow the work that is on `stream` now. Clears `forked` instead while it still serves
 * another stream, for which this one must not wait, or if `stream` is of another context: a green
 * one has only some of the multiprocessors. */
cudaError_t gcp_side_fork(struct side_stream *side, cudaStream_t stream,
                          stream_context_query *context_of, bool *forked);

/* Makes `stream` wait for it. */
cudaError_t gcp_side_join(const struct side_stream *side, cudaStream_t stream);

cudaError_t gcp_side_free(struct side_stream *side);
