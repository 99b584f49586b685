/* How a kernel is started. Included as <queue.cuh>, so that a build for the host can put its own in
 * front of it.
 *
 * From compute capability 9.0 a kernel can start while the one before it in the stream still runs.
 * The two must be independent, and each calls one of the two device functions below. */
#pragma once

#include "kernels.h"

#include <cuda_runtime.h>

/* Returns the launch's own error without touching a pending one, as <<<>>> could not. */
template <typename... Parameters, typename... Arguments>
static cudaError_t queue_kernel(void (*kernel)(Parameters...), size_t blocks, unsigned threads,
                                const launch &how, const Arguments &...arguments)
{
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {
        static_cast<unsigned>(blocks), threads, 0, how.stream, &overlap, how.overlaps ? 1U : 0U};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

/* The device's age does not tell: it may be running code that was compiled for an older one. */
template <typename Kernel>
static cudaError_t kernel_can_overlap(Kernel kernel, bool *can)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    *can = attributes.ptxVersion >= 90;
    return status;
}

static __device__ inline void let_next_kernel_start()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Called last, so that the kernels still end in order. */
static __device__ inline void await_previous_kernel()
{
#if __CUDA_ARCH__ >= 900
    if (blockIdx.x + 1 == gridDim.x && threadIdx.x == 0)
        asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
