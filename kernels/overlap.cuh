/* Lets a kernel start while the one before it in the stream still runs, on compute capability 9.0
 * and up. Included as <overlap.cuh>, for the same reason as <launch.cuh>. */
#pragma once

#include <cuda_runtime.h>

/* As launch_together. Both kernels must be independent, and call the two functions below. */
template <typename... Parameters, typename... Arguments>
cudaError_t launch_overlapping(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                               cudaStream_t stream, Arguments... arguments)
{
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {grid, block, 0, stream, &attribute, 1};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

__device__ inline void let_next_kernel_start()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* One thread calls this before it ends, so that the kernels still finish in order. */
__device__ inline void await_previous_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
