/* The part of a trace that is imported: one device, and one window of time. */
#pragma once

#include "trace/trace.h"

struct scope {
    double origin_us;      /* the first copy or allocation */
    double from_us, to_us; /* counted from there; the end is not included */
    size_t device;
    enum trace_memory host; /* what TRACE_HOST is taken for */
};

/* A copy's kind: between which memories it runs. */
struct route {
    enum trace_memory from, to;
};

static inline bool scope_spans(const struct scope *scope, double time_us)
{
    return time_us - scope->origin_us >= scope->from_us &&
           time_us - scope->origin_us < scope->to_us;
}

static inline enum omission scope_omits(const struct scope *scope, double time_us, size_t device)
{
    if (!scope_spans(scope, time_us))
        return OMIT_OUTSIDE_WINDOW;
    return device == scope->device ? OMIT_NOTHING : OMIT_OTHER_DEVICE;
}

static inline bool scope_routes(const struct scope *scope, const struct trace_copy *copy,
                                struct route route)
{
    return (copy->from == TRACE_HOST ? scope->host : copy->from) == route.from &&
           (copy->to == TRACE_HOST ? scope->host : copy->to) == route.to;
}
