#include "base/order.h"

#include <stdint.h>
#include <stdlib.h>

int order_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

int order_uint64s(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void order_sort(void *array, size_t count, size_t size, int (*order)(const void *, const void *))
{
    for (size_t i = 1; i < count; i++) {
        if (order((char *)array + (i - 1) * size, (char *)array + i * size) > 0) {
            qsort(array, count, size, order);
            return;
        }
    }
}
