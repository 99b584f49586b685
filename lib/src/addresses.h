/* What CUDA knows about an address: its kind of memory, and the allocation around it. */
#pragma once

#include "call.h"

/* Asks the driver, which takes 0.1 to 0.2 us. */
cudaError_t gcp_query_address(const struct call *call, uintptr_t address,
                              enum gpucopy_memory expected, struct allocation *found);

/* The same for an address that has been checked, unless `found` already holds it. */
cudaError_t gcp_locate(const struct call *call, const void *address, enum gpucopy_memory expected,
                       struct allocation *found);
