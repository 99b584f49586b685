/* What a PyTorch tensor has beyond what DLPack shows: lazy flags, a storage, a gradient, a version.
 */
#pragma once

#include "array.h"

/* For when a class of tensors is first seen. */
void tensor_find_functions(void);

/* Refuses a tensor whose copy would not be what `copy_` gives. */
bool tensor_check(const struct reader *reader, Py_ssize_t item, PyObject *object,
                  const struct array *array);

/* Tells autograd that the tensors in a tuple, which the reader has read, are written. */
bool tensors_mark_written(const struct reader *reader, PyObject *arrays);
