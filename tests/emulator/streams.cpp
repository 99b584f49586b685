#include "tests/emulator/streams.h"

#include "tests/emulator/pools.h"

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
    return {stream, last_number};
}

Mark hold(cudaStream_t stream, Step step)
{
    const std::shared_ptr<Stream> own = stream_of(stream);
    if (own->capture)
        misuse("only copies, fills and kernels can be captured");
    std::vector<Mark> before;
    for (const auto &[number, other] : busy)
        if (own != other && own->blocking && other->blocking && (own == legacy || other == legacy))
            before.push_back({other, number});
    for (const Mark &mark : before)
        append(own, [mark] { run_to(mark); });
    return append(own, std::move(step));
}

void hold_work(cudaStream_t stream, Step work)
{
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
    postponed.clear();
    held_work = 0;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    return call([&] {
        if (flags != cudaStreamDefault && flags != cudaStreamNonBlocking)
            return cudaErrorInvalidValue;
        *pStream = streams.add(std::make_shared<Stream>());
        streams[*pStream]->blocking = flags == cudaStreamDefault;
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

/* A priority is only a hint. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int)
{
    return cudaStreamCreateWithFlags(pStream, flags);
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
        /* As on a GPU, only work that is queued makes a stream wait for the legacy one. */
        if (own != legacy && own->held.empty())
            return context_error();
        own->queried = !own->queried && !own->held.empty();
        if (own->queried)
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
