/* What the kernels use to size their grids, reach memory and follow each other. */
#pragma once

#include <queue.cuh>

constexpr unsigned block_threads = 256, gentle_threads = 1024, warp_threads = 32;
constexpr int loads_in_flight = 4;
constexpr size_t most_blocks = 1 << 20;

/* What a gentle block has in flight when all of its loads are whole vectors. */
constexpr size_t gentle_block_bytes = gentle_threads * sizeof(uint4) * loads_in_flight;

static __host__ __device__ inline size_t parts(size_t whole, size_t part)
{
    return (whole + part - 1) / part;
}

static __host__ __device__ inline size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

template <typename Value>
static __device__ Value *pointer_to(uint64_t address)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernels are given addresses as numbers
    return reinterpret_cast<Value *>(address);
}

/* A negative index comes out larger than any pool. */
static __device__ inline uint64_t index_at(const pool &side, uint64_t i)
{
    if (!side.indices)
        return i;
    return static_cast<uint64_t>(side.wide ? static_cast<const int64_t *>(side.indices)[i]
                                           : static_cast<const int32_t *>(side.indices)[i]);
}

static __device__ inline void begin_kernel(next_start next)
{
    if (next == NEXT_AT_ONCE)
        let_next_kernel_start();
}

/* For all of a block's threads. */
static __device__ inline void end_kernel(next_start next)
{
    if (next == NEXT_AFTER_FENCE) {
        __syncthreads();
        if (threadIdx.x == 0)
            __threadfence_system();
    }
    await_previous_kernel();
}
