#include "cpu.h"

#ifdef __x86_64__

#define WITH_AVX2 __attribute__((target("avx2")))

/* The CPU's own prefetching follows each page apart, and stops at its end. */
enum { PAGE_BYTES = 4096, BAND_BYTES = 4 * PAGE_BYTES, AHEAD_BYTES = 2048 };

WITH_AVX2 static void stream(char *to, const char *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(__m256i))
        _mm256_stream_si256((void *)(to + at), _mm256_loadu_si256((const void *)(from + at)));
}

/* Going through several pages side by side keeps more loads in flight on Intel's CPUs. On AMD's it
 * takes over twice as long. */
WITH_AVX2 static void stream_lines(char *to, const char *from, size_t bytes, const char *next)
{
    enum { STEP_BYTES = 2 * CPU_LINE_BYTES };
    const size_t banded = __builtin_cpu_is("intel") ? size_round_down(bytes, BAND_BYTES) : 0;
    for (size_t band = 0; band < banded; band += BAND_BYTES)
        for (size_t column = band; column < band + PAGE_BYTES; column += STEP_BYTES)
            for (size_t at = column; at < band + BAND_BYTES; at += PAGE_BYTES) {
                cpu_prefetch(from + at + 2 * (size_t)STEP_BYTES, STEP_BYTES);
                stream(to + at, from + at, STEP_BYTES);
            }
    const size_t ahead = size_min(bytes - banded, AHEAD_BYTES);
    for (size_t at = banded; at < bytes; at += CPU_LINE_BYTES) {
        if (at + ahead < bytes)
            _mm_prefetch(from + at + ahead, _MM_HINT_T1);
        else if (next)
            _mm_prefetch(next + (at + ahead - bytes), _MM_HINT_T1);
        stream(to + at, from + at, CPU_LINE_BYTES);
    }
}

#endif

void gcp_cpu_stream(char *to, const char *from, size_t bytes, const char *next)
{
    const size_t head = size_min(-(uintptr_t)to % CPU_LINE_BYTES, bytes);
    const bool can = ON_X86(__builtin_cpu_supports("avx2"), false);
    const size_t body = can ? size_round_down(bytes - head, CPU_LINE_BYTES) : 0;
    memcpy(to, from, head);
    if (body)
        ON_X86(stream_lines(to + head, from + head, body, next), (void)next);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}
