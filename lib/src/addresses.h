/* What CUDA knows about an address: its kind of memory, and the allocation around it. */
#pragma once

#include "base.h"

struct call;

struct allocation {
    uintptr_t start, end; /* for virtual memory, of the whole reservation; 0 if it is pageable */
    enum gpucopy_memory memory;
    int device; /* -1 unless it is one device's own */

    /* Of the mapping around the address. Small allocations share one; a large one may have many. */
    uintptr_t mapping_start, mapping_end;
    bool reachable; /* by a kernel, at this address */
    bool read_only;
};

/* Asks the driver, which takes 0.1 to 0.2 us. */
cudaError_t gcp_query_address(const struct call *call, uintptr_t address,
                              enum gpucopy_memory expected, struct allocation *found);

/* The same for an address that has been checked, unless `found` already holds it. */
cudaError_t gcp_locate(const struct call *call, const void *address, enum gpucopy_memory expected,
                       struct allocation *found);
