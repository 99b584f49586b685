/* The emulated device marks its memory through AddressSanitizer, which cannot share a program with
 * ThreadSanitizer. There the marks are dropped, and kernels make none of the calls below. */
#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the sanitizer's names
void __asan_poison_memory_region(const volatile void *start, size_t bytes)
{
    (void)start, (void)bytes;
}

void __asan_unpoison_memory_region(const volatile void *start, size_t bytes)
{
    (void)start, (void)bytes;
}

void *__asan_region_is_poisoned(void *start, size_t bytes)
{
    (void)start, (void)bytes;
    return NULL;
}

#define UNCALLED(name)                                                                             \
    void __real___asan_##name(void)                                                                \
    {                                                                                              \
        __builtin_trap();                                                                          \
    }
#define UNCALLED_BOTH(bytes) UNCALLED(load##bytes) UNCALLED(store##bytes)
UNCALLED_BOTH(1)
UNCALLED_BOTH(2)
UNCALLED_BOTH(4)
UNCALLED_BOTH(8)
UNCALLED_BOTH(16)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
