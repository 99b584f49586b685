/* The driver's own copies, in batches where it offers them. */
#pragma once

#include "call.h"

/* No copy starts before its whole batch has been prepared, so batches start short. They grow, since
 * the engine pauses for several microseconds after each. */
enum { FIRST_BATCH = 8, MOST_IN_A_BATCH = 256 };

struct engine {
    struct call *call;
    cudaStream_t stream; /* the call's, or the one beside it */
    size_t count, batch, short_bytes;
    void *to[MOST_IN_A_BATCH];
    const void *from[MOST_IN_A_BATCH];
    size_t bytes[MOST_IN_A_BATCH];

    struct gpucopy_piece *unsorted; /* null unless it sorts */
    size_t unsorted_count;
};

cudaError_t gcp_engine_start(struct engine *engine, struct call *call);

/* Each side lies within one allocation. */
cudaError_t gcp_engine_add(struct engine *engine, struct gpucopy_piece piece);
cudaError_t gcp_engine_flush(struct engine *engine);

/* Ends a call that gave the driver pageable memory. If some was in fact pinned, the driver has not
 * waited as the route promises. */
cudaError_t gcp_engine_keep_promise(struct call *call);
