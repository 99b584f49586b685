/* A copy whose host side is one block. The copy engine takes it over the link in a few slices, to
 * or from a buffer on the device, and a kernel scatters or gathers each slice at the speed of the
 * device's memory. So the link runs at its best, and the multiprocessors are hardly needed. */
#pragma once

#include "sequence.h"

/* The shape may have come from a sample. If the block turns out to end early, the call gets a new
 * plan, with all that it needs, for the items from `rest` on. Otherwise that is their count. */
cudaError_t gcp_two_hops_copy(struct sequence *sequence, size_t *rest);

/* `bytes` if so many from the host's `start` lie in one pinned allocation, and else 0. */
cudaError_t gcp_host_block_bytes(struct call *call, const void *start, size_t bytes, size_t *block);
