/* Checks that a call's memory is of the route's kind, and that no copy leaves its allocation. */
#pragma once

#include "addresses.h"

/* What an explanation calls a range: "piece 7: `from`". */
struct label {
    const char *item; /* null if the call has only one */
    size_t number;
    const char *member;
};

/* The bytes of one copy. */
cudaError_t gcp_check_range(struct call *call, enum side side, const void *start, size_t bytes,
                            struct label label);

/* A pool of rows. Unlike one copy, it may be registered in several parts. */
cudaError_t gcp_check_pool(struct call *call, enum side side, const void *start, size_t bytes,
                           struct label label);

/* A list of indices, in device memory or in any host memory. */
cudaError_t gcp_check_list(struct call *call, bool on_device, const void *start, size_t bytes,
                           struct label label);

/* Pieces `first` to `end` of a list, unless the whole call has been checked. The pointers of an
 * empty piece are ignored. */
cudaError_t gcp_check_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t first,
                             size_t end);
