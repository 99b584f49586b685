#include "tests/emulator/streams.h"

#include "tests/emulator/pools.h"

#include <cuda.h>
#include <deque>
#include <utility>

namespace emulator
{

static unsigned long long last_id;
static thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

struct Stream {
    bool blocking = true; /* whether it takes turns with the legacy stream */
    std::deque<std::pair<size_t, Step>> held;
    std::unique_ptr<Capture> capture;
    bool queried = false; /* as an event */
    unsigned long long id = ++last_id;
    int priority = 0;
    bool green = false;
    bool stalled = false; /* by a test, or by waiting for a stream that is */

    /* As on a GPU, a stream that holds nothing but events counts as idle, even while those wait for
     * the legacy stream. */
    bool only_follows_legacy = false;

    /* The kernels of its last step, if the last of them lets the next start early. */
    std::weak_ptr<std::vector<Step>> open_kernels;
};

static Handles<cudaStream_t, Stream, EMULATOR_STREAM> streams;
static const std::shared_ptr<Stream> legacy = std::make_shared<Stream>();

/* Streams that hold something, destroyed ones too, by the number of their last step. */
static std::map<size_t, std::shared_ptr<Stream>> busy;
static size_t last_number;
static size_t held_work;
static std::vector<Step> postponed;

bool is_legacy(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy; // NOLINT(performance-no-int-to-ptr): CUDA's own
}

static std::shared_ptr<Stream> stream_of(cudaStream_t handle)
{
    if (handle != cudaStreamPerThread) // NOLINT(performance-no-int-to-ptr): CUDA's own
        return is_legacy(handle) ? legacy : streams[handle];
    static thread_local const auto own = std::make_shared<Stream>();
    return own;
}

static Mark append(const std::shared_ptr<Stream> &stream, Step step)
{
    if (!stream->held.empty())
        busy.erase(stream->held.back().first);
    stream->held.emplace_back(++last_number, std::move(step));
    busy[last_number] = stream;
    stream->only_follows_legacy = false;
    return {stream, last_number};
}

/* The work of other streams that the stream's next step must follow. */
static std::vector<Mark> turns_before(const std::shared_ptr<Stream> &own)
{
    std::vector<Mark> before;
    for (const auto &[number, other] : busy)
        if (own != other && own->blocking && other->blocking && (own == legacy || other == legacy))
            before.push_back({other, number});
    return before;
}

Mark hold(cudaStream_t stream, Step step)
{
    const std::shared_ptr<Stream> own = stream_of(stream);
    if (own->capture)
        misuse("only copies, fills and kernels can be captured");
    for (const Mark &mark : turns_before(own)) {
        own->stalled |= is_stalled(mark);
        append(own, [mark] { run_to(mark); });
    }
    return append(own, std::move(step));
}

static bool seems_idle(const Stream &stream)
{
    return &stream != legacy.get() && (stream.held.empty() || stream.only_follows_legacy);
}

bool only_awaits_its_turn(cudaStream_t stream)
{
    const std::shared_ptr<Stream> own = stream_of(stream);
    return (own->held.empty() || own->only_follows_legacy) && !turns_before(own).empty();
}

Mark hold_event(cudaStream_t stream, Step step)
{
    const std::shared_ptr<Stream> own = stream_of(stream);
    const bool follows_legacy = seems_idle(*own) && own->blocking && !legacy->held.empty();
    Mark mark = hold(stream, std::move(step));
    own->only_follows_legacy = follows_legacy;
    return mark;
}

void hold_wait(cudaStream_t stream, const Mark &mark)
{
    stream_of(stream)->stalled |= is_stalled(mark);
    stream_of(stream)->open_kernels.reset();
    hold(stream, [mark] { run_to(mark); });
}

bool is_stalled(const Mark &mark)
{
    return mark.stream->stalled && !is_reached(mark);
}

void hold_work(cudaStream_t stream, Step work)
{
    const std::shared_ptr<Stream> own = stream_of(stream);
    own->open_kernels.reset();
    counters.plain_work += !own->priority && !own->green;
    if (const auto &capture = capture_of(stream))
        return capture->graph.steps.push_back(std::move(work));
    held_work++;
    hold(stream, [work = std::move(work)] {
        if (!context_error())
            work();
        if (--held_work == 0)
            for (const Step &step : std::exchange(postponed, {}))
                step();
    });
}

void hold_kernel(cudaStream_t stream, Step kernel, bool overlaps, bool lets_next_start)
{
    const std::shared_ptr<Stream> own = stream_of(stream);
    std::shared_ptr<std::vector<Step>> kernels = own->open_kernels.lock();
    if (!kernels || !overlaps || !turns_before(own).empty()) {
        kernels = std::make_shared<std::vector<Step>>();
        hold_work(stream, [kernels] {
            for (auto last = kernels->rbegin(); last != kernels->rend() && !context_error(); ++last)
                (*last)();
        });
    }
    kernels->push_back(std::move(kernel));
    own->open_kernels = lets_next_start ? kernels : nullptr;
}

void after_held_work(Step step)
{
    if (held_work)
        postponed.push_back(std::move(step));
    else
        step();
}

bool is_reached(const Mark &mark)
{
    return mark.stream->held.empty() || mark.stream->held.front().first > mark.number;
}

void run_to(const Mark &mark)
{
    if (is_stalled(mark))
        misuse("deadlock: the host waits for a stream that is stalled");
    while (!is_reached(mark)) {
        const auto [number, step] = std::move(mark.stream->held.front());
        mark.stream->held.pop_front();
        busy.erase(number);
        step();
    }
}

void run_stream(cudaStream_t stream)
{
    run_to(hold(stream, [] {}));
}

void run_all()
{
    /* The latest first: the order least kind to streams that should have waited for each other. */
    while (!busy.empty())
        run_to({busy.rbegin()->second, busy.rbegin()->first});
}

cudaError_t synchronised()
{
    pools_trim();
    return context_error();
}

std::unique_ptr<Capture> &capture_of(cudaStream_t stream)
{
    return stream_of(stream)->capture;
}

bool capture_forbids()
{
    bool any = false;
    for (const auto &[handle, stream] : streams.objects)
        if (stream->capture)
            any = stream->capture->invalidated = true;
    return any;
}

bool capture_mode_forbids()
{
    bool any = false;
    for (const auto &[handle, stream] : streams.objects) {
        Capture *capture = stream->capture.get();
        if (!capture || capture->mode == cudaStreamCaptureModeRelaxed ||
            thread_mode == cudaStreamCaptureModeRelaxed)
            continue;
        if (capture->thread == std::this_thread::get_id() ||
            (capture->mode == cudaStreamCaptureModeGlobal && thread_mode == capture->mode))
            any = capture->invalidated = true;
    }
    return any;
}

void reset_streams()
{
    for (const auto &[number, stream] : std::exchange(busy, {}))
        stream->held.clear();
    streams.objects.clear();
    legacy->stalled = false;
    postponed.clear();
    held_work = 0;
}

} // namespace emulator

