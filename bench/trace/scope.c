#include "trace/scope.h"

#include "base/memory.h"
#include "base/text.h"

static double origin_of(const struct trace *trace)
{
    double us = trace->heap_count ? trace->heap->time_us : INFINITY;
    FOR_EACH (call, trace->calls, trace->call_count)
        if (call->kind != CALL_WAIT && call->kind != CALL_LAUNCH &&
            call->omission != OMIT_NO_RECORD)
            return fmin(us, call->time_us);
    return isfinite(us) ? us : 0;
}

struct scope scope_of(const struct trace *trace, const struct scope_request *request)
{
    /* Without --from, what comes before the first copy is part of the trace too. */
    const double origin_us = origin_of(trace);
    return (struct scope){request->device, request->from_us > 0 ? origin_us + request->from_us : 0,
                          origin_us + request->to_us,
                          request->host_pinned ? TRACE_PINNED : TRACE_PAGEABLE};
}

size_t scope_busiest_device(const struct trace *trace, const struct scope *scope)
{
    if (trace->out_of_memory.count)
        return trace->out_of_memory.device;
    const struct scope window = {SCOPE_ALL_DEVICES, scope->from_us, scope->to_us};
    const double unusable_weight =
        1e-9; /* so that a device with only such calls beats one with none */
    double usable[TRACE_MAX_DEVICES] = {0};
    size_t busiest = 0;
    FOR_EACH (call, trace->calls, trace->call_count)
        if (!scope_omits(&window, call->time_us, 0))
            usable[call->device] +=
                call->omission || call->kind == CALL_WAIT || call->kind == CALL_LAUNCH
                    ? unusable_weight
                    : 1;
    FOR_EACH (event, trace->heap, trace->heap_count)
        usable[event->device] += !scope_omits(&window, event->time_us, 0);
    for (size_t device = 1; device < TRACE_MAX_DEVICES; device++)
        busiest = usable[device] > usable[busiest] ? device : busiest;
    return busiest;
}

char *scope_devices(const struct trace *trace)
{
    bool seen[TRACE_MAX_DEVICES] = {0};
    FOR_EACH (call, trace->calls, trace->call_count)
        seen[call->device] = true;
    FOR_EACH (event, trace->heap, trace->heap_count)
        seen[event->device] = true;
    char *text = text_copy("");
    for (size_t device = 0; device < TRACE_MAX_DEVICES; device++)
        if (seen[device])
            text_append(&text, "%s%zu", *text ? ", " : "", device);
    return text;
}
