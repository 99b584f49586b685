/* One destination of gpucopy.copy, and its source. */
#pragma once

#include "array.h"

#include <gpucopy.h>

struct pair {
    struct gpucopy_box box;     /* without a width if there is nothing to copy */
    struct gpucopy_route route; /* host memory is pageable until it is found to be pinned */
    struct origin to, from;
    bool overwritten; /* by a later pair */
    bool at_once;     /* it is copied within the host, without a wait for the stream */
};

/* For each pair, in pairs_resolve_overlap. */
enum { OVERLAP_ROOM_BYTES = 96 };

/* The copies of a call have no order, so this makes sure that a loop over the pairs would not need
 * one. It marks a pair whose destination a later one covers, and raises for any other overlap
 * that could change the bytes. */
bool pairs_resolve_overlap(struct pair *pairs, size_t count, void *room, const struct reader *to,
                           const struct reader *from);
