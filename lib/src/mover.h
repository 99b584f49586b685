/* Feeds the gather/scatter kernel, and the box kernel.
 *
 * A short list travels as the launch's arguments, and so does every list in a capture, where the
 * graph then owns it. A longer one goes through tables, and its first part is launched while the
 * host writes the rest. Moves are streamed to a table past the cache: taking back a line that the
 * GPU has read costs more than all else that the host does for them. */
#pragma once

#include "call.h"

struct mover {
    struct call *call;
    struct move *first, *next; /* those between have yet to be launched */
    struct move *end;          /* of the room for them */
    struct table *table;       /* null while they go to `held` */
    size_t part_bytes;         /* the longest move: a power of two */
    size_t bytes, launched;    /* in those moves; and the moves before them */
    struct move held[MOVES_AS_ARGUMENTS];

    /* Large copies are few, and the kernel cuts them up itself. */
    struct moves large;
    struct move large_list[MOVES_AS_ARGUMENTS];

    size_t span_count;
    struct span spans[MOST_SPANS];
};

void gcp_mover_start(struct mover *mover, struct call *call);

/* Makes room for a move, and shortens `count` to as many as fit. */
cudaError_t gcp_mover_make_room(struct mover *mover, size_t *count);

/* Writes a move for each piece, which must fit, without a branch. Returns false, and adds none,
 * unless all are of 1 to part_bytes bytes. Pieces that have not been checked must also lie in each
 * side's recent range: a loop of its own for that would leave PCIe waiting. */
bool gcp_write_moves(struct mover *mover, const struct gpucopy_piece *pieces, size_t count,
                     bool checked);

/* Adds a copy of any size. */
cudaError_t gcp_mover_add(struct mover *mover, void *to, const void *from, size_t bytes);

/* The same, with the common case in line. */
static inline cudaError_t mover_add(struct mover *mover, void *to, const void *from, size_t bytes)
{
    if (bytes - 1 >= mover->part_bytes || mover->next == mover->end)
        return gcp_mover_add(mover, to, from, bytes);
    const struct move move = move_make(to, from, bytes);
    cpu_store(mover->next++, (word_pair){move.to, move.from}, mover->table);
    mover->bytes += bytes;
    return cudaSuccess;
}

cudaError_t gcp_mover_add_span(struct mover *mover, struct span span);

/* Launches whatever has been added and not yet launched. */
cudaError_t gcp_mover_flush(struct mover *mover);
