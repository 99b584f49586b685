#include "array.h"

#include "module.h"
#include "tensor.h"

#include <stdarg.h>

#define TABLE_NAME "dlpack_exchange_api"

PyObject *array_name(const struct reader *reader, Py_ssize_t item)
{
    if (!reader->keys)
        return PyUnicode_FromString(reader->name);
    PyObject *key = PySequence_GetItem(reader->keys, item);
    PyObject *name = key ? PyObject_CallFunction(helpers.item_name, "sO", reader->name, key) : NULL;
    Py_XDECREF(key);
    return name;
}

bool array_fail(const struct reader *reader, Py_ssize_t item, PyObject *exception,
                const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyObject *text = PyUnicode_FromFormatV(format, values);
    va_end(values);
    PyObject *name = text ? array_name(reader, item) : NULL;
    if (name)
        PyErr_Format(exception, "%U %U", name, text);
    Py_XDECREF(name);
    Py_XDECREF(text);
    return false;
}

bool array_fail_to_export(const struct reader *reader, Py_ssize_t item)
{
    if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError))
        return false;
    PyObject *class, *reason, *trace;
    PyErr_Fetch(&class, &reason, &trace);
    PyErr_NormalizeException(&class, &reason, &trace);
    PyObject *line = PyObject_CallFunctionObjArgs(helpers.first_line, reason, NULL);
    if (line)
        array_fail(reader, item, class == helpers.NotAnArrayError ? class : PyExc_TypeError,
                   "cannot be copied: %U", line);
    Py_XDECREF(line);
    Py_XDECREF(class);
    Py_XDECREF(reason);
    Py_XDECREF(trace);
    return false;
}

/* Takes over a new reference, or the failure to make one. */
static bool hold(const struct reader *reader, PyObject *object)
{
    const bool held = object && PyList_Append(reader->held, object) == 0;
    Py_XDECREF(object);
    return held;
}

static bool ask_traits(PyTypeObject *class, struct traits *traits)
{
    *traits = (struct traits){class};
    PyObject *answer = PyObject_CallFunctionObjArgs(helpers.traits, class, NULL), *capsule;
    const bool known = answer && PyArg_ParseTuple(answer, "Opppp", &capsule, &traits->is_torch,
                                                  &traits->tells_stream, &traits->is_immutable,
                                                  &traits->takes_writes);
    if (known && PyCapsule_IsValid(capsule, TABLE_NAME)) {
        const DLPackExchangeAPIHeader *header = PyCapsule_GetPointer(capsule, TABLE_NAME);
        while (header && header->version.major != DLPACK_MAJOR_VERSION)
            header = header->prev_api;
        traits->table = (const DLPackExchangeAPI *)header;
    }
    Py_XDECREF(answer);
    return known && (!traits->is_torch || tensor_set_up());
}

static bool learn_class(struct reader *reader, PyTypeObject *class)
{
    static struct traits latest; /* holds a reference to its class */
    if (class == latest.class) {
        reader->traits = latest;
    } else if (ask_traits(class, &reader->traits)) {
        PyObject *earlier = (PyObject *)latest.class;
        Py_INCREF((PyObject *)class);
        latest = reader->traits;
        Py_XDECREF(earlier);
    } else {
        return false;
    }
    /* What the table lends has no read-only flag. PyTorch needs none. */
    reader->borrowed = reader->traits.table &&
                       reader->traits.table->dltensor_from_py_object_no_sync &&
                       (reader->traits.is_torch || !reader->written);
    reader->knows_layout = false;
    *(reader->traits.is_torch ? &reader->saw_torch : &reader->saw_other) = true;
    return true;
}

static bool from_tensor(const DLTensor *tensor, struct array *array)
{
    const DLDeviceType place = tensor->device.device_type;
    const bool on_gpu = place == kDLCUDA || place == kDLCUDAManaged;
    const size_t bits = (size_t)tensor->dtype.bits * tensor->dtype.lanes;
    *array =
        (struct array){.data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL,
                       .device = on_gpu ? tensor->device.device_id : ON_HOST,
                       .type = tensor->dtype,
                       .item_bytes = bits / CHAR_BIT,
                       .axes = tensor->ndim,
                       .shape = tensor->shape,
                       .strides = tensor->strides,
                       .stride_bytes = bits / CHAR_BIT};
    const char *fault = NULL;
    if (!on_gpu && place != kDLCPU && place != kDLCUDAHost)
        fault = "it is neither on the host nor on a CUDA device";
    else if (bits % CHAR_BIT)
        fault = "its elements are not whole bytes";
    if (fault)
        PyErr_SetString(PyExc_TypeError, fault);
    return !fault;
}

/* The capsule is left unused, so it goes on owning the tensor. */
static bool from_capsule(const struct traits *traits, PyObject *capsule, struct array *array)
{
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        const DLManagedTensor *old = PyCapsule_GetPointer(capsule, "dltensor");
        const bool read = from_tensor(&old->dl_tensor, array);
        array->read_only = !traits->takes_writes; /* such a capsule cannot say */
        return read;
    }
    const DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (managed && managed->version.major != DLPACK_MAJOR_VERSION) {
        PyErr_Format(PyExc_TypeError, "it is of DLPack %u", managed->version.major);
        return false;
    }
    if (!managed || !from_tensor(&managed->dl_tensor, array))
        return false;
    /* What is written to a copy would be lost. */
    array->read_only =
        managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED);
    return true;
}

