/* All that is taken from PyTorch's own structs: a tensor's first member is its C++ handle, and that
 * points to its description. It is used only once PyTorch has borne it out, so on a version that
 * differs everything is asked through Python, and nothing is prefetched. Without it, a list of
 * 2,000 small tensors takes 1.1 times as long if they are pinned, and 1.7 times if they are
 * pageable. */
#pragma once

#include "array.h"

enum { DESCRIPTION_BYTES = 256, LINE_BYTES = 64, STORAGE_WORD = 2, ITEMS_AHEAD = 4 };

static inline const void *handle_of(PyObject *tensor)
{
    return tensor + 1;
}

static inline const char *description_of(PyObject *tensor)
{
    return *(const char *const *)handle_of(tensor);
}

/* The tensors of a long list are seldom in the cache, and PyTorch's atomic counts keep the CPU from
 * looking ahead by itself. So before `item` of a tuple of `count` is read, this takes one step for
 * each of three later items. A description's third word points to its storage. No result depends on
 * that, since it is only prefetched, which is harmless at any address. */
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
