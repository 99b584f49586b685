/* All that is taken for granted of PyTorch's own structs: a tensor's first member is its C++
 * handle, and that points to its description. It is used only once a tensor of the class has borne
 * it out; otherwise everything is asked through Python. */
#pragma once

#include "array.h"

enum { DESCRIPTION_BYTES = 256 };

static inline const void *handle_of(PyObject *tensor)
{
    return tensor + 1;
}

static inline const char *description_of(PyObject *tensor)
{
    return *(const char *const *)handle_of(tensor);
}

/* It holds if the shape that PyTorch lent lies within the description. */
static inline bool has_known_layout(PyObject *tensor, const struct array *array)
{
    return (uintptr_t)array->shape - (uintptr_t)description_of(tensor) < DESCRIPTION_BYTES;
}