/* See Layout in _arrays.py. */
static bool from_layout(PyObject *layout, struct array *array)
{
    PyObject *address, *shape, *strides;
    Py_ssize_t item_bytes;
    int read_only;
    *array = (struct array){.stride_bytes = 1};
    if (!PyArg_ParseTuple(layout, "OipUnSS", &address, &array->device, &read_only,
                          &array->type_name, &item_bytes, &shape, &strides))
        return false;
    array->data = PyLong_AsVoidPtr(address);
    array->read_only = read_only;
    array->item_bytes = (size_t)item_bytes;
    array->axes = (int)((size_t)PyBytes_Size(shape) / sizeof(int64_t));
    array->shape = (const int64_t *)PyBytes_AsString(shape);
    array->strides = (const int64_t *)PyBytes_AsString(strides);
    return !PyErr_Occurred();
}

static bool export(const struct reader *reader, PyObject *object, struct array *array)
{
    PyObject *owner = object;
    if (reader->borrowed) {
        DLTensor tensor;
        if (reader->traits.table->dltensor_from_py_object_no_sync(object, &tensor) != 0 ||
            !from_tensor(&tensor, array))
            return false;
    } else {
        PyObject *given =
            PyObject_CallFunctionObjArgs(helpers.export, object, reader->stream, NULL);
        if (!hold(reader, given))
            return false;
        const bool is_layout = PyTuple_Check(given);
        if (!(is_layout ? from_layout(given, array) : from_capsule(&reader->traits, given, array)))
            return false;
        owner = is_layout ? object : given;
    }
    array->read_only |= reader->traits.is_immutable;
    array->origin = (struct origin){owner, reader->traits.is_torch};
    return true;
}

bool array_read(struct reader *reader, Py_ssize_t item, PyObject *object, struct array *array)
{
    if (Py_TYPE(object) != reader->traits.class && !learn_class(reader, Py_TYPE(object)))
        return array_fail_to_export(reader, item);
    if (!export(reader, object, array))
        return array_fail_to_export(reader, item);
    if (reader->traits.is_torch && reader->borrowed && !reader->knows_layout)
        reader->knows_layout = tensor_has_known_layout(object);
    if (!array->data && !array_is_empty(array, 0))
        return array_fail(reader, item, PyExc_TypeError, "has no memory of its own");
    if (array->axes > ARRAY_MAX_AXES)
        return array_fail(reader, item, PyExc_ValueError, "has over %d axes", ARRAY_MAX_AXES);
    return !reader->traits.is_torch || tensor_check(reader, item, object, array);
}

bool array_stream(const struct reader *reader, PyObject *object, int device, void **stream)
{
    if (reader->traits.table)
        return reader->traits.table->current_work_stream(kDLCUDA, device, stream) == 0;
    PyObject *handle = PyObject_CallFunction(helpers.current_stream, "Oi", object, device);
    *stream = handle ? PyLong_AsVoidPtr(handle) : NULL;
    Py_XDECREF(handle);
    return !PyErr_Occurred();
}

static PyObject *type_name(const struct array *array)
{
    if (array->type_name)
        return Py_NewRef(array->type_name);
    return PyObject_CallFunction(helpers.type_name, "iii", array->type.code, array->type.bits,
                                 array->type.lanes);
}

static PyObject *shape_of(const struct array *array, int first_axis)
{
    PyObject *shape = PyTuple_New(array->axes - first_axis);
    for (int axis = first_axis; shape && axis < array->axes; axis++) {
        PyObject *length = PyLong_FromLongLong(array->shape[axis]);
        if (!length || PyTuple_SetItem(shape, axis - first_axis, length))
            Py_CLEAR(shape);
    }
    return shape;
}

/* Raises unless the two sides' values, which it takes over, are equal. */
static bool require_equal(const struct reader *to_reader, const struct reader *from_reader,
                          Py_ssize_t item, PyObject *exception, const char *what, PyObject *to,
                          PyObject *from)
{
    const int equal = to && from ? PyObject_RichCompareBool(to, from, Py_EQ) : -1;
    PyObject *other = equal == 0 ? array_name(from_reader, item) : NULL;
    if (other)
        array_fail(to_reader, item, exception, "has %s %S, but %U has %s %S", what, to, other, what,
                   from);
    Py_XDECREF(other);
    Py_XDECREF(to);
    Py_XDECREF(from);
    return equal == 1;
}

bool arrays_match(const struct reader *to_reader, const struct reader *from_reader, Py_ssize_t item,
                  const struct array *to, const struct array *from, int first_axis)
{
    if (to->read_only)
        return array_fail(to_reader, item, PyExc_ValueError, "is read-only");

    const bool same_type = !to->type_name && !from->type_name && to->type.code == from->type.code &&
                           to->type.bits == from->type.bits && to->type.lanes == from->type.lanes;
    if (!same_type) {
        PyObject *name = type_name(to);
        if (!require_equal(to_reader, from_reader, item, PyExc_TypeError, "type", name,
                           name ? type_name(from) : NULL))
            return false;
    }

    bool same_shape = to->axes == from->axes;
    for (int axis = first_axis; same_shape && axis < to->axes; axis++)
        same_shape = to->shape[axis] == from->shape[axis];
    if (same_shape)
        return true;
    PyObject *shape = shape_of(to, first_axis);
    return require_equal(to_reader, from_reader, item, PyExc_ValueError,
                         first_axis ? "rows of shape" : "shape", shape,
                         shape ? shape_of(from, first_axis) : NULL);
}
