#include "suites/common/cpu.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <immintrin.h>
#include <stdatomic.h>
#include <stdint.h>

enum { LINE_BYTES = 64 };

void cpu_fence(void)
{
    _mm_mfence();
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

void cpu_fence(void)
{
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
