#include "call.h"

#include "copiers.h"
#include "holds.h"
#include "module.h"
#include "tensor.h"

static cudaStream_t plain_handle(void *stream)
{
    return stream == cudaStreamLegacy ? NULL : stream; // NOLINT(performance-no-int-to-ptr): CUDA's
}

bool call_open(struct call *call, PyObject *arguments, PyObject *stream)
{
    call->device = ON_HOST;
    call->stream_given = stream != Py_None;
    if (call->stream_given)
        call->stream = plain_handle(PyLong_AsVoidPtr(stream));
    call->held = PyErr_Occurred() ? NULL : Py_BuildValue("[O]", arguments);
    return call->held;
}

PyObject *call_close(struct call *call, bool done)
{
    Py_DECREF(call->held);
    return none_if(done && (call->capturing || call_met_no_bad_index()));
}

static void add_other_stream(struct call *call, cudaStream_t stream)
{
    for (int i = 0; i < call->other_stream_count; i++)
        if (call->other_streams[i] == stream)
            return;
    if (call->other_stream_count < MOST_FRAMEWORKS)
        call->other_streams[call->other_stream_count++] = stream;
}

static bool ask_stream(struct call *call, const struct reader *reader, Py_ssize_t item,
                       PyObject *object)
{
    void *handle;
    if (!array_stream(reader, object, call->device, &handle))
        return false;
    cudaStream_t stream = plain_handle(handle);
    if (!call->stream_given && !call->asked)
        call->stream = stream;
    call->asked = reader->traits.class;
    call->is_its_stream = reader->traits.tells_stream && stream == call->stream;

    if (stream != call->stream && !call->stream_given)
        return array_fail(reader, item, PyExc_ValueError,
                          "is from a framework whose current stream differs from that of the "
                          "arrays before it: choose one with stream=");
    if (stream != call->stream && reader->traits.tells_stream)
        add_other_stream(call, stream);
    return true;
}

bool call_read(struct call *call, struct reader *reader, Py_ssize_t item, PyObject *object,
               struct array *array)
{
    if (!array_read(reader, item, object, array))
        return false;
    if (array->device == ON_HOST)
        return true;
    if (call->device != ON_HOST && call->device != array->device)
        return array_fail(reader, item, PyExc_ValueError,
                          "is on GPU %d, but an array before it is on GPU %d", array->device,
                          call->device);
    call->device = array->device;
    if (call->asked != reader->traits.class && !ask_stream(call, reader, item, object))
        return false;
    array->origin.on_own_stream = call->is_its_stream;
    return true;
}

/* For a call whose arrays are all on the host. */
static bool ask_host_stream(struct call *call)
{
    PyObject *handle = PyObject_CallNoArgs(helpers.host_stream);
    if (!handle)
        return false;
    cudaStream_t stream = plain_handle(PyLong_AsVoidPtr(handle));
    Py_DECREF(handle);
    if (!call->stream_given)
        call->stream = stream;
    else if (stream != call->stream)
        add_other_stream(call, stream);
    return !PyErr_Occurred();
}

cudaError_t call_uses_pinned(struct call *call, struct memory_range range)
{
    return call->waits ? cudaSuccess : hold_add_pinned(call->hold, range);
}

cudaError_t call_check_capture(struct call *call, struct gpucopy_route route,
                               const struct reader *to, const struct reader *from, Py_ssize_t item)
{
    if (!call->capturing || (route.from != GPUCOPY_PAGEABLE && !route_waits(route)))
        return cudaSuccess;
    const bool on_host = route.to != GPUCOPY_DEVICE && route.from != GPUCOPY_DEVICE;
    call->uncapturable.reader = route.to == GPUCOPY_DEVICE ? from : to;
    call->uncapturable.item = item;
    call->uncapturable.why = on_host ? "and its source are on the host" : "is not pinned";
    return cudaErrorStreamCaptureUnsupported;
}

bool call_fail(cudaError_t error, const char *detail)
{
    int driver = -1;
    if (error == cudaErrorInsufficientDriver && !cudaDriverGetVersion(&driver) && driver == 0)
        PyErr_SetString(PyExc_RuntimeError, "gpucopy needs an NVIDIA driver, and found none");
    else
        PyErr_Format(PyExc_RuntimeError, "%s (%s)%s%s", cudaGetErrorString(error),
                     cudaGetErrorName(error), *detail ? ": " : "", detail);
    return false;
}

bool call_fail_index(const char *culprit, const char *fault)
{
    PyErr_Format(PyExc_IndexError, "in %s, %s", culprit, fault);
    return false;
}

bool call_met_no_bad_index(void)
{
    char fault[FAULT_BYTES];
    return !holds_began() || !copiers_met_bad_index(fault) ||
           call_fail_index("an earlier copy_rows", fault);
}

struct run {
    struct work work;
    void *job;
    PyThreadState *thread;
    bool raised; /* an exception */
    bool met_bad_index;
    char detail[FAULT_BYTES];
};

