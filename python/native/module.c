#include "module.h"

#include "call.h"
#include "copiers.h"
#include "loans.h"

struct helpers helpers;

static PyObject *native_synchronize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    if (!loans_began())
        Py_RETURN_NONE;
    PyThreadState *thread = PyEval_SaveThread();
    const struct relaxation relaxation = loans_relax();
    const cudaError_t error = loans_wait();
    PyEval_RestoreThread(thread);
    loans_release();
    loans_restore(relaxation);
    const bool right = error ? call_fail(error, "") : rows_none_skipped();
    return right ? Py_NewRef(Py_None) : NULL;
}

static PyObject *native_shut_down(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    if (loans_inherited())
        Py_RETURN_NONE;
    PyThreadState *thread = PyEval_SaveThread();
    loans_stop();
    loans_wait();
    copiers_destroy();
    PyEval_RestoreThread(thread);
    loans_release();
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {{"copy", native_copy, METH_VARARGS},
                                  {"copy_rows", native_copy_rows, METH_VARARGS},
                                  {"synchronize", native_synchronize, METH_NOARGS},
                                  {"shut_down", native_shut_down, METH_NOARGS},
                                  {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gpucopy._native", .m_size = -1,
                                 .m_methods = functions};

#define FIND(name) (helpers.name = PyObject_GetAttrString(arrays, #name))

PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *arrays = PyImport_ImportModule("gpucopy._arrays");
    const bool found = arrays && FIND(traits) && FIND(export) && FIND(current_stream) &&
                       FIND(is_lazy) && FIND(type_name) && FIND(first_line);
    Py_XDECREF(arrays);
    return found ? PyModule_Create(&definition) : NULL;
}
