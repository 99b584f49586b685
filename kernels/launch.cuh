/* How a kernel is started. Kernel sources include this as <launch.cuh>, so that a build for the
 * host can put its own in front of it. */
#pragma once

#include <cuda_runtime.h>

/* Queues the kernel and returns the launch's own error. */
template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
                   Arguments... arguments)
{
    kernel<<<grid, block, 0, stream>>>(arguments...);
    return cudaGetLastError();
}

/* The same for a kernel whose threads synchronize, at a barrier or in a shuffle. */
template <typename... Parameters, typename... Arguments>
cudaError_t launch_together(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                            cudaStream_t stream, Arguments... arguments)
{
    return launch(kernel, grid, block, stream, arguments...);
}

__device__ inline unsigned long long device_clock_ns()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
