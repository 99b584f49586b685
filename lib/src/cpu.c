#include "cpu.h"

#include <sched.h>
#include <time.h>

size_t gcp_cpu_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (size_t)now.tv_sec * 1000000 + (size_t)now.tv_nsec / 1000;
}

#ifdef __x86_64__

#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2")))

/* The processor's own prefetching follows each page apart, and stops at its end. */
enum { PAGE_BYTES = 4096, BAND_BYTES = 4 * PAGE_BYTES };

WITH_AVX2 static void stream_line(char *to, const char *from)
{
    enum { HALF_LINE = CPU_LINE_BYTES / 2 };
    const __m256i low = _mm256_loadu_si256((const void *)from);
    const __m256i high = _mm256_loadu_si256((const void *)(from + HALF_LINE));
    _mm256_stream_si256((void *)to, low);
    _mm256_stream_si256((void *)(to + HALF_LINE), high);
}

WITH_AVX2 static void stream_lines(char *to, const char *from, size_t bytes, const char *next)
{
    enum { AHEAD_BYTES = 2048 };
    const size_t ahead = size_min(bytes, AHEAD_BYTES);
    for (size_t at = 0; at < bytes; at += CPU_LINE_BYTES) {
        if (at + ahead < bytes)
            _mm_prefetch(from + at + ahead, _MM_HINT_T1);
        else if (next)
            _mm_prefetch(next + (at + ahead - bytes), _MM_HINT_T1);
        stream_line(to + at, from + at);
    }
}

/* Going through several pages side by side keeps more loads in flight. */
WITH_AVX2 static void stream_band(char *to, const char *from)
{
    enum { STEP_BYTES = 2 * CPU_LINE_BYTES, AHEAD_BYTES = 2 * STEP_BYTES };
    for (size_t column = 0; column < PAGE_BYTES; column += STEP_BYTES)
        for (size_t at = column; at < BAND_BYTES; at += PAGE_BYTES) {
            cpu_prefetch(from + at + AHEAD_BYTES, STEP_BYTES);
            stream_line(to + at, from + at);
            stream_line(to + at + CPU_LINE_BYTES, from + at + CPU_LINE_BYTES);
        }
}

void gcp_cpu_stream(char *to, const char *from, size_t bytes, const char *next)
{
    const size_t head = -(uintptr_t)to % CPU_LINE_BYTES;
    if (bytes < head + CPU_LINE_BYTES || !__builtin_cpu_supports("avx2")) {
        memcpy(to, from, bytes);
        return;
    }
    const size_t body = (bytes - head) / CPU_LINE_BYTES * CPU_LINE_BYTES;
    memcpy(to, from, head);
    size_t at = head;
    for (; at + BAND_BYTES <= head + body; at += BAND_BYTES)
        stream_band(to + at, from + at);
    stream_lines(to + at, from + at, head + body - at, next);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}

void gcp_cpu_fence(void)
{
    _mm_mfence();
}

void gcp_cpu_relax(void)
{
    for (int i = 0; i < 16; i++)
        _mm_pause();
    sched_yield();
}

#else

void gcp_cpu_stream(char *to, const char *from, size_t bytes, const char *next)
{
    (void)next;
    memcpy(to, from, bytes);
}

void gcp_cpu_fence(void)
{
}

void gcp_cpu_relax(void)
{
    sched_yield();
}

#endif
