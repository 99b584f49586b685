/* What both kernels use to size their grids and reach memory. */
#pragma once

#include <queue.cuh>

constexpr unsigned block_threads = 256, gentle_threads = 1024, warp_threads = 32;
constexpr int loads_in_flight = 4;
constexpr size_t most_blocks = 1 << 20;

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
