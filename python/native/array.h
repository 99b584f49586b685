/* Reading an array of any framework: where its elements lie, and what they are. */
#pragma once

#include <Python.h>
#include <dlpack/dlpack.h>
#include <stdbool.h>

enum { ON_HOST = -1, ARRAY_MAX_AXES = 64 };

/* What decides how an array is kept alive while its copy runs. */
struct origin {
    PyObject *owner; /* the array, or the capsule that it gave */
    bool is_torch;
    bool on_own_stream; /* it is on the GPU, and the copy runs on its framework's current stream */
};

/* What it points to lasts as long as the reader's `held`. */
struct array {
    char *data;
    int device; /* or ON_HOST */
    bool read_only;
    struct origin origin;

    DLDataType type;
    PyObject *type_name; /* stands in for `type` where DLPack has no code for it */
    size_t item_bytes;

    int axes;
    const int64_t *shape;
    const int64_t *strides; /* null if there are no gaps */
    size_t stride_bytes;    /* their unit */
};

/* See Traits in _arrays.py. */
struct traits {
    PyTypeObject *class;
    const DLPackExchangeAPI *table;
    int is_torch, tells_stream, is_immutable, takes_writes;
};

/* PyTorch's state, which the readers of one call ask for on first need. It starts as zeros. */
struct autograd {
    enum answer { UNASKED, NO, YES } has_tangents, tracks_gradients;
};

/* Reads the arrays of one argument. Only the members above the gap are the caller's to set. */
struct reader {
    const char *name;
    PyObject *keys;   /* a sequence of the items' keys, or null if the argument is one array */
    PyObject *held;   /* a list that takes whatever must outlive the copy */
    PyObject *stream; /* the handle that the caller gave, or None */
    struct autograd *autograd;
    bool written;

    struct traits traits; /* of the latest array */
    bool borrowed;        /* whether such arrays are read through the table */
    bool knows_layout;    /* see tensor_layout.h */
    bool saw_torch, saw_other;
};

/* The caller keeps `object` alive. */
bool array_read(struct reader *reader, Py_ssize_t item, PyObject *object, struct array *array);

/* The current stream of the framework of `object`, which is the latest array read. */
bool array_stream(const struct reader *reader, PyObject *object, int device, void **stream);

/* Whether the two have one type, and one shape from an axis on, and `to` may be written. */
bool arrays_match(const struct reader *to_reader, const struct reader *from_reader, Py_ssize_t item,
                  const struct array *to, const struct array *from, int first_axis);

/* As the user would write it: dst[3]. */
PyObject *array_name(const struct reader *reader, Py_ssize_t item);

/* Raises an exception whose text starts with the item's name. Returns false. */
bool array_fail(const struct reader *reader, Py_ssize_t item, PyObject *exception,
                const char *format, ...);

/* Puts the item's name before what its framework raised. Returns false. */
bool array_fail_to_export(const struct reader *reader, Py_ssize_t item);

/* The bytes from one element to the next along an axis. */
static inline int64_t array_step(const struct array *array, int axis)
{
    if (array->strides) /* unsigned, since CuPy divides a negative stride as such */
        return (int64_t)((size_t)array->strides[axis] * array->stride_bytes);
    int64_t step = (int64_t)array->item_bytes;
    while (++axis < array->axes)
        step *= array->shape[axis];
    return step;
}

/* Whether the axes from `first_axis` on hold no bytes. */
static inline bool array_is_empty(const struct array *array, int first_axis)
{
    for (int axis = first_axis; axis < array->axes; axis++)
        if (array->shape[axis] == 0)
            return true;
    return array->item_bytes == 0;
}
