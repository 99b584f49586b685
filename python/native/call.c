#include "call.h"

#include "copiers.h"
#include "loans.h"

enum { DETAIL_BYTES = 256 };

bool call_open(struct call *call, PyObject *arguments, PyObject *stream)
{
    call->device = ON_HOST;
    call->stream_given = stream != Py_None;
    if (call->stream_given && !(call->stream = PyLong_AsVoidPtr(stream)) && PyErr_Occurred())
        return false;
    call->held = Py_BuildValue("[O]", arguments);
    return call->held;
}

static bool follow_stream(struct call *call, const struct reader *reader, Py_ssize_t item,
                          PyObject *object)
{
    void *stream;
    if (!array_stream(reader, object, call->device, &stream))
        return false;
    if (stream == cudaStreamLegacy) // NOLINT(performance-no-int-to-ptr): CUDA's own
        stream = NULL;
    if (call->asked && stream != call->stream)
        return array_fail(reader, item, PyExc_ValueError,
                          "is of a framework whose current stream is not that of the arrays "
                          "before it: say which with stream=");
    call->stream = stream;
    call->asked = reader->traits.class;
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
    return call->stream_given || call->asked == reader->traits.class ||
           follow_stream(call, reader, item, object);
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

struct run {
    cudaError_t (*work)(struct call *call, void *job);
    void *job;
    struct loan *loan; /* until it is handed on */
    char detail[DETAIL_BYTES];
};

static cudaError_t run_with_copier(struct call *call, struct run *run)
{
    struct copier *copier;
    cudaError_t error = copier_take(call->device, &copier);
    if (error) {
        if (error == cudaErrorInvalidValue)
            snprintf(run->detail, sizeof run->detail, "check GPUCOPY_TUNING");
        return error;
    }
    call->copier = copier->handle;
    error = gpucopy_set_aim(call->copier, call->gentle ? GPUCOPY_GENTLE : GPUCOPY_SOONEST);
    if (!error)
        error = run->work(call, run->job);
    if (error)
        snprintf(run->detail, sizeof run->detail, "%s", gpucopy_explain(call->copier));
    copier_give_back(copier);
    return error;
}

static cudaError_t run_and_lend(struct call *call, struct run *run)
{
    enum cudaStreamCaptureStatus capture;
    cudaError_t error = cudaStreamIsCapturing(call->stream, &capture);
    if (error)
        return error;
    call->capturing = capture != cudaStreamCaptureStatusNone;
    error = run_with_copier(call, run);

    /* Work that failed may have queued some of its copies. */
    if (!call->uncapturable.reader && (error || !call->ended)) {
        const cudaError_t lending = call->capturing
                                        ? loan_to_graph(run->loan, call->device, call->stream)
                                        : loan_until_done(run->loan, call->device, call->stream);
        run->loan = NULL;
        error = error ? error : lending;
    }
    return error;
}

static cudaError_t run_and_poll(struct call *call, struct run *run)
{
    const cudaError_t error = run_and_lend(call, run);
    loans_poll(); /* last, so that it passes while the bytes move */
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
        return run_and_poll(call, run);
    if (!(error = cudaSetDevice(call->device))) {
        error = run_and_poll(call, run);
        cudaSetDevice(before);
    }
    return error;
}

bool call_run(struct call *call, cudaError_t (*work)(struct call *call, void *job), void *job)
{
    struct run run = {work, job, loan_new(call->held)};
    if (!run.loan)
        return false;
    PyThreadState *thread = PyEval_SaveThread();
    const struct relaxation relaxation = loans_relax();
    const cudaError_t error = relaxation.error ? relaxation.error : run_on_device(call, &run);
    if (run.loan)
        loan_end(run.loan);
    PyEval_RestoreThread(thread);
    loans_release();
    loans_restore(relaxation);

    if (call->uncapturable.reader)
        return array_fail(call->uncapturable.reader, call->uncapturable.item, PyExc_RuntimeError,
                          "%s, so its copy cannot be captured", call->uncapturable.why);
    return !error || call_fail(error, run.detail);
}
