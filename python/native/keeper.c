#include "keeper.h"

#include "module.h"

bool keeper_open(struct keeper *keeper)
{
    *keeper = (struct keeper){PyList_New(0), PyList_New(0), PyList_New(0)};
    return keeper->kept && keeper->kept_tensors && keeper->recorded;
}

void keeper_close(struct keeper *keeper)
{
    Py_XDECREF(keeper->kept);
    Py_XDECREF(keeper->kept_tensors);
    Py_XDECREF(keeper->recorded);
}

/* Pageable memory has been read already. A framework reuses GPU memory in the order of its current
 * stream, and holding that back would make a loop that runs ahead of the GPU take ever more. */
bool keeper_add(struct keeper *keeper, PyObject *array, struct origin origin,
                enum gpucopy_memory memory)
{
    if (memory == GPUCOPY_PAGEABLE)
        return true;
    if (origin.on_own_stream)
        return !origin.is_torch || PyList_Append(keeper->recorded, array) == 0;
    return PyList_Append(keeper->kept, origin.owner) == 0 &&
           (!origin.is_torch || PyList_Append(keeper->kept_tensors, array) == 0);
}

/* A tensor that is copied on a side stream has often been allocated on the default one, so the
 * allocator is told of the copy. That takes ten times as long as reading the tensor. */
bool keeper_apply(struct keeper *keeper, PyObject *held, int device, cudaStream_t stream,
                  bool capturing)
{
    if (PyList_Size(keeper->recorded) && stream && !capturing) {
        PyObject *none = PyObject_CallFunction(helpers.record_stream, "OiK", keeper->recorded,
                                               device, (unsigned long long)(uintptr_t)stream);
        if (!none)
            return false;
        Py_DECREF(none);
    }
    if (PyList_Size(keeper->kept_tensors)) {
        PyObject *storages =
            PyObject_CallFunctionObjArgs(helpers.KeptStorages, keeper->kept_tensors, NULL);
        const bool added = storages && PyList_Append(keeper->kept, storages) == 0;
        Py_XDECREF(storages);
        if (!added)
            return false;
    }
    return PyList_SetSlice(held, 0, PY_SSIZE_T_MAX, keeper->kept) == 0;
}
