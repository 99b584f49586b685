#include "module.h"

#include "call.h"
#include "copiers.h"
#include "holds.h"

struct helpers helpers;

static PyObject *native_synchronize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    if (!holds_began())
        return none_if(true);
    PyThreadState *thread = PyEval_SaveThread();
    const struct relaxation relaxation = holds_relax();
    const cudaError_t error = holds_wait();
    PyEval_RestoreThread(thread);
    holds_release();
    holds_restore(relaxation);
    return none_if(error ? call_fail(error, "") : call_met_no_bad_index());
}

static void exit_with_failure(void)
{
    exit(EXIT_FAILURE);
}

static PyObject *native_shut_down(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    if (holds_inherited())
        return none_if(true);
    PyThreadState *thread = PyEval_SaveThread();
    holds_stop();
    holds_wait();
    char fault[FAULT_BYTES];
    const bool right = !copiers_met_bad_index(fault);
    copiers_destroy();
    PyEval_RestoreThread(thread);
    holds_release();

    /* Python prints what an exit handler raises, but still exits with 0. This runs after all else.
     */
    if (!right)
        Py_AtExit(exit_with_failure);
    return none_if(right || call_fail_index("an earlier copy_rows", fault));
}

static PyMethodDef functions[] = {{"copy", native_copy, METH_VARARGS},
                                  {"copy_rows", native_copy_rows, METH_VARARGS},
                                  {"synchronize", native_synchronize, METH_NOARGS},
                                  {"shut_down", native_shut_down, METH_NOARGS},
                                  {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gpucopy._native", .m_size = -1,
                                 .m_methods = functions};

static PyObject *find(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

#define FIND(module, name) (helpers.name = find("gpucopy." #module, #name))

PyMODINIT_FUNC PyInit__native(void)
{
    const bool found =
        FIND(_arrays, NotAnArrayError) && FIND(_arrays, traits) && FIND(_arrays, export) &&
        FIND(_arrays, current_stream) && FIND(_arrays, host_stream) && FIND(_arrays, type_name) &&
        FIND(_arrays, first_line) && FIND(_torch, lazy_fault) && FIND(_torch, forward_ad) &&
        FIND(_torch, is_grad_enabled) && FIND(_torch, gradient_fault) &&
        FIND(_torch, mark_written) && FIND(_torch, KeptStorages) && FIND(_torch, record_stream) &&
        FIND(_trees, item_name);
    return found ? PyModule_Create(&definition) : NULL;
}
