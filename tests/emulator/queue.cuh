/* Stands in front of lib/kernels/queue.cuh. */
#pragma once

#include "kernels.h"
#include "tests/emulator/builtins.cuh"
#include "tests/emulator/emulator.h"

template <typename Kernel, typename... Arguments>
cudaError_t queue_kernel(Kernel kernel, size_t blocks, unsigned threads, const launch &how,
                         const Arguments &...arguments)
{
    return emulator::start(
        {(unsigned)blocks, threads, true, how.overlaps, how.next == NEXT_AT_ONCE}, kernel,
        how.stream, arguments...);
}

template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Kernel *)
{
    attributes->ptxVersion = emulator_settings()->overlapping_launches ? 90 : 80;
    return cudaSuccess;
}

inline unsigned clock_ns()
{
    return emulator::tick_ns();
}

inline void let_next_kernel_start()
{
    emulator::let_next_start();
}

inline void await_previous_kernel()
{
}
