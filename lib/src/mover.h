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
struct move_writer {
    struct move *next, *end; /* at `end`, gcp_mover_make_room is due */
    size_t part_bytes;       /* the longest move: a power of two */
    size_t bytes;            /* in the moves not yet launched */
    bool streams;
};

struct mover {
    struct call *call;
    struct move_writer writer;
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
 * the writer where it was, unless all are of 1 to part_bytes bytes. Pieces that are `unchecked`
 * must also lie within those bounds: a loop of its own for that would leave the link waiting. */
bool gcp_write_moves(struct move_writer *writer, const struct gpucopy_piece *pieces, size_t count,
                     const struct bounds *unchecked);

static inline size_t writer_room(const struct move_writer *writer)
{
    return (size_t)(writer->end - writer->next);
}

/* For up to part_bytes, when there is room. */
static inline void write_move(struct move_writer *writer, uint64_t to, uint64_t from, size_t bytes)
{
    const struct move move = move_make(to, from, bytes);
    cpu_store(writer->next++, (word_pair){move.to, move.from}, writer->streams);
    writer->bytes += bytes;
}

/* gcp_mover_add, with the common case in line. */
static inline cudaError_t mover_add(struct mover *mover, uint64_t to, uint64_t from, size_t bytes)
{
    if (bytes - 1 >= mover->writer.part_bytes || !writer_room(&mover->writer))
        return gcp_mover_add(mover, to, from, bytes);
    write_move(&mover->writer, to, from, bytes);
    return cudaSuccess;
}
