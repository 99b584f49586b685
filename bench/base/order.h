/* Orders for qsort and bsearch. Each also fits a struct that starts with a member of its type. */
#pragma once

#include <stddef.h>

int order_doubles(const void *a, const void *b);
int order_uint64s(const void *a, const void *b);

/* As qsort, which takes as much memory again. An array that is in order does without. */
void order_sort(void *array, size_t count, size_t size, int (*order)(const void *, const void *));
