#include "index.h"

#include "holds.h"

static bool make_room(struct side *side, int64_t count)
{
    side->count = count;
    side->checked = PyMem_New(int64_t, (size_t)count);
    side->index = (struct gpucopy_index){side->checked, GPUCOPY_INT64, GPUCOPY_PAGEABLE};
    return side->checked || PyErr_NoMemory();
}

static bool is_row(const struct side *side, int64_t index)
{
    return index >= 0 && index < side->pool.shape[0];
}

/* `value` is what the user wrote, as a new reference. */
static bool fail_range(const struct side *side, int64_t place, PyObject *value)
{
    if (value)
        PyErr_Format(PyExc_IndexError, "%s[%lld] is %S, but %s has %lld rows",
                     side->index_reader.name, (long long)place, value, side->reader.name,
                     (long long)side->pool.shape[0]);
    Py_XDECREF(value);
    return false;
}

static bool fail_type(const struct side *side, Py_ssize_t place, PyObject *value)
{
    PyErr_Clear();
    PyErr_Format(PyExc_TypeError, "%s[%zd] is %R, not an integer", side->index_reader.name, place,
                 value);
    return false;
}

static bool read_numbers(struct side *side, PyObject *numbers)
{
    if (!make_room(side, PyTuple_Size(numbers)))
        return false;
    for (Py_ssize_t i = 0; i < side->count; i++) {
        PyObject *number = PyTuple_GetItem(numbers, i);
        if (PyBool_Check(number))
            return fail_type(side, i, number);
        side->checked[i] = PyNumber_AsSsize_t(number, NULL);
        if (is_row(side, side->checked[i]))
            continue;
        if (!PyErr_Occurred())
            return fail_range(side, i, Py_NewRef(number));
        return PyErr_ExceptionMatches(PyExc_TypeError) && fail_type(side, i, number);
    }
    return true;
}

static int64_t integer_at(const char *address, DLDataType type)
{
    const bool is_signed = type.code == kDLInt;
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        int64_t i64;
    } value; /* NumPy's arrays need not be aligned */
    switch (type.bits) {
    case 8:
        memcpy(&value, address, sizeof value.u8);
        return is_signed ? (int8_t)value.u8 : (int64_t)value.u8;
    case 16:
        memcpy(&value, address, sizeof value.u16);
        return is_signed ? (int16_t)value.u16 : (int64_t)value.u16;
    case 32:
        memcpy(&value, address, sizeof value.u32);
        return is_signed ? (int32_t)value.u32 : (int64_t)value.u32;
    default:
        memcpy(&value, address, sizeof value.i64);
        return value.i64;
    }
}

/* A copy within the host follows the stream, whose work may still write a pinned index. Under
 * non_blocking only the copies of this package are waited for. */
static cudaError_t wait_if_pinned(struct call *call, void *first_byte)
{
    enum gpucopy_memory kind;
    char byte;
    call->ended = true;
    if (call->non_blocking && !holds_use((struct memory_range){(uintptr_t)first_byte, 1}))
        return cudaSuccess;
    const cudaError_t error = gpucopy_memory_of(first_byte, &kind, NULL);
    if (error || kind != GPUCOPY_PINNED || call->capturing)
        return error;
    return gpucopy_pieces(call->copier, (struct gpucopy_route){GPUCOPY_PAGEABLE, GPUCOPY_PINNED},
                          &(struct gpucopy_piece){&byte, first_byte, 1}, 1, call->stream);
}

bool index_read_values(struct call *call, struct side *side)
{
    const struct array *index = &side->given;
    if (!index->data || index->device != ON_HOST || !side->count)
        return true;
    if (!call_run(call, (struct work){wait_if_pinned}, index->data))
        return false;
    const int64_t step = array_step(index, 0);
    for (int64_t i = 0; i < side->count; i++) {
        const int64_t row = side->checked[i] = integer_at(index->data + i * step, index->type);
        if (!is_row(side, row))
            return fail_range(side, i,
                              index->type.code == kDLInt
                                  ? PyLong_FromLongLong(row)
                                  : PyLong_FromUnsignedLongLong((uint64_t)row));
    }
    return true;
}

static bool read_device_index(struct side *side, const struct array *index)
{
    if (index->type.code != kDLInt || index->type.bits < 32)
        return array_fail(&side->index_reader, 0, PyExc_TypeError,
                          "is on the GPU, so it must be of type int32 or int64");
    side->count = index->shape[0];
    if (side->count > 1 && array_step(index, 0) != (int64_t)index->item_bytes)
        return array_fail(&side->index_reader, 0, PyExc_ValueError,
                          "is on the GPU, so it must be contiguous");
    const enum gpucopy_index_type type = index->type.bits == 32 ? GPUCOPY_INT32 : GPUCOPY_INT64;
    side->index = (struct gpucopy_index){index->data, type, GPUCOPY_DEVICE};
    return true;
}

bool index_read(struct call *call, struct side *side)
{
    PyObject *object = side->index_object;
    side->count = side->pool.shape[0];
    if (object == Py_None)
        return true;
    if (PyTuple_Check(object))
        return read_numbers(side, object);

    struct array index;
    if (!call_read(call, &side->index_reader, 0, object, &index))
        return false;
    if (index.type_name || (index.type.code != kDLInt && index.type.code != kDLUInt) ||
        index.type.lanes != 1 || index.type.bits > 64)
        return array_fail(&side->index_reader, 0, PyExc_TypeError, "must hold plain integers");
    if (index.axes != 1)
        return array_fail(&side->index_reader, 0, PyExc_ValueError, "has %d axes, not 1",
                          index.axes);
    side->given = index;
    return index.device == ON_HOST ? make_room(side, index.shape[0])
                                   : read_device_index(side, &index);
}
