/* The functions of gpucopy._native, which _native.pyi describes, and the Python that they call. */
#pragma once

#include <Python.h>
#include <stdbool.h>

/* From 3.12 on these add no reference, which the older Pythons that load the same wheel need. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

static inline PyObject *none_if(bool done)
{
    return done ? Py_NewRef(Py_None) : NULL;
}

PyObject *native_copy(PyObject *module, PyObject *arguments);
PyObject *native_copy_rows(PyObject *module, PyObject *arguments);

/* What has the same name in _arrays.py, _torch.py or _trees.py. */
extern struct helpers {
    PyObject *NotAnArrayError, *traits, *export, *current_stream, *host_stream, *type_name,
        *first_line;
    PyObject *lazy_fault, *forward_ad, *is_grad_enabled, *gradient_fault, *mark_written,
        *KeptStorages, *record_stream;
    PyObject *item_name;
} helpers;
