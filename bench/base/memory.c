#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memory_require(void *pointer)
{
    if (!pointer) {
        fputs("gpubench: out of host memory\n", stderr);
        exit(2);
    }
    return pointer;
}

void *memory_new(size_t count, size_t size)
{
    return memory_require(calloc(size_max(count, 1), size_max(size, 1)));
}

void *memory_extend(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        array = memory_require(realloc(array, size_multiply(size_max(2 * count, 1), size)));
    memset((char *)array + count * size, 0, size);
    return array;
}
