/* gpucopy.copy: sorts pairs of arrays by route, and makes one call to the library for each. */
#include "call.h"
#include "copiers.h"
#include "loans.h"
#include "memory.h"
#include "module.h"
#include "prefetch.h"
#include "view.h"

/* Up to this size, packing an array is about as quick as asking whether it is pinned. */
enum { SMALL_BYTES = 16 << 10 };

/* Reading so many pairs takes about as long as the threads that pack them need to wake. */
enum { MANY_PAIRS = 256 };

/* Those that leave the host free come first, so that the link is busy while threads pack. Those
 * that wait for the stream come last, and then all have ended. */
static const struct gpucopy_route routes[] = {
    {GPUCOPY_DEVICE, GPUCOPY_PINNED},   {GPUCOPY_PINNED, GPUCOPY_DEVICE},
    {GPUCOPY_DEVICE, GPUCOPY_DEVICE},   {GPUCOPY_DEVICE, GPUCOPY_PAGEABLE},
    {GPUCOPY_PAGEABLE, GPUCOPY_DEVICE}, {GPUCOPY_PAGEABLE, GPUCOPY_PAGEABLE}};

struct pair {
    struct gpucopy_box box;
    struct gpucopy_route route; /* host memory is pageable until it is found to be pinned */
};

struct job {
    struct reader to, from;
    struct pair *pairs;
    Py_ssize_t count;
    bool any_bytes;
    void *list;                                           /* room for `count` boxes or pieces */
    bool used[GPUCOPY_DEVICE + 1][GPUCOPY_DEVICE + 1][2]; /* by to, from, and being a piece */
};

static bool overlaps_itself(const struct gpucopy_box *piece)
{
    const uintptr_t to = (uintptr_t)piece->to, from = (uintptr_t)piece->from;
    return (to > from ? to - from : from - to) < piece->width;
}

static bool read_pair(struct call *call, struct job *job, Py_ssize_t item, PyObject *to_object,
                      PyObject *from_object)
{
    struct array to, from;
    if (!call_read(call, &job->to, item, to_object, &to) ||
        !call_read(call, &job->from, item, from_object, &from) ||
        !arrays_match(&job->to, &job->from, item, &to, &from, 0))
        return false;

    struct gpucopy_box *box = &job->pairs[item].box;
    const struct view_fault fault = view_fold(&to, &from, 0, box);
    if (fault.text)
        return array_fail(fault.in_source ? &job->from : &job->to, item, PyExc_ValueError, "%s",
                          fault.text);
    if (box->to == box->from && box->to_pitch == box->from_pitch &&
        box->to_slice_pitch == box->from_slice_pitch)
        box->width = 0; /* an array onto itself */
    if (box->width && (box->to == box->from || (box_is_piece(box) && overlaps_itself(box))))
        return array_fail(&job->to, item, PyExc_ValueError, "overlaps its source");

    job->pairs[item].route = (struct gpucopy_route){memory_at_first(&to), memory_at_first(&from)};
    job->any_bytes |= box->width > 0;
    return true;
}

/* A stream that takes turns with the legacy one is called idle while it has yet to wait for that.
 */
static bool is_idle(cudaStream_t stream)
{
    unsigned flags = cudaStreamNonBlocking;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own
    if (stream && stream != cudaStreamLegacy && cudaStreamGetFlags(stream, &flags))
        return false;
    return flags & cudaStreamNonBlocking && cudaStreamQuery(stream) == cudaSuccess;
}

/* Finds out which host arrays are pinned, where that is worth knowing. Pinned memory may pass as
 * pageable but for one thing: it would be read at once, ahead of the stream's earlier work. So once
 * the call has to pack anyway and the stream is idle, small arrays are packed without a question.
 */
