/* What CUDA knows about a call's addresses, and the checks that rest on that: the memory is of the
 * route's kind, and no copy leaves its allocation. */
#pragma once

#include "call.h"
#include "list.h"

/* ---- addresses.c ---- */

/* Asks the driver, which takes 0.1 to 0.2 us. */
cudaError_t gcp_query_address(const struct call *call, uintptr_t address,
                              enum gpucopy_memory expected, struct allocation *found);

/* The bytes from `start`, which has been checked or is null, to the end of its allocation. The
 * driver refuses a copy over two. */
cudaError_t gcp_room_at(struct call *call, enum side side, const void *start, size_t *room);

/* ---- check.c ---- */

/* One side of a copy, which an explanation calls "piece 7: `from`" by its `item` and `number`.
 * Without an item it is a pool of rows, which unlike a copy may be registered in several parts. */
cudaError_t gcp_check_range(struct call *call, enum side side, const void *start, size_t bytes,
                            const char *item, size_t number);

/* A list of indices, in device memory or in any host memory. */
cudaError_t gcp_check_list(struct call *call, bool on_device, const void *start, size_t bytes,
                           const char *name);

/* Pieces `first` to `end` of a list, unless the whole call has been checked; and a box, with its
 * arithmetic. The pointers of an empty one are ignored. */
cudaError_t gcp_check_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t first,
                             size_t end);
cudaError_t gcp_check_box(struct call *call, const struct gpucopy_box *given, size_t number);
