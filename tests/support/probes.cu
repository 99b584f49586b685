#include "tests/support/probes.h"

#include <launch.cuh>

constexpr unsigned all_lanes = ~0U;

static __global__ void increment(unsigned *to, const unsigned *from)
{
    to[blockIdx.x] = from[blockIdx.x] + 1;
}

cudaError_t probe_increment(unsigned *to, const unsigned *from, unsigned count, cudaStream_t stream)
{
    return launch(increment, count, 1, stream, to, from);
}

static __global__ void follow(unsigned *const *table)
{
    *table[0] += 1;
}

cudaError_t probe_table(unsigned *const *table)
{
    return launch(follow, 1, 1, nullptr, table);
}

static __global__ void copy_vector(void *to, const void *from)
{
    __stcs(static_cast<uint4 *>(to), *static_cast<const uint4 *>(from));
}

cudaError_t probe_vector(void *to, const void *from)
{
    return launch(copy_vector, 1, 1, nullptr, to, from);
}

static __global__ void idle()
{
}

cudaError_t probe_shape(dim3 grid, dim3 block)
{
    return launch(idle, grid, block, nullptr);
}

static __global__ void __launch_bounds__(256)
    sum(unsigned *sums, const unsigned *__restrict__ values, probe_flaw flaw)
{
    __shared__ unsigned partial[8];
    unsigned own =
        __ldg(values + (size_t)blockIdx.x * 256 + (size_t)threadIdx.y * 32 + threadIdx.x);
    if (flaw == PROBE_DEADLOCK && threadIdx.x == 0)
        __syncthreads();
#pragma unroll
    for (unsigned delta = 16; delta; delta /= 2)
        own += __shfl_down_sync(all_lanes, own, delta);
    if (threadIdx.x != 0)
        return;
    partial[threadIdx.y] = own;
    if (flaw != PROBE_NO_BARRIER)
        __syncthreads();
    if (threadIdx.y != 0)
        return;
    for (unsigned warp = 1; warp < 8; warp++)
        own += partial[warp];
    __stcs(sums + blockIdx.x, own);
}

cudaError_t probe_sum(unsigned *sums, const unsigned *values, unsigned blocks, probe_flaw flaw)
{
    if (flaw == PROBE_PLAIN_LAUNCH)
        return launch(sum, blocks, {32, 8}, nullptr, sums, values, flaw);
    return launch_together(sum, blocks, {32, 8}, nullptr, sums, values, flaw);
}

static __global__ void shuffle(double *received, unsigned delta, int width)
{
    received[threadIdx.x] = __shfl_down_sync(all_lanes, (double)threadIdx.x, delta, width);
}

cudaError_t probe_shuffle(double *received, unsigned delta, int width)
{
    return launch_together(shuffle, 1, 32, nullptr, received, delta, width);
}
