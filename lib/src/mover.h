/* Feeds the gather/scatter kernel.
 *
 * A short list travels as the launch's arguments, and so does every list in a capture, where the
 * graph then owns it. A longer one goes through tables, and its first part is launched while the
 * host writes the rest. */
#pragma once

#include "call.h"

/* Where the next move goes. Hot loops keep a copy, since to the compiler any write of a move might
 * change the mover. */
struct pen {
    struct move *next, *end; /* at `end`, gcp_mover_make_room is due */
    size_t bytes;            /* in the moves not yet launched */
};

struct mover {
    struct call *call;
    struct pen pen;
    struct move *first;  /* not yet launched */
    struct table *table; /* null while moves go to `held` */
    struct lookup lookup;
    size_t expected, launched, launched_bytes;
    struct move held[MOVES_AS_ARGUMENTS];
};

/* `expected` is a guess at the number of moves. */
void gcp_mover_start(struct mover *mover, struct call *call, size_t expected);

cudaError_t gcp_mover_make_room(struct mover *mover);

/* Adds a copy of any size. */
cudaError_t gcp_mover_add(struct mover *mover, uint64_t to, uint64_t from, size_t bytes);

/* Launches whatever has been added and not yet launched. */
cudaError_t gcp_mover_flush(struct mover *mover);

/* For up to MOVE_MAX_BYTES, when there is room. */
static inline void pen_write(struct pen *pen, uint64_t to, uint64_t from, size_t bytes)
{
    *pen->next++ = move_make(to, from, bytes);
    pen->bytes += bytes;
}
