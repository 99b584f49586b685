/* Stands in front of lib/kernels/queue.cuh. Overlap is never promised, and here none occurs. */
#pragma once

#include "kernels.h"
#include "tests/emulator/builtins.cuh"
#include "tests/emulator/emulator.h"

template <typename Kernel, typename... Arguments>
cudaError_t queue_kernel(Kernel kernel, size_t blocks, unsigned threads, const launch &how,
                         const Arguments &...arguments)
{
    return emulator::start({(unsigned)blocks, threads, true, how.overlaps}, kernel, how.stream,
                           arguments...);
}

template <typename Kernel>
cudaError_t kernel_can_overlap(Kernel, bool *can)
{
    *can = emulator_settings()->overlapping_launches;
    return cudaSuccess;
}

inline void let_next_kernel_start()
{
}

inline void await_previous_kernel()
{
}
