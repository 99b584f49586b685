/* gpucopy.copy_rows: two pools and their index lists, as one call to the library. */
#include "index.h"
#include "module.h"
#include "region.h"
#include "view.h"

struct job {
    struct side to, from;
    struct gpucopy_row_copy rows;
    struct gpucopy_route route;
    bool needs_buffer; /* a row may be both read and written */
};

static bool read_side(struct call *call, struct side *side)
{
    if (!call_read(call, &side->reader, 0, side->pool_object, &side->pool))
        return false;
    if (side->pool.axes == 0)
        return array_fail(&side->reader, 0, PyExc_ValueError, "has no axis, and so no rows");
    return index_read(call, side);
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

static struct region pool_region(const struct gpucopy_row_copy *rows, bool written)
{
    return (struct region){(uintptr_t)(written ? rows->to : rows->from), rows->bytes,
                           written ? rows->to_rows : rows->from_rows, 1,
                           written ? rows->to_pitch : rows->from_pitch};
}

static bool is_on_gpu(const struct side *side)
{
    return side->index.memory == GPUCOPY_DEVICE;
}

static size_t row_at(const struct side *side, size_t i)
{
    return side->checked ? (size_t)side->checked[i] : i;
}

static bool is_marked(const unsigned char *bits, size_t row)
{
    return bits[row / CHAR_BIT] >> row % CHAR_BIT & 1;
}

static bool mark_written_rows(const struct job *job, unsigned char *written)
{
    for (size_t i = 0; i < job->rows.count; i++) {
        const size_t row = row_at(&job->to, i);
        if (is_marked(written, row))
            return array_fail(&job->to.index_reader, 0, PyExc_IndexError, "names row %zu twice",
                              row);
        written[row / CHAR_BIT] |= (unsigned char)(1U << row % CHAR_BIT);
    }
    return true;
}

static bool reads_written_row(const struct job *job, const unsigned char *written)
{
    const struct gpucopy_row_copy *rows = &job->rows;
    if (is_on_gpu(&job->from) || rows->to != rows->from || rows->to_pitch != rows->from_pitch)
        return true; /* for all that is known */
    for (size_t i = 0; i < rows->count; i++)
        if (row_at(&job->from, i) < rows->to_rows && is_marked(written, row_at(&job->from, i)))
            return true;
    return false;
}

/* An index on the GPU is read while rows are written. */
static bool check_apart(const struct job *job, const struct side *side)
{
    const struct region index = {(uintptr_t)side->index.list,
                                 job->rows.count * side->given.item_bytes, 1, 1};
    return !is_on_gpu(side) || !regions_overlap(index, pool_region(&job->rows, true)) ||
           array_fail(&side->index_reader, 0, PyExc_ValueError, "overlaps dst: pass a clone of it");
}

/* The library finds a row that an index on the GPU names twice. */
static bool resolve_overlap(struct job *job)
{
    if (!check_apart(job, &job->to) || !check_apart(job, &job->from))
        return false;
    job->needs_buffer =
        regions_overlap(pool_region(&job->rows, true), pool_region(&job->rows, false));
    if (is_on_gpu(&job->to) || (!job->to.checked && !job->needs_buffer))
        return true;
    unsigned char *written = PyMem_Calloc(job->rows.to_rows / CHAR_BIT + 1, 1);
    if (!written)
        return PyErr_NoMemory();
    const bool distinct = mark_written_rows(job, written);
    job->needs_buffer = job->needs_buffer && reads_written_row(job, written);
    PyMem_Free(written);
    return distinct;
}

enum direction { SAVE_DST, READ_SRC, WRITE_DST };

/* Between one pool's rows and the buffer, in which they lie in the index's order. */
static cudaError_t exchange(const struct call *call, const struct job *job, void *buffer,
                            enum direction direction)
{
    const enum gpucopy_memory memory =
        job->route.to == GPUCOPY_DEVICE ? GPUCOPY_DEVICE : GPUCOPY_PAGEABLE;
    struct gpucopy_row_copy rows = job->rows;
    if (direction == SAVE_DST) {
        rows.from = rows.to;
        rows.from_rows = rows.to_rows;
        rows.from_pitch = rows.to_pitch;
        rows.from_index = rows.to_index;
    }
    if (direction == WRITE_DST) {
        rows.from = buffer;
        rows.from_rows = rows.count;
        rows.from_pitch = 0;
        rows.from_index.list = NULL;
    } else {
        rows.to = buffer;
        rows.to_rows = rows.count;
        rows.to_pitch = 0;
        rows.to_index.list = NULL;
    }
    return gpucopy_rows(call->copier, (struct gpucopy_route){memory, memory}, &rows, call->stream);
}

/* Reads every row before it writes any, as `dst[i] = src[j]` does. Saving the destination first
 * lets a row that a bad index leaves out keep its bytes. */
static cudaError_t copy_by_way_of(void *buffer, const struct call *call, const struct job *job)
{
    cudaError_t error = is_on_gpu(&job->from) ? exchange(call, job, buffer, SAVE_DST) : cudaSuccess;
    if (!error)
        error = exchange(call, job, buffer, READ_SRC);
    return error ? error : exchange(call, job, buffer, WRITE_DST);
}

static cudaError_t copy_buffered(const struct call *call, const struct job *job)
{
    const size_t bytes = job->rows.count * job->rows.bytes;
    void *buffer;
    cudaError_t error;
    if (job->route.to != GPUCOPY_DEVICE) {
        buffer = malloc(bytes);
        error = buffer ? copy_by_way_of(buffer, call, job) : cudaErrorMemoryAllocation;
        free(buffer);
    } else if (!(error = cudaMallocAsync(&buffer, bytes, call->stream))) {
        error = copy_by_way_of(buffer, call, job);
        const cudaError_t freeing = cudaFreeAsync(buffer, call->stream);
        error = error ? error : freeing;
    }
    return error;
}

static cudaError_t find_kind(struct call *call, struct region pool, enum gpucopy_memory *kind)
{
    struct memory_map map = {0};
    const cudaError_t error =
        *kind == GPUCOPY_DEVICE ? cudaSuccess : memory_kind(&map, region_bounds(pool), kind);
    return error || *kind != GPUCOPY_PINNED ? error : call_uses_pinned(call, region_bounds(pool));
}

static cudaError_t copy_rows(struct call *call, void *context)
{
    struct job *job = context;
    cudaError_t error;
    if ((error = find_kind(call, pool_region(&job->rows, true), &job->route.to)) ||
        (error = find_kind(call, pool_region(&job->rows, false), &job->route.from)) ||
        (error = call_check_capture(call, job->route, &job->to.reader, &job->from.reader, 0)))
        return error;
    call->ended = route_waits(job->route);
    return job->needs_buffer ? copy_buffered(call, job)
                             : gpucopy_rows(call->copier, job->route, &job->rows, call->stream);
}

static bool keep_side(struct keeper *keeper, const struct side *side, enum gpucopy_memory memory)
{
    return keeper_add(keeper, side->pool_object, side->pool.origin, memory) &&
           (!is_on_gpu(side) ||
            keeper_add(keeper, side->index_object, side->given.origin, GPUCOPY_DEVICE));
}

static bool keep_both(struct keeper *keeper, const void *context)
{
    const struct job *job = context;
    return keep_side(keeper, &job->to, job->route.to) &&
           keep_side(keeper, &job->from, job->route.from);
}

static bool run(struct call *call, struct job *job)
{
    job->route =
        (struct gpucopy_route){memory_at_first(&job->to.pool), memory_at_first(&job->from.pool)};
    call->crosses_link = job->route.to != job->route.from;
    call->writer = &job->to.reader;
    call->written = PyTuple_Pack(1, job->to.pool_object);
    const bool done = call->written && call_run(call, (struct work){copy_rows, keep_both}, job);
    Py_XDECREF(call->written);
    return done;
}

PyObject *native_copy_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *to, *to_index, *from, *from_index, *stream;
    struct call call = {0};
    if (!PyArg_ParseTuple(arguments, "OOOOOpp", &to, &to_index, &from, &from_index, &stream,
                          &call.gentle, &call.non_blocking) ||
        !call_open(&call, arguments, stream))
        return NULL;
    struct job job = {.to = {{"dst", NULL, call.held, stream, &call.autograd, .written = true},
                             {"dst_index", NULL, call.held, stream, &call.autograd},
                             to,
                             to_index},
                      .from = {{"src", NULL, call.held, stream, &call.autograd},
                               {"src_index", NULL, call.held, stream, &call.autograd},
                               from,
                               from_index}};
    const bool done = read_side(&call, &job.to) && read_side(&call, &job.from) && describe(&job) &&
                      index_read_values(&call, &job.to) && index_read_values(&call, &job.from) &&
                      (!job.rows.count || (resolve_overlap(&job) && run(&call, &job)));
    PyMem_Free(job.to.checked);
    PyMem_Free(job.from.checked);
    return call_close(&call, done);
}
