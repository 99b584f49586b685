/* The part of a trace that is looked at: one device or all, and one window of time. */
#pragma once

#include "trace/trace.h"

#include <math.h>

enum { SCOPE_ALL_DEVICES = TRACE_MAX_DEVICES };

/* As the user gives it. */
struct scope_request {
    size_t device;
    double from_us, to_us; /* from the first copy or allocation; the end is not included */
    bool host_pinned;      /* where the trace does not say */
};
#define SCOPE_WHOLE ((struct scope_request){SCOPE_ALL_DEVICES, 0, INFINITY})

struct scope {
    size_t device;
    double from_us, to_us;  /* in the trace's own time */
    enum trace_memory host; /* what TRACE_HOST is taken for */
};

struct scope scope_of(const struct trace *trace, const struct scope_request *request);

/* The GPU that ran out of memory, or else the one with the most to import in the window. */
size_t scope_busiest_device(const struct trace *trace, const struct scope *scope);

/* All that the trace has, as text for the caller to free: "0, 1". */
char *scope_devices(const struct trace *trace);

static inline enum omission scope_omits(const struct scope *scope, double time_us, size_t device)
{
    if (time_us < scope->from_us || time_us >= scope->to_us)
        return OMIT_OUTSIDE_WINDOW;
    return device == scope->device || scope->device == SCOPE_ALL_DEVICES ? OMIT_NOTHING
                                                                         : OMIT_OTHER_DEVICE;
}

static inline enum trace_memory scope_memory(const struct scope *scope, enum trace_memory memory)
{
    return memory == TRACE_HOST ? scope->host : memory;
}