using namespace emulator;

/* A priority changes no order. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    return call([&] {
        if (flags != cudaStreamDefault && flags != cudaStreamNonBlocking)
            return cudaErrorInvalidValue;
        *pStream = streams.add(std::make_shared<Stream>());
        streams[*pStream]->blocking = flags == cudaStreamDefault;
        streams[*pStream]->priority = priority;
        return cudaSuccess;
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    return call([&] {
        if (leastPriority)
            *leastPriority = 0;
        if (greatestPriority)
            *greatestPriority = -5;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    return cudaStreamCreateWithPriority(pStream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId)
{
    return call([&] {
        *streamId = stream_of(hStream)->id;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags)
{
    return call([&] {
        *flags = stream_of(hStream)->blocking ? cudaStreamDefault : cudaStreamNonBlocking;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int *priority)
{
    return call([&] {
        *priority = stream_of(hStream)->priority;
        return cudaSuccess;
    });
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    static char contexts[2];
    const auto body = [&] {
        *pctx = (CUcontext)&contexts[stream_of(hStream)->green];
        return cudaSuccess;
    };
    return (CUresult)driver_call(body, OnFailure::skip, __func__);
}

void emulator_make_green(cudaStream_t stream)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    stream_of(stream)->green = true;
}

void emulator_stall(cudaStream_t stream)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    hold_work(stream, [] {});
    stream_of(stream)->stalled = true;
}

void emulator_resume()
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    for (const auto &[number, stream] : busy)
        stream->stalled = false;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode)
{
    std::swap(*mode, thread_mode);
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return call([&] {
        const std::shared_ptr<Stream> own = stream_of(stream);
        if (own->capture && capture_forbids())
            return cudaErrorStreamCaptureUnsupported;
        if (seems_idle(*own))
            return context_error();
        own->queried = !own->queried && !own->held.empty();
        if (own->queried || own->stalled)
            return cudaErrorNotReady;
        run_stream(stream);
        return context_error();
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return cleanup_call([&] { return streams.remove(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return cleanup_call([&] {
        if (capture_of(stream) && capture_forbids())
            return cudaErrorStreamCaptureUnsupported;
        if (!seems_idle(*stream_of(stream)))
            run_stream(stream);
        return synchronised();
    });
}

cudaError_t cudaDeviceSynchronize()
{
    return cleanup_call([&] {
        if (capture_forbids())
            return cudaErrorStreamCaptureUnsupported;
        run_all();
        return synchronised();
    });
}
