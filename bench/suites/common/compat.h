/* The calls whose signatures differ between CUDA 12.0 and 13, each in one form. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* cudaErrorNotSupported before CUDA 12.8. */
cudaError_t compat_memcpy_batch(void **to, const void **from, size_t *bytes, size_t count,
                                bool beside_kernels, cudaStream_t stream);

/* `device` may be cudaCpuDeviceId. */
cudaError_t compat_prefetch(const void *memory, size_t bytes, int device, cudaStream_t stream);
cudaError_t compat_advise(const void *memory, size_t bytes, enum cudaMemoryAdvise advice,
                          int device);

/* A prefetch that moves none of the contents. cudaErrorNotSupported before CUDA 13. */
cudaError_t compat_discard_and_prefetch(void *memory, size_t bytes, int device,
                                        cudaStream_t stream);

/* A function of the driver, as CUDA 12.0 declares it. It may be null although the call succeeds. */
cudaError_t compat_driver_function(const char *name, void **function);
