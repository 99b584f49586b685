/* A stream of the handle's own, for the part of a call that runs beside the caller's stream.
 * Each direction has one, since a program often fetches on one stream and offloads on another. */
#pragma once

#include "base.h"

struct call;

struct side_stream {
    cudaStream_t stream;
    cudaEvent_t event;
    int priority; /* its partner's */
    bool has_partner;
    unsigned long long partner; /* the id of the stream that it last served */
};

/* Makes it follow the work that is on the call's stream now, and sets the call's `forked`. Does
 * neither while it still serves another stream, for which this call must not wait, or if the call's
 * stream is of another context: a green one has only some of the multiprocessors. */
cudaError_t gcp_side_fork(struct call *call);

/* Makes the call's stream wait for it, if the call has forked. */
cudaError_t gcp_side_join(struct call *call);

cudaError_t gcp_side_free(struct side_stream *side);
