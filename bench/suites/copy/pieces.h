/* Joining and cutting lists of copies. Pure functions. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct piece {
    char *to;
    const char *from;
    size_t bytes;
    size_t offset;                 /* the bytes in all earlier pieces */
    uint32_t to_block, from_block; /* which allocation it lies in */
};

/* Takes the pieces from `*next` on that follow each other on both sides, and returns them as one.
 * Unless `blind`, it never joins two allocations. It is empty only if all that were left are. */
struct piece pieces_merge(const struct piece *pieces, size_t count, size_t *next, bool blind);

/* Whether the pieces are equal rows at a fixed distance, in one allocation on each side. */
bool pieces_form_rows(const struct piece *pieces, size_t count, size_t *to_pitch,
                      size_t *from_pitch);

/* A walk over bytes `at` to `end` of the pieces laid end to end. */
struct slice {
    const struct piece *piece;
    size_t at, end;
};

struct slice slice_start(const struct piece *pieces, size_t count, size_t offset, size_t bytes);

/* Gives the next part, which lies in one piece and is never empty. False at the end. */
static inline bool slice_next(struct slice *slice, struct piece *part)
{
    if (slice->at == slice->end)
        return false;
    while (slice->piece->offset + slice->piece->bytes <= slice->at)
        slice->piece++;

    const size_t skipped = slice->at - slice->piece->offset;
    *part = *slice->piece;
    part->to += skipped;
    part->from += skipped;
    part->offset += skipped;
    part->bytes = size_min(part->bytes - skipped, slice->end - slice->at);
    slice->at += part->bytes;
    return true;
}
