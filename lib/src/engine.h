/* The driver's own copies, in batches where it offers them. */
#pragma once

#include "call.h"

/* Driver 580 crashes on very long batches, and a call for this many already outweighs its cost. */
enum { MOST_IN_A_BATCH = 256 };

struct engine {
    struct call *call;
    size_t count;
    void *to[MOST_IN_A_BATCH];
    const void *from[MOST_IN_A_BATCH];
    size_t bytes[MOST_IN_A_BATCH];
};

bool gcp_engine_can_batch(const struct call *call);

/* Each side lies within one allocation. */
cudaError_t gcp_engine_add(struct engine *engine, struct gpucopy_piece piece);
cudaError_t gcp_engine_flush(struct engine *engine);

/* One copy, at once. */
cudaError_t gcp_engine_copy(struct call *call, struct gpucopy_piece piece);

/* Ends a call that gave the driver pageable memory. If some was in fact pinned, the driver has not
 * waited as the route promises. */
cudaError_t gcp_engine_keep_promise(struct call *call);
