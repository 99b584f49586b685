#include "suites/common/cpu.h"

#include "base/memory.h"

#include <sched.h>
#include <stdint.h>
#include <string.h>

enum { LINE_BYTES = 64, PREFETCHED_BYTES = 512 };

void cpu_prefetch(const char *memory, size_t bytes)
{
    for (size_t at = 0; at < size_min(bytes, PREFETCHED_BYTES); at += LINE_BYTES)
        __builtin_prefetch(memory + at);
}

#ifdef __x86_64__

#include <cpuid.h>
#include <immintrin.h>
#include <stdatomic.h>

__attribute__((target("avx2"))) static void stream_lines(char *to, const char *from, size_t bytes)
{
    /* The processor's own prefetching stops at the end of each page. */
    enum { AHEAD_BYTES = 2048, HALF_LINE = LINE_BYTES / 2 };
    for (size_t at = 0; at < bytes; at += LINE_BYTES) {
        if (at + AHEAD_BYTES < bytes)
            _mm_prefetch(from + at + AHEAD_BYTES, _MM_HINT_T1);
        const __m256i low = _mm256_loadu_si256((const void *)(from + at));
        const __m256i high = _mm256_loadu_si256((const void *)(from + at + HALF_LINE));
        _mm256_stream_si256((void *)(to + at), low);
        _mm256_stream_si256((void *)(to + at + HALF_LINE), high);
    }
}

void cpu_stream(char *to, const char *from, size_t bytes)
{
    const size_t head = (LINE_BYTES - (uintptr_t)to % LINE_BYTES) % LINE_BYTES;
    if (bytes < head + LINE_BYTES || !__builtin_cpu_supports("avx2")) {
        memcpy(to, from, bytes);
        return;
    }
    const size_t body = (bytes - head) / LINE_BYTES * LINE_BYTES;
    memcpy(to, from, head);
    stream_lines(to + head, from + head, body);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}

void cpu_fence(void)
{
    _mm_mfence();
}

void cpu_relax(void)
{
    for (int i = 0; i < 16; i++)
        _mm_pause();
    sched_yield();
}

bool cpu_can_evict(void)
{
    return true;
}

/* Asked once: in a virtual machine the question is slow. */
static bool has_fast_flush(void)
{
    static atomic_int known = -1;
    if (known < 0) {
        unsigned a, b, c, d;
        known = __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_CLFLUSHOPT;
    }
    return known;
}

__attribute__((target("clflushopt"))) void cpu_evict(const char *memory, size_t bytes)
{
    const bool fast = has_fast_flush();
    for (size_t at = 0; at < bytes; at += LINE_BYTES - (uintptr_t)(memory + at) % LINE_BYTES) {
        if (fast)
            _mm_clflushopt((void *)(memory + at));
        else
            _mm_clflush(memory + at);
    }
}

#else

void cpu_stream(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void cpu_fence(void)
{
}

void cpu_relax(void)
{
    sched_yield();
}

bool cpu_can_evict(void)
{
    return false;
}

void cpu_evict(const char *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

#endif
