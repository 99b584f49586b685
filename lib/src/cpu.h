/* Copies in host memory that mind the processor's caches. Each has a portable path. */
#pragma once

#include "base.h"

#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum { CPU_LINE_BYTES = 64 };

typedef uint64_t word_pair __attribute__((vector_size(16)));

/* memcpy, but past the cache where the processor can: it then does not read the lines that it is
 * about to overwrite. Call gcp_cpu_fence before anyone else reads the bytes. `next` is where the
 * thread will read after this, or null. */
void gcp_cpu_stream(char *to, const char *from, size_t bytes, const char *next);
void gcp_cpu_fence(void);

/* The same for one store, which is aligned. */
static inline void cpu_store(void *to, word_pair value, bool streams)
{
#ifdef __x86_64__
    if (streams) {
        _mm_stream_si128(to, (__m128i)value);
        return;
    }
#endif
    (void)streams;
    memcpy(to, &value, sizeof value);
}

/* A moment's rest for a thread that spins. */
void gcp_cpu_relax(void);

/* The clock that tells it when to stop. */
size_t gcp_cpu_now_us(void);

/* Starts loading lines that the processor would not ask for in time. */
static inline void cpu_prefetch(const void *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CPU_LINE_BYTES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer may not have been checked yet
        __builtin_prefetch((const void *)((uintptr_t)memory + at));
}

/* Single elements of a strided box are not worth a call each. */
static inline void cpu_copy(char *to, const char *from, size_t bytes, bool streams,
                            const char *next)
{
    enum { LEAST_STREAMED_BYTES = 256 };
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else if (streams && bytes >= LEAST_STREAMED_BYTES)
        gcp_cpu_stream(to, from, bytes, next);
    else
        memcpy(to, from, bytes);
}
