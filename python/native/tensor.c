/* Each question to PyTorch costs about as much as reading the tensor, so each is asked only of the
 * tensors that it can concern. */
#include "tensor.h"

#include "module.h"
#include "tensor_layout.h"

#include <dlfcn.h>

/* No storage has this many bytes. */
static const uintptr_t beyond_any_offset = (uintptr_t)1 << 41;

/* Through Python, each of these takes as long as reading the tensor. They are null until they have
 * been found in PyTorch's libraries, which stay loaded. */
static struct {
    int32_t (*storage_offset)(const void *handle, int64_t *offset);
    bool (*requires_grad)(const void *description);
} direct;

/* torch.autograd.forward_ad, and its name for the number of dual levels less one. */
static PyObject *forward_ad, *current_level;

bool tensor_set_up(void)
{
    if (forward_ad)
        return true;
    void *library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        *(void **)&direct.storage_offset = dlsym(library, "aoti_torch_get_storage_offset");
        *(void **)&direct.requires_grad = dlsym(library, "_ZNK3c1010TensorImpl13requires_gradEv");
        dlclose(library);
    }
    if (!current_level && !(current_level = PyUnicode_InternFromString("_current_level")))
        return false;
    forward_ad = PyObject_CallNoArgs(helpers.forward_ad);
    return forward_ad;
}

/* `_cdata` is the address of the description. All tensors have one struct, so the first tells. */
bool tensor_has_known_layout(PyObject *tensor)
{
    static enum answer known;
    if (known == UNASKED) {
        PyObject *address = PyObject_GetAttrString(tensor, "_cdata");
        const void *description = address ? PyLong_AsVoidPtr(address) : NULL;
        Py_XDECREF(address);
        PyErr_Clear();
        known = description && description == description_of(tensor) ? YES : NO;
    }
    return known == YES;
}

/* PyTorch conjugates and negates lazily, by a flag that DLPack drops. It can be on a complex
 * tensor, and on the imaginary part of one, whose elements never touch. An axis of length 1 may
 * have any stride. */
static bool may_be_lazy(const struct array *array)
{
    if (array->type.code != kDLFloat)
        return array->type.code == kDLComplex;
    for (int axis = array->axes; axis-- > 0;)
        if (array->shape[axis] > 1 && (!array->strides || array->strides[axis] == 1))
            return false;
    return true;
}

/* Takes over what a helper returned: None, or a text that continues the item's name. */
static bool has_no_fault(const struct reader *reader, Py_ssize_t item, PyObject *fault)
{
    if (!fault)
        return array_fail_to_export(reader, item);
    const bool sound = fault == Py_None || array_fail(reader, item, PyExc_ValueError, "%U", fault);
    Py_DECREF(fault);
    return sound;
}

/* A view of a freed storage has its offset for an address. */
static bool check_storage(const struct reader *reader, Py_ssize_t item, PyObject *object,
                          const struct array *array)
{
    if ((uintptr_t)array->data >= beyond_any_offset || array_is_empty(array, 0))
        return true;
    int64_t offset;
    if (!reader->knows_layout || !direct.storage_offset ||
        direct.storage_offset(handle_of(object), &offset) != 0) {
        PyObject *answer = PyObject_CallMethod(object, "storage_offset", NULL);
        if (!answer)
            return array_fail_to_export(reader, item);
        offset = PyLong_AsLongLong(answer);
        Py_DECREF(answer);
    }
    return (size_t)offset * array->item_bytes != (uintptr_t)array->data ||
           array_fail(reader, item, PyExc_TypeError, "is a view of a storage that has been freed");
}

/* Takes over a reference to a number, or the failure to make one. */
static bool is_at_least(PyObject *number, long least, enum answer *answer)
{
    if (number)
        *answer = PyLong_AsLong(number) >= least ? YES : NO;
    Py_XDECREF(number);
    return number;
}

static bool check_gradient(const struct reader *reader, Py_ssize_t item, PyObject *object,
                           const struct array *array)
{
    struct autograd *state = reader->autograd;
    if (array->type.code == kDLInt || array->type.code == kDLUInt || array->type.code == kDLBool)
        return true;
    if (!state->has_tangents &&
        !is_at_least(PyObject_GetAttr(forward_ad, current_level), 0, &state->has_tangents))
        return false;
    if (state->has_tangents == NO) {
        if (reader->knows_layout && direct.requires_grad &&
            !direct.requires_grad(description_of(object)))
            return true;
        if (!state->tracks_gradients &&
            !is_at_least(PyObject_CallNoArgs(helpers.is_grad_enabled), 1, &state->tracks_gradients))
            return false;
        if (state->tracks_gradients == NO)
            return true;
    }
    return has_no_fault(
        reader, item, PyObject_CallFunction(helpers.gradient_fault, "Oi", object, reader->written));
}

bool tensor_check(const struct reader *reader, Py_ssize_t item, PyObject *object,
                  const struct array *array)
{
    return check_storage(reader, item, object, array) &&
           (!may_be_lazy(array) ||
            has_no_fault(reader, item,
                         PyObject_CallFunctionObjArgs(helpers.lazy_fault, object, NULL))) &&
           check_gradient(reader, item, object, array);
}

bool tensors_mark_written(const struct reader *reader, PyObject *arrays)
{
    PyObject *none = PyObject_CallFunctionObjArgs(helpers.mark_written, arrays,
                                                  reader->saw_other ? Py_False : Py_True, NULL);
    Py_XDECREF(none);
    return none;
}