static cudaError_t find_routes(struct call *call, struct job *job)
{
    struct memory_map map = {0};
    enum { ALL_PINNED, STREAM_BUSY, STREAM_IDLE } state = ALL_PINNED;
    for (Py_ssize_t item = 0; item < job->count; item++) {
        const struct gpucopy_box *box = &job->pairs[item].box;
        struct gpucopy_route *route = &job->pairs[item].route;
        if (!box->width)
            continue;
        cudaError_t error = cudaSuccess;
        if (route->to != route->from && !(state == STREAM_IDLE && box_bytes(box) <= SMALL_BYTES))
            error =
                route->to == GPUCOPY_DEVICE
                    ? memory_kind(&map, box->from,
                                  box_span(box, box->from_pitch, box->from_slice_pitch),
                                  &route->from)
                    : memory_kind(&map, box->to, box_span(box, box->to_pitch, box->to_slice_pitch),
                                  &route->to);
        if (error || (error = call_check_capture(call, *route, &job->to, &job->from, item)))
            return error;
        const bool packed = route->to == GPUCOPY_PAGEABLE || route->from == GPUCOPY_PAGEABLE;
        if (packed && state == ALL_PINNED && item + 1 < job->count)
            state = is_idle(call->stream) ? STREAM_IDLE : STREAM_BUSY;
        job->used[route->to][route->from][box_is_piece(box)] = true;
    }
    return cudaSuccess;
}

static cudaError_t copy_route(struct call *call, const struct job *job, struct gpucopy_route route,
                              bool as_pieces)
{
    if (!job->used[route.to][route.from][as_pieces])
        return cudaSuccess;
    struct gpucopy_piece *pieces = job->list;
    struct gpucopy_box *boxes = job->list;
    size_t count = 0;
    for (const struct pair *pair = job->pairs; pair < job->pairs + job->count; pair++) {
        if (!pair->box.width || pair->route.to != route.to || pair->route.from != route.from ||
            box_is_piece(&pair->box) != as_pieces)
            continue;
        if (as_pieces)
            pieces[count++] = (struct gpucopy_piece){pair->box.to, pair->box.from, pair->box.width};
        else
            boxes[count++] = pair->box;
    }
    call->ended = route_waits(route);
    return as_pieces ? gpucopy_pieces(call->copier, route, pieces, count, call->stream)
                     : gpucopy_boxes(call->copier, route, boxes, count, call->stream);
}

static cudaError_t copy_all(struct call *call, void *job)
{
    cudaError_t error = find_routes(call, job);
    for (size_t i = 0; !error && i < sizeof routes / sizeof *routes; i++)
        if (!(error = copy_route(call, job, routes[i], true)))
            error = copy_route(call, job, routes[i], false);
    return error;
}

/* Calls between the steps would take a twentieth of its time. */
__attribute__((flatten)) static bool read_pairs(struct call *call, struct job *job, PyObject *to,
                                                PyObject *from)
{
    job->count = PyTuple_Size(to);
    if (job->count != PyTuple_Size(from)) {
        PyErr_Format(PyExc_ValueError, "dst has length %zd, but src has length %zd", job->count,
                     PyTuple_Size(from));
        return false;
    }
    job->pairs = PyMem_New(struct pair, (size_t)job->count);
    job->list = PyMem_New(struct gpucopy_box, (size_t)job->count);
    if (!job->pairs || !job->list)
        return PyErr_NoMemory();
    if (job->count >= MANY_PAIRS && loans_began())
        copiers_wake();
    for (Py_ssize_t item = 0; item < job->count; item++) {
        prefetch_after(&job->to, to, item, job->count);
        prefetch_after(&job->from, from, item, job->count);
        if (!read_pair(call, job, item, PyTuple_GetItem(to, item), PyTuple_GetItem(from, item)))
            return false;
    }
    return true;
}

PyObject *native_copy(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *to, *from, *keys, *stream;
    struct call call = {0};
    if (!PyArg_ParseTuple(arguments, "O!O!OOp", &PyTuple_Type, &to, &PyTuple_Type, &from, &keys,
                          &stream, &call.gentle) ||
        !call_open(&call, arguments, stream))
        return NULL;
    keys = keys == Py_None ? NULL : keys;
    struct job job = {.to = {"dst", keys, call.held, stream, .written = true},
                      .from = {"src", keys, call.held, stream}};
    const bool done =
        read_pairs(&call, &job, to, from) && (!job.any_bytes || call_run(&call, copy_all, &job));
    PyMem_Free(job.pairs);
    PyMem_Free(job.list);
    Py_DECREF(call.held);
    return done ? Py_NewRef(Py_None) : NULL;
}
