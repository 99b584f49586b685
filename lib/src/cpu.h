/* Copies in host memory that mind the CPU's caches, and what a thread needs to spin. */
#pragma once

#include "base.h"

#include <sched.h>
#include <string.h>
#include <time.h>

typedef uint64_t word_pair __attribute__((vector_size(16)));

#ifdef __x86_64__
#include <immintrin.h>
#define ON_X86(statement, otherwise) statement
#else
#define ON_X86(statement, otherwise) otherwise
#endif

enum { CPU_LINE_BYTES = 64 };

/* memcpy, but past the cache where the CPU can: it then does not read the lines that it is about to
 * overwrite. CPU_FENCE is due before anyone else reads them. `next` is where the thread will read
 * after this, or null. */
void gcp_cpu_stream(char *to, const char *from, size_t bytes, const char *next);

#define CPU_FENCE() ON_X86(_mm_mfence(), (void)0)

/* The same for one store, which is aligned. */
static inline void cpu_store(void *to, word_pair value, bool streams)
{
    if (streams)
        ON_X86(_mm_stream_si128(to, (__m128i)value), memcpy(to, &value, sizeof value));
    else
        memcpy(to, &value, sizeof value);
}

/* Starts loading lines that the CPU would not ask for in time. */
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
    enum { LEAST_STREAMED_BYTES = 1024 };
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else if (streams && bytes >= LEAST_STREAMED_BYTES)
        gcp_cpu_stream(to, from, bytes, next);
    else if (bytes)
        memcpy(to, from, bytes);
}

/* A moment's rest for a thread that spins. */
static inline void cpu_relax(void)
{
    for (int i = 0; i < 16; i++)
        ON_X86(_mm_pause(), (void)0);
    sched_yield();
}

static inline size_t cpu_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (size_t)now.tv_sec * 1000000 + (size_t)now.tv_nsec / 1000;
}
