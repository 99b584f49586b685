/* Events. Their times are the host's, taken as the held work runs. */
#include "tests/emulator/streams.h"

using namespace emulator;

namespace
{

struct Event {
    bool timed;
    Mark mark;                       /* without a stream until it is recorded */
    std::shared_ptr<double> time_us; /* of the latest record */
    bool queried; /* the first query says "not ready", so that a caller's waiting is tested */
};

Handles<cudaEvent_t, Event, EMULATOR_EVENT> events;

bool is_done(const Event &event)
{
    return !event.mark.stream || is_reached(event.mark);
}

} // namespace

void emulator::reset_events()
{
    events.objects.clear();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return call([&] {
        if (flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming))
            return cudaErrorInvalidValue;
        *event = events.add(std::make_shared<Event>(Event{!(flags & cudaEventDisableTiming)}));
        return cudaSuccess;
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return cleanup_call([&] { return events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return call([&] {
        Event &own = *events[event];
        own.time_us = std::make_shared<double>();
        own.mark = hold_event(stream, [time_us = own.time_us] { *time_us = clock_us(); });
        own.queried = false;
        return cudaSuccess;
    });
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return call([&] {
        Event &own = *events[event];
        if (capture_mode_forbids())
            return cudaErrorStreamCaptureUnsupported;
        if (is_done(own))
            return cudaSuccess;
        if (!own.queried || is_stalled(own.mark)) {
            own.queried = true;
            return cudaErrorNotReady;
        }
        run_to(own.mark);
        return context_error();
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return cleanup_call([&] {
        if (capture_mode_forbids())
            return cudaErrorStreamCaptureUnsupported;
        if (!is_done(*events[event]))
            run_to(events[event]->mark);
        return synchronised();
    });
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    return call([&] {
        const Event &first = *events[start], &last = *events[end];
        if (!first.timed || !last.timed || !first.time_us || !last.time_us)
            return cudaErrorInvalidResourceHandle;
        if (!is_done(first) || !is_done(last))
            return cudaErrorNotReady;
        *ms = (float)((*last.time_us - *first.time_us) / 1e3);
        return cudaSuccess;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return call([&] {
        if (flags)
            return cudaErrorInvalidValue;
        if (!is_done(*events[event]))
            hold_wait(stream, events[event]->mark);
        return cudaSuccess;
    });
}
