/* The address ranges that one side of a call has found to be sound, so that CUDA is asked about
 * each only once. They last for that call alone, since memory may be freed between two. */
#pragma once

#include "cpu.h"

enum { MOST_RANGES = 1024 };

struct range {
    uintptr_t start, end;
    uintptr_t allocation; /* its start, or 0: ranges that touch are joined only if it is the same */
};

struct ranges {
    struct range recent; /* that the latest piece lay in */
    size_t count;
    struct range sorted[MOST_RANGES];
};

/* A range for each side of a piece, to test many pieces against without a branch. */
struct bounds {
    word_pair starts, ends;
};

static inline struct bounds recent_bounds(const struct ranges sides[2])
{
    return (struct bounds){{sides[0].recent.start, sides[1].recent.start},
                           {sides[0].recent.end, sides[1].recent.end}};
}

/* A distance from either end that is negative sets the top bits. A huge `bytes` could wrap around,
 * so the caller tests that apart. */
static inline word_pair bounds_distances(struct bounds bounds, word_pair addresses, size_t bytes)
{
    return (addresses - bounds.starts) | (bounds.ends - addresses - bytes);
}

/* For the distances of all the pieces, or-ed together. */
static inline bool bounds_were_kept(word_pair distances)
{
    return (distances[0] | distances[1]) >> MOVE_ADDRESS_BITS == 0;
}
