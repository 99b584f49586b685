/* What the kernels use to size their grids and follow each other. */
#pragma once

#include <queue.cuh>

constexpr unsigned block_threads = 256, gentle_threads = 1024, warp_threads = 32;
constexpr int loads_in_flight = 4;
constexpr size_t most_blocks = 1 << 20;

/* What a gentle block has in flight when all of its loads are whole vectors. */
constexpr size_t gentle_block_bytes = gentle_threads * sizeof(uint4) * loads_in_flight;

static __device__ inline void begin_kernel(next_start next)
{
    if (next == NEXT_AT_ONCE)
        let_next_kernel_start();
}

/* Every thread of a block must call this. */
static __device__ inline void end_kernel(next_start next)
{
    if (next == NEXT_AFTER_FENCE || next == NEXT_AFTER_HOST_FENCE) {
        __syncthreads();
        if (threadIdx.x == 0)
            next == NEXT_AFTER_FENCE ? __threadfence() : __threadfence_system();
    }
    await_previous_kernel();
}
