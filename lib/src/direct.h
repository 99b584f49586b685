/* Copies that the GPU does by itself. In one pass, pieces that touch on both sides are joined into
 * runs; long runs go to the copy engine, and the rest to the kernel. */
#pragma once

#include "engine.h"
#include "mover.h"

struct direct {
    struct call *call;
    size_t engine_bytes; /* the shortest run for the engine */
    size_t added;
    size_t handover;          /* the piece from which on the engine takes shorter runs too */
    struct gpucopy_piece run; /* that the next piece may still join */
    struct mover mover;
    struct engine engine;
};

/* `expected` is a guess at the number of pieces. */
cudaError_t gcp_direct_start(struct direct *direct, struct call *call, size_t expected);

/* Pieces `first` to `end`. Checks each just before its turn, unless the whole call has been. */
cudaError_t gcp_direct_add(struct direct *direct, const struct gpucopy_piece *pieces, size_t first,
                           size_t end);
cudaError_t gcp_direct_finish(struct direct *direct);
