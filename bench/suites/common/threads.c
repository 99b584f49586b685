#include "suites/common/threads.h"

#include "suites/common/cpu.h"

#include <string.h>

const char *const threads_words[] = {"all", NULL};

static const size_t stretch_bytes = 64 * KIB;

void threads_evict(const void *memory, size_t bytes, int threads)
{
    if (threads_for(bytes, threads) == 1)
        return;
#pragma omp parallel for num_threads(threads)
    for (size_t at = 0; at < bytes; at += stretch_bytes)
        cpu_evict((const char *)memory + at, size_min(stretch_bytes, bytes - at));
}

void threads_fill(void *memory, int byte, size_t bytes, int threads)
{
#pragma omp parallel for num_threads(threads_for(bytes, threads))
    for (size_t at = 0; at < bytes; at += stretch_bytes)
        memset((char *)memory + at, byte, size_min(stretch_bytes, bytes - at));
    threads_evict(memory, bytes, threads);
}

size_t threads_compare(const char *found, const char *right, size_t bytes, int threads)
{
    size_t first = bytes;
#pragma omp parallel for num_threads(threads_for(bytes, threads)) reduction(min : first)
    for (size_t at = 0; at < bytes; at += stretch_bytes)
        if (memcmp(found + at, right + at, size_min(stretch_bytes, bytes - at)) != 0)
            first = size_min(first, at);
    while (first < bytes && found[first] == right[first])
        first++;
    threads_evict(found, bytes, threads);
    return first;
}
