/* Finds a row that a destination's index names twice, which two teams would write at once. */
#include "grid.cuh"

constexpr unsigned word_bits = 32, bitmap_words = 8192, rows_a_block = bitmap_words * word_bits;

/* Each block reads the whole index, and keeps a bit for each row of its own part of the pool. That
 * needs no device memory. */
static __global__ void __launch_bounds__(gentle_threads)
    gpucopy_repeats(const pool side, size_t count, unsigned *repeated, next_start next)
{
    __shared__ unsigned seen[bitmap_words];
    begin_kernel(next);
    const uint64_t step = uint64_t{gridDim.x} * rows_a_block;
    for (uint64_t first = uint64_t{blockIdx.x} * rows_a_block; first < side.rows; first += step) {
        const size_t rows = size_min(side.rows - first, rows_a_block);
        for (size_t word = threadIdx.x; word < size_divide_up(rows, word_bits); word += blockDim.x)
            seen[word] = 0;
        __syncthreads();
#pragma unroll 8
        for (size_t i = threadIdx.x; i < count; i += blockDim.x) {
            const uint64_t row = index_at(&side, i) - first;
            const unsigned bit = 1U << row % word_bits;
            if (row < rows && atomicOr(&seen[row / word_bits], bit) & bit)
                *repeated = 1;
        }
        __syncthreads();
    }
    end_kernel(next);
}

cudaError_t gcp_launch_repeat_check(const pool *pool, size_t count, unsigned *repeated,
                                    launch launch)
{
    const size_t load = launch.load.in_flight_bytes;
    const size_t blocks = size_min(size_divide_up(pool->rows, rows_a_block),
                                   load ? size_divide_up(load, gentle_block_bytes) : most_blocks);
    const size_t threads =
        size_min(size_divide_up(count, warp_threads) * warp_threads, gentle_threads);
    return queue_kernel(gpucopy_repeats, blocks, static_cast<unsigned>(threads), launch, *pool,
                        count, repeated, launch.next);
}