/* The arrays may have unfinished work on their frameworks' current streams, and so may the memory
 * of a destination that has just been allocated. A capture cannot be waited for. */
static cudaError_t follow_other_streams(const struct call *call)
{
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < call->other_stream_count && !error; i++) {
        enum cudaStreamCaptureStatus capture;
        cudaEvent_t event;
        error = cudaStreamIsCapturing(call->other_streams[i], &capture);
        if (error == cudaErrorStreamCaptureImplicit || (!error && capture)) {
            error = cudaSuccess;
        } else if (!error && !(error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming))) {
            if (!(error = cudaEventRecord(event, call->other_streams[i])))
                error = cudaStreamWaitEvent(call->stream, event, 0);
            cudaEventDestroy(event);
        }
    }
    return error;
}

static cudaError_t queue(struct call *call, struct run *run)
{
    cudaError_t error =
        call->non_blocking || call->capturing ? cudaSuccess : follow_other_streams(call);
    if (!error)
        error = gpucopy_set_aim(call->copier, call->gentle ? GPUCOPY_GENTLE : GPUCOPY_SOONEST);
    if (!error)
        error = run->work.queue(call, run->job);
    if (error)
        snprintf(run->detail, sizeof run->detail, "%s", gpucopy_explain(call->copier));

    /* Here, so that they pass while the bytes move. */
    holds_poll();
    if (call->written && call->writer->saw_torch && !call->uncapturable.reader) {
        PyEval_RestoreThread(run->thread);
        run->raised = !tensors_mark_written(call->writer, call->written);
        run->thread = PyEval_SaveThread();
    }
    return error;
}

/* Work that `failed` may have queued some of its copies. */
static cudaError_t wait_or_hold(struct call *call, bool failed)
{
    if (call->uncapturable.reader || (call->ended && !failed))
        return cudaSuccess;
    if (call->waits)
        return cudaStreamSynchronize(call->stream);
    struct hold *hold = call->hold;
    call->hold = NULL;
    return call->capturing ? hold_to_graph(hold, call->device, call->stream)
                           : hold_until_done(hold, call->device, call->stream);
}

static cudaError_t run_with_copier(struct call *call, struct run *run)
{
    enum cudaStreamCaptureStatus capture;
    cudaError_t error = cudaStreamIsCapturing(call->stream, &capture);
    if (error)
        return error;
    call->capturing = capture != cudaStreamCaptureStatusNone;
    call->waits = call->crosses_link && !call->non_blocking && !call->capturing;
    call->ended = false;

    struct copier *copier;
    if ((error = copier_take(call->device, &copier))) {
        if (error == cudaErrorInvalidValue)
            snprintf(run->detail, sizeof run->detail, "check GPUCOPY_TUNING");
        return error;
    }
    call->copier = copier->handle;
    error = queue(call, run);
    const cudaError_t ending = wait_or_hold(call, error != cudaSuccess);
    error = error ? error : ending;

    /* Before another thread can take the handle, and the report with it. */
    run->met_bad_index = call->written && !error && !run->raised && !call->capturing &&
                         copier_met_bad_index(call->copier, run->detail);
    copier_give_back(copier);
    return error;
}

static cudaError_t run_on_device(struct call *call, struct run *run)
{
    int before;
    cudaError_t error = cudaGetDevice(&before);
    if (error)
        return error;
    if (call->device == ON_HOST)
        call->device = before;
    if (call->device == before)
        return run_with_copier(call, run);
    if (!(error = cudaSetDevice(call->device))) {
        error = run_with_copier(call, run);
        cudaSetDevice(before);
    }
    return error;
}

/* The hold was made with every argument, and now keeps only those that need it. */
static bool narrow_hold(const struct call *call, const struct run *run)
{
    struct keeper keeper;
    const bool done =
        keeper_open(&keeper) && run->work.keep(&keeper, run->job) &&
        keeper_apply(&keeper, call->held, call->device, call->stream, call->capturing);
    keeper_close(&keeper);
    return done;
}

bool call_run(struct call *call, struct work work, void *job)
{
    struct run run = {work, job};
    if ((!call->asked && !holds_inherited() && !ask_host_stream(call)) ||
        !(call->hold = hold_new(call->held)))
        return false;
    run.thread = PyEval_SaveThread();
    const struct relaxation relaxation = holds_relax();
    const cudaError_t error = relaxation.error ? relaxation.error : run_on_device(call, &run);
    const bool handed_over = !call->hold;
    if (!handed_over)
        hold_end(call->hold);
    PyEval_RestoreThread(run.thread);
    holds_release();
    holds_restore(relaxation);

    if (run.raised)
        return false;
    if (call->uncapturable.reader)
        return array_fail(call->uncapturable.reader, call->uncapturable.item, PyExc_RuntimeError,
                          "%s, so its copy cannot be captured", call->uncapturable.why);
    if (error)
        return call_fail(error, run.detail);
    return (!handed_over || narrow_hold(call, &run)) &&
           (!run.met_bad_index || call_fail_index("this call or an earlier copy_rows", run.detail));
}
