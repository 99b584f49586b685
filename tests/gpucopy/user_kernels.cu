#include "tests/gpucopy/user_kernels.h"

#include "grid.cuh"

static __global__ void spin([[maybe_unused]] long long cycles)
{
#ifdef __CUDA_ARCH__
    for (const long long start = clock64(); clock64() - start < cycles;)
        continue;
#endif
}

cudaError_t keep_busy(size_t microseconds, cudaStream_t stream)
{
    return queue_kernel(spin, 1, 1, launch{stream}, static_cast<long long>(microseconds) * 2000);
}

static __global__ void copy_backwards(char *to, const volatile char *from, size_t bytes)
{
    const size_t step = size_t{gridDim.x} * blockDim.x;
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < bytes; i += step)
        to[bytes - 1 - i] = from[bytes - 1 - i];
    end_kernel(NEXT_AFTER_HOST_FENCE);
}

cudaError_t copy_early(char *to, const char *from, size_t bytes, cudaStream_t stream)
{
    launch how = {stream};
    const cudaError_t status = gcp_kernels_can_overlap(&how.overlaps);
    return status ? status
                  : queue_kernel(copy_backwards, size_min(size_divide_up(bytes, 4096), 256),
                                 block_threads, how, to, from, bytes);
}
