/* The bytes that one side of a box covers, and whether two such sides share any. */
#pragma once

#include "memory.h"

/* One side of a box that is not empty. */
struct region {
    uintptr_t start;
    size_t width, height, depth, pitch, slice_pitch;
};

static inline struct region box_side(const struct gpucopy_box *box, bool written)
{
    return (struct region){(uintptr_t)(written ? box->to : box->from),
                           box->width,
                           box->height,
                           box->depth,
                           written ? box->to_pitch : box->from_pitch,
                           written ? box->to_slice_pitch : box->from_slice_pitch};
}

/* From its first byte to its last. */
static inline struct memory_range region_bounds(struct region region)
{
    return (struct memory_range){region.start, (region.depth - 1) * region.slice_pitch +
                                                   (region.height - 1) * region.pitch +
                                                   region.width};
}

/* Whether the two may have a byte in common. It is exact but for strides that take too long to work
 * through. */
bool regions_overlap(struct region a, struct region b);

/* A region repeats a run of `bytes` at multiples of `period`. */
struct repetition {
    size_t period, bytes;
};

/* Takes a slice for the run if `by_slices`, and else a row. The period also divides `period`. */
struct repetition region_repetition(struct region region, bool by_slices, size_t period);
