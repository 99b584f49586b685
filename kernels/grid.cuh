/* Arithmetic for sizing grids and for a thread's place in one. */
#pragma once

#include <launch.cuh>

#include <cstddef>

constexpr unsigned block_threads = 256, warp_threads = 32;

__host__ __device__ inline size_t parts(size_t whole, size_t part)
{
    return (whole + part - 1) / part;
}

/* Blocks for a kernel that loops with grid_threads() as its step. */
inline unsigned looping_blocks(size_t threads)
{
    constexpr size_t most = 1 << 16;
    const size_t blocks = parts(threads, block_threads);
    return static_cast<unsigned>(blocks < 1 ? 1 : blocks < most ? blocks : most);
}

/* The least power of two from `least` up that covers `wanted` threads, or a whole block. */
inline unsigned team_for(size_t wanted, unsigned least)
{
    unsigned team = least;
    while (team < wanted && team < block_threads)
        team *= 2;
    return team;
}

__device__ inline size_t grid_thread()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline size_t grid_threads()
{
    return size_t{gridDim.x} * blockDim.x;
}
