/* Kernels that stand for the caller's own work, on the emulated device and on a GPU. */
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps a GPU's stream busy for about so long. The emulated device holds all work back anyway. */
cudaError_t keep_busy(size_t microseconds, cudaStream_t stream);

/* A copy by a kernel that may overlap the one before it, and does not wait for that until it has
 * read, as inference kernels read their weights. It starts from the last byte. */
cudaError_t copy_early(char *to, const char *from, size_t bytes, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
