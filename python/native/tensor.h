/* What a PyTorch tensor has beyond what DLPack shows: lazy flags, a storage, a gradient, a version.
 */
#pragma once

#include "array.h"

/* Before the first tensor is checked. */
bool tensor_set_up(void);

/* Whether what tensor_layout.h assumes holds for this PyTorch. */
bool tensor_has_known_layout(PyObject *tensor);

/* Refuses a tensor whose copy would not be what `copy_` gives. */
bool tensor_check(const struct reader *reader, Py_ssize_t item, PyObject *object,
                  const struct array *array);

/* Tells autograd that the tensors in a tuple, which the reader has read, are written. */
bool tensors_mark_written(const struct reader *reader, PyObject *arrays);
