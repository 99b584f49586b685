/* Seeded random numbers (SplitMix64): the same on every machine, and usable inside kernels. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

/* The number at `index` in the sequence that `seed` names. */
HOST_AND_DEVICE static inline uint64_t random_at(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

struct random {
    uint64_t seed, drawn;
};

static inline uint64_t random_next(struct random *random)
{
    return random_at(random->seed, random->drawn++);
}

/* From 0 to `limit` - 1. */
static inline size_t random_below(struct random *random, size_t limit)
{
    return random_next(random) % limit;
}

/* Fills `order` with the numbers below `count`, shuffled. */
static inline void random_order(struct random *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = random_below(random, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
