/* Small kernels that prepare the GPU for a measurement. */
#pragma once

#include "kernels/api.h"

/* Keeps the stream busy for this long, and then ends whatever happens. */
LAUNCHER launch_spin(uint64_t ns, cudaStream_t stream);

/* Reads zeroed memory, which pushes all else out of L2 and leaves no dirty line to write back. */
LAUNCHER launch_read(void *zeros, size_t bytes, cudaStream_t stream);

/* sum[i] += addend[i] */
LAUNCHER launch_accumulate(uint32_t *sum, const uint32_t *addend, size_t count,
                           cudaStream_t stream);
