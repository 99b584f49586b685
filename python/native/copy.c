/* gpucopy.copy: sorts pairs of arrays by route, and makes one call to the library for each. */
#include "call.h"
#include "copiers.h"
#include "holds.h"
#include "memory.h"
#include "module.h"
#include "pair.h"
#include "region.h"
#include "tensor_layout.h"
#include "view.h"

/* Up to this size, packing an array is about as quick as asking whether it is pinned. */
enum { SMALL_BYTES = 16 << 10 };

/* Reading so many pairs takes about as long as the threads that pack them need to wake. */
enum { MANY_PAIRS = 128 };

/* Those that leave the host free come first, so that PCIe is busy while threads pack. Those
 * that wait for the stream come last, and then all have ended. */
static const struct gpucopy_route routes[] = {
    {GPUCOPY_DEVICE, GPUCOPY_PINNED},   {GPUCOPY_PINNED, GPUCOPY_DEVICE},
    {GPUCOPY_DEVICE, GPUCOPY_DEVICE},   {GPUCOPY_DEVICE, GPUCOPY_PAGEABLE},
    {GPUCOPY_PAGEABLE, GPUCOPY_DEVICE}, {GPUCOPY_PAGEABLE, GPUCOPY_PAGEABLE}};

struct job {
    struct reader to, from;
    PyObject *to_arrays, *from_arrays;
    struct pair *pairs;
    Py_ssize_t count;
    bool any_bytes, any_on_gpu, any_at_once;
    void *list;                                           /* room for `count` boxes or pieces */
    bool used[GPUCOPY_DEVICE + 1][GPUCOPY_DEVICE + 1][2]; /* by to, from, and being a piece */
};

