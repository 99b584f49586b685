/* gpucopy.copy_rows: two pools and their index lists, as one call to the library. */
#include "call.h"
#include "copiers.h"
#include "memory.h"
#include "module.h"
#include "view.h"

/* A pool, and which of its rows take part. */
struct side {
    struct reader reader, index_reader;
    struct array pool;
    struct gpucopy_index index;
    int64_t *checked; /* a host list's own copy, which no other thread can change */
    int64_t count;
};

struct job {
    struct side to, from;
    struct gpucopy_row_copy rows;
};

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

static bool read_host_index(struct side *side, const struct array *index)
{
    if (!make_room(side, index->shape[0]))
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

static bool read_index(struct call *call, struct side *side, PyObject *object)
{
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
    return index.device == ON_HOST ? read_host_index(side, &index)
                                   : read_device_index(side, &index);
}

static bool read_side(struct call *call, struct side *side, PyObject *pool, PyObject *index)
{
    if (!call_read(call, &side->reader, 0, pool, &side->pool))
        return false;
    if (side->pool.axes == 0)
        return array_fail(&side->reader, 0, PyExc_ValueError, "has no axis, and so no rows");
    return read_index(call, side, index);
}

static bool find_pitch(const struct side *side, size_t bytes, size_t *pitch)
{
    const int64_t step = side->pool.shape[0] > 1 ? array_step(&side->pool, 0) : (int64_t)bytes;
    *pitch = (size_t)step;
    return step >= (int64_t)bytes || array_fail(&side->reader, 0, PyExc_ValueError,
                                                "is a view whose rows overlap or run backwards");
}

static bool describe(struct job *job)
{
    const struct side *to = &job->to, *from = &job->from;
    if (!arrays_match(&to->reader, &from->reader, 0, &to->pool, &from->pool, 1))
        return false;
    if (to->count != from->count) {
        PyErr_Format(PyExc_ValueError, "%s has length %lld, but %s has length %lld",
                     to->index.list ? to->index_reader.name : to->reader.name, (long long)to->count,
                     from->index.list ? from->index_reader.name : from->reader.name,
                     (long long)from->count);
        return false;
    }
    if (to->count == 0 || array_is_empty(&to->pool, 1))
        return true;
    if (!to->pool.shape[0] || !from->pool.shape[0])
        return array_fail(to->pool.shape[0] ? &from->reader : &to->reader, 0, PyExc_IndexError,
                          "has no rows");

    struct gpucopy_box row;
    if (view_fold(&to->pool, &from->pool, 1, &row).text || !box_is_piece(&row))
        return array_fail(&to->reader, 0, PyExc_ValueError,
                          "and src must have rows without gaps, laid out alike");
    job->rows = (struct gpucopy_row_copy){.to = row.to,
                                          .from = row.from,
                                          .to_rows = (size_t)to->pool.shape[0],
                                          .from_rows = (size_t)from->pool.shape[0],
                                          .to_index = to->index,
                                          .from_index = from->index,
                                          .bytes = row.width,
                                          .count = (size_t)to->count};
    return find_pitch(to, row.width, &job->rows.to_pitch) &&
           find_pitch(from, row.width, &job->rows.from_pitch);
}

static cudaError_t copy_rows(struct call *call, void *context)
{
    const struct job *job = context;
    const struct gpucopy_row_copy *rows = &job->rows;
    struct gpucopy_route route = {memory_at_first(&job->to.pool), memory_at_first(&job->from.pool)};
    struct memory_map map = {0};
    cudaError_t error = cudaSuccess;
    if (route.to != GPUCOPY_DEVICE)
        error = memory_kind(&map, rows->to, (rows->to_rows - 1) * rows->to_pitch + rows->bytes,
                            &route.to);
    if (route.from != GPUCOPY_DEVICE && !error)
        error = memory_kind(&map, rows->from,
                            (rows->from_rows - 1) * rows->from_pitch + rows->bytes, &route.from);
    if (error || (error = call_check_capture(call, route, &job->to.reader, &job->from.reader, 0)))
        return error;
    call->ended = route_waits(route);
    return gpucopy_rows(call->copier, route, rows, call->stream);
}

bool rows_none_skipped(void)
{
    if (!copiers_skipped_rows())
        return true;
    PyErr_SetString(PyExc_IndexError, "an index on the GPU was out of range in this call or an "
                                      "earlier copy_rows; every other row was copied");
    return false;
}

PyObject *native_copy_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *to, *to_index, *from, *from_index, *stream;
    struct call call = {0};
    if (!PyArg_ParseTuple(arguments, "OOOOOp", &to, &to_index, &from, &from_index, &stream,
                          &call.gentle) ||
        !call_open(&call, arguments, stream))
        return NULL;
    struct job job = {
        .to = {{"dst", NULL, call.held, stream, .written = true},
               {"dst_index", NULL, call.held, stream}},
        .from = {{"src", NULL, call.held, stream}, {"src_index", NULL, call.held, stream}}};
    const bool done = read_side(&call, &job.to, to, to_index) &&
                      read_side(&call, &job.from, from, from_index) && describe(&job) &&
                      (!job.rows.count || call_run(&call, copy_rows, &job)) &&
                      (call.capturing || rows_none_skipped());
    PyMem_Free(job.to.checked);
    PyMem_Free(job.from.checked);
    Py_DECREF(call.held);
    return done ? Py_NewRef(Py_None) : NULL;
}
