/* Hashes of 64 bits, which serve as ids. */
#pragma once

#include <stdint.h>

/* Never 0. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 29;
    return hash ? hash : 1;
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = hash_add(hash, (unsigned char)*text);
    while (*text++);
    return hash;
}
