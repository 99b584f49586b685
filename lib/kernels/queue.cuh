/* How a kernel is started. Included as <queue.cuh>, so that a build for the host can put its own in
 * front of it.
 *
 * From compute capability 9.0 a kernel can start while the one before it in the stream still runs.
 * The two must be independent, and each calls begin_kernel and end_kernel, of grid.cuh. */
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

static __device__ inline unsigned clock_ns()
{
    unsigned now;
    asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
    return now;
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
