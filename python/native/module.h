/* The functions of gpucopy._native, which _native.pyi describes, and the Python that they call. */
#pragma once

#include <Python.h>
#include <stdbool.h>

PyObject *native_copy(PyObject *module, PyObject *arguments);
PyObject *native_copy_rows(PyObject *module, PyObject *arguments);

/* Raises IndexError if a copy that has ended met a bad index on the GPU. */
bool rows_none_skipped(void);

/* The functions of the same names in _arrays.py. */
extern struct helpers {
    PyObject *traits, *export, *current_stream, *is_lazy, *type_name, *first_line;
} helpers;
