#include "suites/common/threads.h"

#include <string.h>

static const size_t stretch_bytes = 64 * KIB;

void threads_fill(void *memory, int byte, size_t bytes, int threads)
{
#pragma omp parallel for num_threads(threads_for(bytes, threads))
    for (size_t at = 0; at < bytes; at += stretch_bytes)
        memset((char *)memory + at, byte, size_min(stretch_bytes, bytes - at));
}

size_t threads_compare(const char *a, const char *b, size_t bytes, int threads)
{
    size_t first = bytes;
#pragma omp parallel for num_threads(threads_for(bytes, threads)) reduction(min : first)
    for (size_t at = 0; at < bytes; at += stretch_bytes)
        if (memcmp(a + at, b + at, size_min(stretch_bytes, bytes - at)) != 0)
            first = size_min(first, at);
    while (first < bytes && a[first] == b[first])
        first++;
    return first;
}
