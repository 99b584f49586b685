/* The host's threads, for work around the measurements. */
#pragma once

#include "base/memory.h"
#include "measure/host.h"

/* Little work stays on one thread: woken threads spin for a while, and disturb the next samples. */
static inline int threads_for(size_t bytes, int threads)
{
    return bytes < 2 * MIB ? 1 : threads;
}

/* memset, and the offset of the first byte that differs or else `bytes`. */
void threads_fill(void *memory, int byte, size_t bytes, int threads);
size_t threads_compare(const char *a, const char *b, size_t bytes, int threads);
