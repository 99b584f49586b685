#include "trace/sites/peaks.h"

#include "base/memory.h"

#include <stdlib.h>

static double peak_of_calls(const struct trace *trace, const struct scope *scope,
                            enum call_kind takes, enum call_kind gives)
{
    double bytes = 0, peak = NAN;
    FOR_EACH (call, trace->calls, trace->call_count) {
        const struct trace_call *taken = call->kind == takes ? call : NULL;
        if (call->kind == gives && call->allocation != TRACE_NO_CALL)
            taken = &trace->calls[call->allocation];
        if (!taken || !taken->sized || scope_omits(scope, taken->time_us, taken->device))
            continue;
        bytes += call == taken ? (double)taken->bytes : -(double)taken->bytes;
        peak = fmax(peak, bytes);
    }
    return peak;
}

/* An allocation lives from its event up to the one that ends it, both by index. */
struct lifetime {
    size_t end; /* 0 for an event that stands for none */
    bool from_before;
};

/* An address that is handed out again has been freed, whether or not the profiler saw it. */
static struct lifetime *lifetimes_of(const struct trace *trace)
{
    struct lifetime *lifetimes = memory_new(trace->heap_count, sizeof *lifetimes);
    struct numbering addresses = {0};
    size_t *holders = NULL; /* by address: the event's index plus one */
    for (size_t i = 0; i < trace->heap_count; i++) {
        const struct trace_heap_event *event = &trace->heap[i];
        if (event->is_total)
            continue;
        const uint64_t key[] = {event->device, event->address};
        const uint32_t count = addresses.count;
        size_t *holder = NUMBERING_ITEM(&addresses, holders, key);
        if (addresses.count > count && (event->at_end || event->bytes < 0))
            lifetimes[i] = (struct lifetime){event->at_end ? SIZE_MAX : i + 1, true};
        if (event->at_end)
            continue;
        if (*holder)
            lifetimes[*holder - 1].end = i;
        *holder = event->bytes > 0 ? i + 1 : 0;
        if (*holder)
            lifetimes[i].end = SIZE_MAX;
    }
    numbering_free(&addresses);
    free(holders);
    return lifetimes;
}

struct usage {
    double bytes, peak_bytes;
    size_t peak_event;
    double unseen_bytes; /* from before the trace, and never freed in it */
};

static void find_allocator_peak(struct peaks *peaks, const struct trace *trace,
                                const struct scope *scope, bool *alive)
{
    struct lifetime *lifetimes = lifetimes_of(trace);
    struct usage *devices = memory_new(TRACE_MAX_DEVICES, sizeof *devices);
    double *changes = memory_new(trace->heap_count, sizeof *changes);
    for (size_t i = 0; i < trace->heap_count; i++) {
        const double bytes = lifetimes[i].end ? fabs((double)trace->heap[i].bytes) : 0;
        *(lifetimes[i].from_before ? &devices[trace->heap[i].device].bytes : &changes[i]) += bytes;
        if (lifetimes[i].end && lifetimes[i].end != SIZE_MAX)
            changes[lifetimes[i].end - lifetimes[i].from_before] -= bytes;
    }
    FOR_EACH (event, trace->heap, trace->heap_count) {
        struct usage *usage = &devices[event->device];
        if (event->is_total)
            usage->bytes += usage->unseen_bytes = fmax((double)event->bytes - usage->bytes, 0);
    }
    size_t device = 0;
    for (size_t i = 0; i < trace->heap_count; i++) {
        const struct trace_heap_event *event = &trace->heap[i];
        struct usage *usage = &devices[event->device];
        usage->bytes += changes[i];
        if (usage->bytes <= usage->peak_bytes || scope_omits(scope, event->time_us, event->device))
            continue;
        *usage = (struct usage){usage->bytes, usage->bytes, i, usage->unseen_bytes};
        device = usage->bytes > devices[device].peak_bytes ? event->device : device;
    }
    if (trace->out_of_memory.count && devices[trace->out_of_memory.device].peak_bytes > 0)
        device = trace->out_of_memory.device;

    const struct usage usage = devices[device];
    peaks->allocator_device = device;
    peaks->earlier_bytes = usage.unseen_bytes;
    peaks->allocator_bytes = usage.peak_bytes > 0 ? usage.peak_bytes : NAN;
    for (size_t i = 0; usage.peak_bytes > 0 && i < trace->heap_count; i++) {
        const bool before = lifetimes[i].from_before;
        alive[i] = trace->heap[i].device == device && (before || i <= usage.peak_event) &&
                   lifetimes[i].end > usage.peak_event + before;
        peaks->earlier_bytes += alive[i] && before ? fabs((double)trace->heap[i].bytes) : 0;
    }
    free(changes);
    free(devices);
    free(lifetimes);
}

struct peaks peaks_of(const struct trace *trace, const struct scope *scope, bool *alive)
{
    struct peaks peaks = {peak_of_calls(trace, scope, CALL_ALLOC, CALL_FREE),
                          peak_of_calls(trace, scope, CALL_PIN, CALL_UNPIN)};
    find_allocator_peak(&peaks, trace, scope, alive);
    return peaks;
}
