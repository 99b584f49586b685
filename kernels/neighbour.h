/* The kernels that run concurrently with a copy. In each step, every thread adds a term to a sum of
 * its own, so that the sums show whether every step was done, and done right. */
#pragma once

#include "base/random.h"
#include "kernels/api.h"

enum {
    READ_THREADS = 256,
    READ_VECTORS = 16, /* of four words, for each thread */
    READ_BLOCK_BYTES = READ_THREADS * READ_VECTORS * 16,

    /* So many threads with so many values take all of an SM's registers, as a matrix product does:
     * no other block fits beside them. */
    MULTIPLY_THREADS = 1024,
    MULTIPLY_VALUES = 54,
};

HOST_AND_DEVICE static inline uint32_t neighbour_weight(size_t word)
{
    return (uint32_t)word * 0x9E3779B1U + 1;
}

/* Where the thread finds its k-th vector. */
HOST_AND_DEVICE static inline size_t neighbour_vector(size_t thread, size_t k)
{
    return (thread / READ_THREADS * READ_VECTORS + k) * READ_THREADS + thread % READ_THREADS;
}

HOST_AND_DEVICE static inline uint32_t neighbour_product(uint32_t lane, uint32_t passes)
{
    uint32_t values[MULTIPLY_VALUES], share = 0;
    for (uint32_t i = 0; i < MULTIPLY_VALUES; i++)
        values[i] = neighbour_weight(lane * MULTIPLY_VALUES + i);
    for (; passes > 0; passes--)
        for (uint32_t i = 0; i < MULTIPLY_VALUES; i++)
            values[i] += values[(i + 1) % MULTIPLY_VALUES] * values[(i + 2) % MULTIPLY_VALUES];
    for (uint32_t i = 0; i < MULTIPLY_VALUES; i++)
        share += values[i];
    return share;
}

/* Writes the weights that so many blocks read. */
LAUNCHER launch_neighbour_weights(void *weights, unsigned blocks, cudaStream_t stream);

/* A thread's term is the sum of its vectors' words. */
LAUNCHER launch_neighbour_read(uint32_t *sums, const void *weights, unsigned blocks,
                               cudaStream_t stream);

/* A thread's term is the product for its lane, one of 32. */
LAUNCHER launch_neighbour_multiply(uint32_t *sums, uint32_t passes, unsigned blocks,
                                   cudaStream_t stream);
