/* Stands in front of kernels/launch.cuh. As after <<<>>>, the error is the thread's last. */
#pragma once

#include "tests/emulator/builtins.cuh"

template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
                   Arguments... arguments)
{
    emulator::start({grid, block, false}, kernel, stream, arguments...);
    return cudaGetLastError();
}

template <typename... Parameters, typename... Arguments>
cudaError_t launch_together(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                            cudaStream_t stream, Arguments... arguments)
{
    emulator::start({grid, block, true}, kernel, stream, arguments...);
    return cudaGetLastError();
}
