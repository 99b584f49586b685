/* What a call copies: pieces, rows or boxes. Each item can be read as a piece. */
#pragma once

#include "base.h"

enum { SHORT_LIST = 256 }; /* of pieces: all are checked before any is copied */

struct list {
    size_t count;
    const struct gpucopy_piece *pieces;
    const struct gpucopy_box *boxes;
    size_t row_bytes; /* these are for a list that has neither */
    struct pool sides[2];
};

/* A row with an index out of range is empty. */
static inline struct gpucopy_piece row_at(const struct list *list, size_t i)
{
    const struct pool *to = &list->sides[TO], *from = &list->sides[FROM];
    const uint64_t to_row = index_at(to, i), from_row = index_at(from, i);
    if (to_row >= to->rows || from_row >= from->rows)
        return (struct gpucopy_piece){to->base, from->base, 0};
    return (struct gpucopy_piece){to->base + to_row * to->pitch,
                                  from->base + from_row * from->pitch, list->row_bytes};
}

/* A box gives its starts and its size. */
static inline struct gpucopy_piece piece_at(const struct list *list, size_t i)
{
    if (!list->boxes)
        return list->pieces ? list->pieces[i] : row_at(list, i);
    const struct gpucopy_box *box = &list->boxes[i];
    return (struct gpucopy_piece){box->to, box->from, box->width * box->height * box->depth};
}

/* ---- box.c: the geometry of one box ---- */

/* A box that is not empty, with its pitches filled in. */
struct box {
    struct strided sides[2];
    size_t width, height, depth;
};

struct box gcp_box_fill_in(const struct gpucopy_box *given);

/* The same in as few dimensions as it can have. The box has been checked. */
struct box gcp_box_simplify(const struct gpucopy_box *given);

static inline char *box_row(const struct box *box, enum side side, size_t y, size_t z)
{
    return box->sides[side].start + z * box->sides[side].slice_pitch + y * box->sides[side].pitch;
}

/* From a side's first byte to beyond its last, or SIZE_MAX if that overflows. */
size_t gcp_box_extent(const struct box *box, enum side side);

/* How many contiguous stretches a side is copied as. */
size_t gcp_box_runs(const struct box *box, enum side side);

/* For the box kernel: `bytes` from `offset` on, in the order of its rows. */
struct span gcp_box_span(const struct box *box, size_t offset, size_t bytes);

/* Copies such bytes between that side, which is on the host, and `packed`. */
void gcp_box_exchange(struct box box, enum side side, size_t offset, size_t bytes, char *packed,
                      bool streams);
