#include "suites/copy/host_copy.h"

#include "base/memory.h"
#include "suites/common/knob.h"

#include <sched.h>
#include <stdint.h>
#include <string.h>

enum { LINE_BYTES = 64 };

void host_prefetch(const char *memory, size_t bytes)
{
    for (size_t at = 0; at < size_min(bytes, KNOB("K_PF", 512)); at += LINE_BYTES)
        __builtin_prefetch(memory + at);
}

#ifdef __x86_64__

#include <immintrin.h>

__attribute__((target("avx2"))) static void stream_lines(char *to, const char *from, size_t bytes)
{
    const size_t ahead = KNOB("K_AHEAD", 0);
    for (size_t at = 0; at < bytes; at += sizeof(__m256i)) {
        if (ahead && at % 64 == 0 && at + ahead < bytes)
            __builtin_prefetch(from + at + ahead, 0, 2);
        _mm256_stream_si256((void *)(to + at), _mm256_loadu_si256((const void *)(from + at)));
    }
}

void host_stream(char *to, const char *from, size_t bytes)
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

void host_stream_fence(void)
{
    _mm_sfence();
}

void host_relax(void)
{
    for (int i = 0; i < 16; i++)
        _mm_pause();
    sched_yield();
}

bool host_can_evict(void)
{
    return true;
}

void host_evict(const char *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE_BYTES - (uintptr_t)(memory + at) % LINE_BYTES)
        _mm_clflush(memory + at);
    _mm_mfence();
}

#else

void host_stream(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void host_stream_fence(void)
{
}

void host_relax(void)
{
    sched_yield();
}

bool host_can_evict(void)
{
    return false;
}

void host_evict(const char *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

#endif
