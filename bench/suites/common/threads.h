/* The host's threads, for work around the measurements. */
#pragma once

#include "base/memory.h"
#include "measure/host.h"
#include "plan/suite.h"

/* A `threads` parameter is a number or the word "all", which is kept as 0. */
extern const char *const threads_words[];

static inline int threads_chosen(const struct value *value)
{
    return value->number ? (int)value->number : host_threads("");
}

/* Little work stays on one thread: woken threads spin for a while, and disturb the next samples. */
static inline int threads_for(size_t bytes, int threads)
{
    return bytes < 2 * MIB ? 1 : threads;
}

/* What several threads have touched must be evicted afterwards: the GPU reads lines that are
 * scattered over other cores' caches at as little as half the speed of PCIe. */
void threads_evict(const void *memory, size_t bytes, int threads);

/* memset, and the offset of the first byte of `found` that is wrong or else `bytes`. Both evict. */
void threads_fill(void *memory, int byte, size_t bytes, int threads);
size_t threads_compare(const char *found, const char *right, size_t bytes, int threads);
