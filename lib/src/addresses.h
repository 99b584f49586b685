/* What CUDA knows about an address: its kind of memory, and the allocation around it. */
#pragma once

#include "base.h"
#include "kernels.h"

#include <cuda.h>

struct call;

struct allocation {
    uintptr_t start, end;
    enum gpucopy_memory memory;
    int device;     /* -1 unless it is one device's own */
    bool reachable; /* by a kernel, at this address */
};

/* The runtime cannot tell where an allocation ends. The driver's call is reached through the
 * runtime, so that a program still starts where there is no driver. */
typedef __typeof__(cuPointerGetAttributes) pointer_query;
cudaError_t gcp_find_pointer_query(pointer_query **query);

/* Leaves `found` as it is if it already holds the address. Pageable memory has no known extent. */
cudaError_t gcp_locate(const struct call *call, const void *address, enum gpucopy_memory expected,
                       struct allocation *found);

/* What an explanation calls a range: "piece 7: `from`". */
struct label {
    const char *item; /* null if the call has only one */
    size_t number;
    const char *member;
};

/* Checks that the range is sound, and that it starts and ends in memory of the `expected` kind.
 * `latest` spares a query when ranges share an allocation. */
cudaError_t gcp_check_range(struct call *call, struct allocation *latest,
                            enum gpucopy_memory expected, const void *start, size_t bytes,
                            struct label label);

/* Checks both sides against the route. The pointers of an empty piece are ignored. */
cudaError_t gcp_check_piece(struct call *call, const struct gpucopy_piece *piece, size_t number);

/* Not null, and within the addresses that exist. */
static inline bool is_sound_range(const void *start, size_t bytes)
{
    const uint64_t address = (uintptr_t)start;
    return ((address - 1) | bytes | (address + bytes)) >> MOVE_ADDRESS_BITS == 0;
}

/* Whether a piece in the middle of a list can go without gcp_check_piece. A query is nothing beside
 * a large piece's copy, and catches a wild size. */
static inline bool needs_no_check(const struct gpucopy_piece *piece)
{
    const uint64_t to = (uintptr_t)piece->to, from = (uintptr_t)piece->from;
    return ((to - 1) | (from - 1)) >> (MOVE_ADDRESS_BITS - 1) == 0 && piece->bytes < MIB;
}
