#include "cpu.h"

#include <sched.h>

#ifdef __x86_64__

#include <immintrin.h>

__attribute__((target("avx2"))) static void stream_lines(char *to, const char *from, size_t bytes)
{
    /* The processor's own prefetching stops at the end of each page. */
    enum { AHEAD_BYTES = 2048, HALF_LINE = CPU_LINE_BYTES / 2 };
    for (size_t at = 0; at < bytes; at += CPU_LINE_BYTES) {
        if (at + AHEAD_BYTES < bytes)
            _mm_prefetch(from + at + AHEAD_BYTES, _MM_HINT_T1);
        const __m256i low = _mm256_loadu_si256((const void *)(from + at));
        const __m256i high = _mm256_loadu_si256((const void *)(from + at + HALF_LINE));
        _mm256_stream_si256((void *)(to + at), low);
        _mm256_stream_si256((void *)(to + at + HALF_LINE), high);
    }
}

void gcp_cpu_stream(char *to, const char *from, size_t bytes)
{
    const size_t head = -(uintptr_t)to % CPU_LINE_BYTES;
    if (bytes < head + CPU_LINE_BYTES || !__builtin_cpu_supports("avx2")) {
        memcpy(to, from, bytes);
        return;
    }
    const size_t body = (bytes - head) / CPU_LINE_BYTES * CPU_LINE_BYTES;
    memcpy(to, from, head);
    stream_lines(to + head, from + head, body);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}

void gcp_cpu_fence(void)
{
    _mm_mfence();
}

/* The older flush is too slow to pay. Compilers cannot ask for the newer one by name, but every
 * processor with AVX-512 VL, or of AMD's with AVX2 and no FMA4, has it. */
__attribute__((target("clflushopt"))) void gcp_cpu_evict(const char *memory, size_t bytes)
{
    if (!__builtin_cpu_supports("avx512vl"))
        return;
    for (size_t at = 0; at < bytes; at += CPU_LINE_BYTES)
        _mm_clflushopt((void *)(memory + at));
}

void gcp_cpu_relax(void)
{
    for (int i = 0; i < 16; i++)
        _mm_pause();
    sched_yield();
}

#else

void gcp_cpu_stream(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void gcp_cpu_fence(void)
{
}

void gcp_cpu_evict(const char *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

void gcp_cpu_relax(void)
{
    sched_yield();
}

#endif
