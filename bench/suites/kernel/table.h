/* The built-in kernels over arrays, as rows of the kind that a plug-in adds. */
#pragma once

#include "base/memory.h"
#include "kernels/array.h"
#include "suites/common/plugged.h"

/* A built-in kernel's state: what its code is specialised for, beyond what its arrays say. */
struct kernel_variant {
    enum array_code code;
    size_t chunks; /* if not 0, a table points to this many blocks of rows, and not to each row */
    bool rows_allocated_alone; /* so each is aligned, whatever its length */
};

/* Null if there is none of that name. Its elements are of any size that `enum element_type` has. */
const struct gpubench_kernel *kernel_built_in(const char *name);

size_t element_bytes(enum element_type type);
enum element_type element_type_of(const struct gpubench_array *array);

static inline size_t array_rows(const struct gpubench_array *array)
{
    return size_multiply(array->height, array->depth);
}

static inline size_t array_row_bytes(const struct gpubench_array *array)
{
    return size_multiply(array->width, array->element_bytes);
}

/* Without padding. */
static inline size_t array_bytes(const struct gpubench_array *array)
{
    return size_multiply(array_row_bytes(array), array_rows(array));
}