static bool read_pair(struct call *call, struct job *job, Py_ssize_t item, PyObject *to_object,
                      PyObject *from_object)
{
    struct array to, from;
    if (!call_read(call, &job->to, item, to_object, &to) ||
        !call_read(call, &job->from, item, from_object, &from) ||
        !arrays_match(&job->to, &job->from, item, &to, &from, 0))
        return false;

    struct pair *pair = &job->pairs[item];
    struct gpucopy_box *box = &pair->box;
    const struct view_fault fault = view_fold(&to, &from, 0, box);
    if (fault.text)
        return array_fail(fault.in_source ? &job->from : &job->to, item, PyExc_ValueError, "%s",
                          fault.text);
    if (box->to == box->from && box->to_pitch == box->from_pitch &&
        box->to_slice_pitch == box->from_slice_pitch)
        box->width = 0; /* an array onto itself */

    pair->route = (struct gpucopy_route){memory_at_first(&to), memory_at_first(&from)};
    pair->to = to.origin;
    pair->from = from.origin;
    pair->overwritten = pair->at_once = false;
    if (box->width) {
        job->any_bytes = true;
        job->any_on_gpu |= to.device != ON_HOST || from.device != ON_HOST;
        call->crosses_link |= pair->route.to != pair->route.from;
    }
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

/* Queued work can touch pinned memory only. Under non_blocking, a few arrays within the host must
 * not hold up a list for the GPU, so they then follow only the copies of this package. */
static cudaError_t find_host_order(const struct call *call, const struct job *job,
                                   struct memory_map *map, struct pair *pair)
{
    pair->at_once = true;
    for (int written = 0; written < 2 && pair->at_once; written++) {
        const struct memory_range bounds = region_bounds(box_side(&pair->box, written));
        enum gpucopy_memory kind;
        const cudaError_t error = memory_kind(map, bounds, &kind);
        if (error)
            return error;
        pair->at_once = kind == GPUCOPY_PAGEABLE ||
                        (call->non_blocking && job->any_on_gpu && !holds_use(bounds));
    }
    return cudaSuccess;
}

static cudaError_t find_link_route(struct call *call, struct memory_map *map, struct pair *pair)
{
    const bool is_download = pair->route.from == GPUCOPY_DEVICE;
    enum gpucopy_memory *kind = is_download ? &pair->route.to : &pair->route.from;
    const struct memory_range bounds = region_bounds(box_side(&pair->box, is_download));
    const cudaError_t error = memory_kind(map, bounds, kind);
    return error || *kind != GPUCOPY_PINNED ? error : call_uses_pinned(call, bounds);
}

/* Finds out which host arrays are pinned, where that is worth knowing. Pinned memory may pass as
 * pageable, but the library would then wait for a busy stream. So once the call has to pack anyway
 * and the stream is idle, small arrays are packed without a question. */
static cudaError_t find_routes(struct call *call, struct job *job)
{
    struct memory_map map = {0};
    enum { ALL_PINNED, STREAM_BUSY, STREAM_IDLE } state = ALL_PINNED;
    for (Py_ssize_t item = 0; item < job->count; item++) {
        struct pair *pair = &job->pairs[item];
        const struct gpucopy_route *route = &pair->route;
        if (pair->overwritten)
            pair->box.width = 0;
        if (!pair->box.width)
            continue;
        cudaError_t error = cudaSuccess;
        if (route->to == GPUCOPY_PAGEABLE && route->from == GPUCOPY_PAGEABLE)
            error = find_host_order(call, job, &map, pair);
        else if (route->to != route->from &&
                 !(state == STREAM_IDLE && box_bytes(&pair->box) <= SMALL_BYTES))
            error = find_link_route(call, &map, pair);
        if (error || (error = call_check_capture(call, *route, &job->to, &job->from, item)))
            return error;
        job->any_at_once |= pair->at_once;
        if (pair->at_once)
            continue;
        const bool packed = route->to == GPUCOPY_PAGEABLE || route->from == GPUCOPY_PAGEABLE;
        if (packed && state == ALL_PINNED && item + 1 < job->count)
            state = is_idle(call->stream) ? STREAM_IDLE : STREAM_BUSY;
        job->used[route->to][route->from][box_is_piece(&pair->box)] = true;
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
        if (!pair->box.width || pair->at_once || pair->route.to != route.to ||
            pair->route.from != route.from || box_is_piece(&pair->box) != as_pieces)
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

static void copy_on_host(const struct gpucopy_box *box)
{
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++)
            memcpy((char *)box->to + z * box->to_slice_pitch + y * box->to_pitch,
                   (const char *)box->from + z * box->from_slice_pitch + y * box->from_pitch,
                   box->width);
}

static cudaError_t copy_all(struct call *call, void *context)
{
    struct job *job = context;
    call->ended = true;
    cudaError_t error = find_routes(call, job);
    for (size_t i = 0; !error && i < sizeof routes / sizeof *routes; i++)
        if (!(error = copy_route(call, job, routes[i], true)))
            error = copy_route(call, job, routes[i], false);
    for (Py_ssize_t item = 0; !error && job->any_at_once && item < job->count; item++)
        if (job->pairs[item].at_once)
            copy_on_host(&job->pairs[item].box);
    return error;
}

static bool keep_all(struct keeper *keeper, const void *context)
{
    const struct job *job = context;
    for (Py_ssize_t item = 0; item < job->count; item++) {
        const struct pair *pair = &job->pairs[item];
        if (pair->box.width &&
            !(keeper_add(keeper, PyTuple_GetItem(job->to_arrays, item), pair->to, pair->route.to) &&
              keeper_add(keeper, PyTuple_GetItem(job->from_arrays, item), pair->from,
                         pair->route.from)))
            return false;
    }
    return true;
}

/* This is half the time of a long list of small tensors, and calls between its steps would add a
 * twentieth. Packing sources meanwhile gains nothing, since it slows this by as much. */
__attribute__((flatten)) static bool read_pairs(struct call *call, struct job *job)
{
    PyObject *to = job->to_arrays, *from = job->from_arrays;
    job->count = PyTuple_Size(to);
    /* One block, since malloc would give several back to the system after each long list. */
    _Static_assert(sizeof(struct gpucopy_box) <= OVERLAP_ROOM_BYTES, "the room serves both");
    if (job->count <= UINT32_MAX)
        job->pairs = PyMem_Malloc((size_t)job->count * (sizeof *job->pairs + OVERLAP_ROOM_BYTES));
    if (!job->pairs)
        return PyErr_NoMemory();
    job->list = job->pairs + job->count;
    if (job->count >= MANY_PAIRS && holds_began())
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
    if (!PyArg_ParseTuple(arguments, "OO!O!Opp", &keys, &PyTuple_Type, &to, &PyTuple_Type, &from,
                          &stream, &call.gentle, &call.non_blocking) ||
        !call_open(&call, arguments, stream))
        return NULL;
    keys = keys == Py_None ? NULL : keys;
    struct job job = {.to = {"dst", keys, call.held, stream, &call.autograd, .written = true},
                      .from = {"src", keys, call.held, stream, &call.autograd},
                      .to_arrays = to,
                      .from_arrays = from};
    call.writer = &job.to;
    call.written = to;
    const bool done =
        read_pairs(&call, &job) &&
        pairs_resolve_overlap(job.pairs, (size_t)job.count, job.list, &job.to, &job.from) &&
        (!job.any_bytes || call_run(&call, (struct work){copy_all, keep_all}, &job));
    PyMem_Free(job.pairs);
    return call_close(&call, done);
}
