/* Feeds the gather/scatter kernel.
 *
 * A short list travels as the launch's arguments, and so does every list in a capture, where the
 * graph then owns it. A longer one goes through tables, and its first part is launched while the
 * host writes the rest. */
#pragma once

#include "call.h"
#include "cpu.h"

/* Where the next move goes. Those for a table are streamed past the cache: taking back a line that
 * the GPU has read costs more than all else that the host does for its moves. */
struct pen {
    struct move *next, *end; /* at `end`, gcp_mover_make_room is due */
    size_t bytes;            /* in the moves not yet launched */
    bool streams;
};

struct mover {
    struct call *call;
    struct pen pen;
    struct move *first;  /* not yet launched */
    struct table *table; /* null while moves go to `held` */
    struct lookup lookup;
    size_t expected, launched, launched_bytes;
    struct move held[MOVES_AS_ARGUMENTS];

    /* Large copies are few, and the kernel cuts them up itself. */
    size_t large_count, large_bytes, large_parts;
    struct move large[MOVES_AS_ARGUMENTS];
};

/* `expected` is a guess at the number of moves. */
void gcp_mover_start(struct mover *mover, struct call *call, size_t expected);

/* For a move that is about to be added. */
cudaError_t gcp_mover_make_room(struct mover *mover);

/* Adds a copy of any size. */
cudaError_t gcp_mover_add(struct mover *mover, uint64_t to, uint64_t from, size_t bytes);

/* Launches whatever has been added and not yet launched. */
cudaError_t gcp_mover_flush(struct mover *mover);

/* Writes a move for each piece, which must fit before `end`, without a branch. Returns false, with
 * the pen where it was, unless all are of 1 to PART_BYTES bytes. Pieces that are `unchecked` must
 * also lie within those bounds: a loop of its own for that would leave the link waiting. */
bool gcp_pen_write_all(struct pen *pen, const struct gpucopy_piece *pieces, size_t count,
                       const struct bounds *unchecked);

static inline size_t pen_room(const struct pen *pen)
{
    return (size_t)(pen->end - pen->next);
}

/* For up to PART_BYTES, when there is room. */
static inline void pen_write(struct pen *pen, uint64_t to, uint64_t from, size_t bytes)
{
    const struct move move = move_make(to, from, bytes);
    cpu_store(pen->next++, (word_pair){move.to, move.from}, pen->streams);
    pen->bytes += bytes;
}
