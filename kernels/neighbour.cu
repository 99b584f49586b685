#include "kernels/neighbour.h"

#include "kernels/grid.cuh"

static __global__ void write_weights(uint4 *weights)
{
    for (size_t k = 0; k < READ_VECTORS; k++) {
        const size_t vector = neighbour_vector(grid_thread(), k), word = 4 * vector;
        weights[vector] = {neighbour_weight(word), neighbour_weight(word + 1),
                           neighbour_weight(word + 2), neighbour_weight(word + 3)};
    }
}

cudaError_t launch_neighbour_weights(void *weights, unsigned blocks, cudaStream_t stream)
{
    return launch(write_weights, blocks, READ_THREADS, stream, static_cast<uint4 *>(weights));
}

static __global__ void read_weights(uint32_t *sums, const uint4 *weights)
{
    uint32_t share = 0;
#pragma unroll
    for (size_t k = 0; k < READ_VECTORS; k++) {
        const uint4 vector = __ldg(&weights[neighbour_vector(grid_thread(), k)]);
        share += vector.x + vector.y + vector.z + vector.w;
    }
    sums[grid_thread()] += share;
}

cudaError_t launch_neighbour_read(uint32_t *sums, const void *weights, unsigned blocks,
                                  cudaStream_t stream)
{
    return launch(read_weights, blocks, READ_THREADS, stream, sums,
                  static_cast<const uint4 *>(weights));
}

static __global__ void __launch_bounds__(MULTIPLY_THREADS, 1)
    multiply(uint32_t *sums, uint32_t passes)
{
    sums[grid_thread()] += neighbour_product(threadIdx.x % warp_threads, passes);
}

cudaError_t launch_neighbour_multiply(uint32_t *sums, uint32_t passes, unsigned blocks,
                                      cudaStream_t stream)
{
    return launch(multiply, blocks, MULTIPLY_THREADS, stream, sums, passes);
}
