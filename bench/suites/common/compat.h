/* The calls on managed memory that differ between CUDA 12.0 and 13, each in one form. The
 * others are in lib/src/compat.h. */
#pragma once

#include <cuda_runtime_api.h>

/* `device` may be cudaCpuDeviceId. */
cudaError_t compat_prefetch(const void *memory, size_t bytes, int device, cudaStream_t stream);
cudaError_t compat_advise(const void *memory, size_t bytes, enum cudaMemoryAdvise advice,
                          int device);

/* A prefetch that moves none of the contents. cudaErrorNotSupported before CUDA 13. */
cudaError_t compat_discard_and_prefetch(void *memory, size_t bytes, int device,
                                        cudaStream_t stream);
