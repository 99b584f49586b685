/* Small kernels that probe the emulated device, some of them wrong on purpose. */
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* to[i] = from[i] + 1, by `count` threads. */
cudaError_t probe_increment(unsigned *to, const unsigned *from, unsigned count,
                            cudaStream_t stream);

/* Adds 1 to the number that the table's first pointer points at. */
cudaError_t probe_table(unsigned *const *table);

/* Loads 16 bytes plainly, and stores them with __stcs. */
cudaError_t probe_vector(void *to, const void *from);

cudaError_t probe_shape(dim3 grid, dim3 block);

enum probe_flaw { PROBE_SOUND, PROBE_NO_BARRIER, PROBE_PLAIN_LAUNCH, PROBE_DEADLOCK };

/* Each block sums 256 values, through shuffles and shared memory. */
cudaError_t probe_sum(unsigned *sums, const unsigned *values, unsigned blocks,
                      enum probe_flaw flaw);

/* Each of 32 lanes writes the number that a shuffle gives it, having offered its own. */
cudaError_t probe_shuffle(double *received, unsigned delta, int width);

#ifdef __cplusplus
}
#endif
