/* Stands in front of kernels/overlap.cuh. Overlap is never promised, and here none occurs. */
#pragma once

#include <launch.cuh>

template <typename Kernel, typename... Arguments>
cudaError_t launch_overlapping(Kernel kernel, dim3 grid, dim3 block, cudaStream_t stream,
                               Arguments... arguments)
{
    return launch_together(kernel, grid, block, stream, arguments...);
}

inline void let_next_kernel_start()
{
}

inline void await_previous_kernel()
{
}
