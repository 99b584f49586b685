/* Memory for the program's own bookkeeping, and size arithmetic that cannot wrap.
 * Running out of such memory ends the program with a message, so callers need not check. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Points `item` at each element in turn. An empty array may be null, and C forbids null + 0. */
#define FOR_EACH(item, array, count)                                                               \
    for (const __typeof__(*(array)) *(item) = (array),                                             \
                                    *item##_end = (count) != 0 ? (item) + (count) : (item);        \
         (item) != item##_end; (item)++)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define TIB ((size_t)1 << 40)

/* A zeroed array, never null. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);

/* Makes room for a zeroed element at index `count`, in an array that only this function has grown:
 *     rows = memory_extend(rows, count, sizeof *rows);
 *     rows[count++] = row; */
__attribute__((returns_nonnull)) void *memory_extend(void *array, size_t count, size_t size);

/* Returns `pointer`, which another allocator gave, unless it is null. */
__attribute__((returns_nonnull)) void *memory_require(void *pointer);

/* These two stop at SIZE_MAX, which no machine has to give. */
static inline size_t size_add(size_t a, size_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t size_multiply(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t size_divide_up(size_t size, size_t divisor)
{
    return size / divisor + (size % divisor != 0);
}

static inline size_t size_round_up(size_t size, size_t multiple)
{
    return size_multiply(size_divide_up(size, multiple), multiple);
}
