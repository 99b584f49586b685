/* Joining and cutting lists of copies. Pure functions. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* All that a strategy is told of a piece. */
struct piece {
    char *to;
    const char *from;
    size_t bytes;
};

/* Rows of `width` bytes, in slices. `to` and `from` are the first byte of each side. */
struct box {
    char *to;
    const char *from;
    size_t width, height, depth;
    size_t to_pitch, to_slice_pitch;
    size_t from_pitch, from_slice_pitch;
};

/* Takes the pieces from `*next` on that follow each other on both sides, and returns them as one.
 * If they are `separate` allocations on either side, it joins none. It is empty only if all that
 * were left are. */
struct piece pieces_merge(const struct piece *pieces, size_t count, size_t *next, bool separate);

/* Whether the pieces are equal rows at a fixed distance. */
bool pieces_form_rows(const struct piece *pieces, size_t count, size_t *to_pitch,
                      size_t *from_pitch);

/* Whether their destinations, or else their sources, lie end to end. */
bool pieces_are_packed(const struct piece *pieces, size_t count, bool destinations);

/* Sets each piece's offset: the bytes in all earlier ones. */
void pieces_sum_up(const struct piece *pieces, size_t count, size_t *offsets);

/* The last piece that starts at or before the offset. */
size_t pieces_find(const size_t *offsets, size_t count, size_t offset);
