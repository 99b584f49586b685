/* Bringing PyTorch's tensors into the cache before they are read. Those of a long list are seldom
 * there, and PyTorch's atomic counts keep the processor from looking ahead by itself, so most of a
 * call would be spent waiting for one line after another.
 *
 * A tensor's first member is its C++ handle. That points to its description, whose third word
 * points to its storage. The first is used only once it was seen to hold, and the second is only
 * prefetched, which is harmless at any address. */
#pragma once

#include "array.h"

enum { LINE_BYTES = 64, DESCRIPTION_BYTES = 256, STORAGE_WORD = 2, ITEMS_AHEAD = 4 };

static inline const void *handle_of(PyObject *tensor)
{
    return tensor + 1;
}

static inline const char *description_of(PyObject *tensor)
{
    return *(const char *const *)handle_of(tensor);
}

/* It holds if the shape that PyTorch lent lies within the description. */
static inline bool can_prefetch(PyObject *tensor, const struct array *array)
{
    return (uintptr_t)array->shape - (uintptr_t)description_of(tensor) < DESCRIPTION_BYTES;
}

/* Before `item` of a tuple of `count` is read: one step for each of three later items. */
static inline void prefetch_after(const struct reader *reader, PyObject *items, Py_ssize_t item,
                                  Py_ssize_t count)
{
    if (!reader->prefetches || item + 3 * (Py_ssize_t)ITEMS_AHEAD >= count)
        return;
    PyObject *near = PyTuple_GetItem(items, item += ITEMS_AHEAD);
    PyObject *far = PyTuple_GetItem(items, item += ITEMS_AHEAD);
    __builtin_prefetch(PyTuple_GetItem(items, item + ITEMS_AHEAD));
    if (Py_TYPE(far) == reader->traits.class)
        for (int offset = 0; offset < DESCRIPTION_BYTES; offset += LINE_BYTES)
            __builtin_prefetch(description_of(far) + offset);
    if (Py_TYPE(near) == reader->traits.class) {
        const char *storage = ((const char *const *)description_of(near))[STORAGE_WORD];
        __builtin_prefetch(storage);
        __builtin_prefetch(storage + LINE_BYTES);
    }
}
