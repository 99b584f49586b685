/* The geometry of one box, and the feeding of the box kernel. */
#pragma once

#include "call.h"

/* A box that is not empty, with its pitches filled in and in as few dimensions as it can have. */
struct box {
    char *starts[2]; /* of each side, as the two below */
    size_t pitches[2], slice_pitches[2];
    size_t width, height, depth;
};

static inline bool box_is_empty(const struct gpucopy_box *box)
{
    return !box->width || !box->height || !box->depth;
}

static inline size_t box_bytes(const struct box *box)
{
    return box->width * box->height * box->depth;
}

static inline char *box_row(const struct box *box, enum side side, size_t y, size_t z)
{
    return box->starts[side] + z * box->slice_pitches[side] + y * box->pitches[side];
}

/* Checks its arithmetic, and its memory. */
cudaError_t gcp_box_check(struct call *call, const struct gpucopy_box *given, size_t number);

/* The box has been checked. */
struct box gcp_box_simplify(const struct gpucopy_box *given);

bool gcp_box_is_packed(const struct box *box, enum side side);

/* The widest unit that the kernel could copy it in. */
size_t gcp_box_unit(const struct box *box);

struct spans {
    struct call *call;
    size_t count;
    struct span list[MOST_SPANS];
};

/* Adds `bytes` of the box from `offset` on, in the order of its rows. Unless `packed` is null, the
 * host's side of them lies end to end there. */
cudaError_t gcp_spans_add(struct spans *spans, const struct box *box, size_t offset, size_t bytes,
                          const char *packed);
cudaError_t gcp_spans_flush(struct spans *spans, enum launch_place place);
