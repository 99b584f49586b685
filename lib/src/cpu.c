#include "cpu.h"

#include <sched.h>

#ifdef __x86_64__

#include <immintrin.h>

__attribute__((target("avx2"))) static void stream_lines(char *to, const char *from, size_t bytes,
                                                         const char *next)
{
    /* The processor's own prefetching stops at the end of each page. */
    enum { AHEAD_BYTES = 2048, HALF_LINE = CPU_LINE_BYTES / 2 };
    const size_t ahead = size_min(bytes, AHEAD_BYTES);
    for (size_t at = 0; at < bytes; at += CPU_LINE_BYTES) {
        if (at + ahead < bytes)
            _mm_prefetch(from + at + ahead, _MM_HINT_T1);
        else if (next)
            _mm_prefetch(next + (at + ahead - bytes), _MM_HINT_T1);
        const __m256i low = _mm256_loadu_si256((const void *)(from + at));
        const __m256i high = _mm256_loadu_si256((const void *)(from + at + HALF_LINE));
        _mm256_stream_si256((void *)(to + at), low);
        _mm256_stream_si256((void *)(to + at + HALF_LINE), high);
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
    stream_lines(to + head, from + head, body, next);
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
