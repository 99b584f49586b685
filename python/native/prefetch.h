/* Bringing PyTorch's tensors into the cache before they are read. Those of a long list are seldom
 * there, and PyTorch's atomic counts keep the processor from looking ahead by itself, so most of a
 * call would be spent waiting for one line after another.
 *
 * The third word of a tensor's description points to its storage. No result depends on that, since
 * it is only prefetched, which is harmless at any address. */
#pragma once

#include "tensor_layout.h"

enum { LINE_BYTES = 64, STORAGE_WORD = 2, ITEMS_AHEAD = 4 };

/* Before `item` of a tuple of `count` is read: one step for each of three later items. */
static inline void prefetch_after(const struct reader *reader, PyObject *items, Py_ssize_t item,
                                  Py_ssize_t count)
{
    if (!reader->knows_layout || item + 3 * (Py_ssize_t)ITEMS_AHEAD >= count)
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
