#include "trace/sites/costs.h"

#include "base/memory.h"
#include "trace/spans.h"

#include <math.h>
#include <stdlib.h>

struct device {
    struct spans kernels, busy;           /* `busy` has copies and queued work too */
    struct spans accounted;               /* and this the calls as well */
    double copies_us, calls_us, waits_us; /* how far each has been counted */
    double lead_us; /* how far the host was ahead of the GPU, until it waited */
};

static struct span span_of(struct trace_work work)
{
    return (struct span){work.time_us, work.time_us + work.duration_us};
}

/* The part of the span that is neither counted yet nor in `taken`. */
static double claim(struct span span, double *counted_us, const struct spans *taken)
{
    span.from_us = fmax(span.from_us, *counted_us);
    *counted_us = fmax(*counted_us, span.to_us);
    return fmax(span.to_us - span.from_us - spans_within(taken, span), 0);
}

/* Where the file has no calls, a short pause between two copies is all that shows of them. */
static struct span host_span(const struct trace *trace, const struct trace_call *call)
{
    const struct trace_call *last = call - (call > trace->calls);
    const bool follows =
        call->implied && !call->thread && last->kind == call->kind && call_is_copy(call->kind);
    return (struct span){follows ? fmax(last->time_us, call->time_us - TRACE_LOOP_PAUSE_US)
                                 : call->time_us,
                         call->time_us + call->duration_us};
}

/* Work that is queued and does not start waits for another GPU or process, and not for the host. */
static struct span queued_span(const struct trace *trace, struct trace_work work)
{
    const struct trace_call *call = work.call == TRACE_NO_CALL ? NULL : &trace->calls[work.call];
    return (struct span){call && call->thread ? call->time_us + call->duration_us + TRACE_LATENCY_US
                                              : INFINITY,
                         work.time_us};
}

/* Adds those of the closed set's spans from `*next` on that start before that time. Sets that are
 * joined in order of time stay small, and seldom need sorting. */
static void add_until(struct spans *spans, const struct spans *from, size_t *next, double time_us)
{
    for (; *next < from->count && from->items[*next].from_us < time_us; ++*next)
        spans_add(spans, from->items[*next]);
}

static void find_busy_spans(struct device *devices, const struct trace *trace)
{
    size_t next[TRACE_MAX_DEVICES] = {0};
    struct spans *queued = memory_new(TRACE_MAX_DEVICES, sizeof *queued);
    FOR_EACH (kernel, trace->kernels, trace->kernel_count) {
        spans_add(&devices[kernel->device].kernels, span_of(*kernel));
        spans_add(&queued[kernel->device], queued_span(trace, *kernel));
        spans_add(&queued[kernel->device], span_of(*kernel));
    }
    for (size_t i = 0; i < TRACE_MAX_DEVICES; i++) {
        spans_close(&devices[i].kernels);
        spans_close(&queued[i]);
    }
    FOR_EACH (copy, trace->copies, trace->copy_count) {
        const uint32_t i = copy->work.device;
        add_until(&devices[i].busy, &queued[i], &next[i], copy->work.time_us);
        spans_add(&devices[i].busy, queued_span(trace, copy->work));
        spans_add(&devices[i].busy, span_of(copy->work));
    }
    for (size_t i = 0; i < TRACE_MAX_DEVICES; i++) {
        add_until(&devices[i].busy, &queued[i], &next[i], INFINITY);
        spans_free(&queued[i]);
        spans_close(&devices[i].busy);
    }
    free(queued);
}

/* Only the time after a call that blocks is looked up in these. */
static void find_accounted_spans(struct device *devices, const struct trace *trace)
{
    bool blocks = false;
    FOR_EACH (call, trace->calls, trace->call_count)
        blocks |= call->blocks;
    if (!blocks)
        return;
    size_t next[TRACE_MAX_DEVICES] = {0};
    FOR_EACH (call, trace->calls, trace->call_count) {
        struct device *d = &devices[call->device];
        if (call->kind >= SITE_KINDS)
            continue;
        const struct span span = host_span(trace, call);
        add_until(&d->accounted, &d->busy, &next[call->device], span.from_us);
        spans_add(&d->accounted, span);
    }
    for (size_t i = 0; i < TRACE_MAX_DEVICES; i++) {
        add_until(&devices[i].accounted, &devices[i].busy, &next[i], INFINITY);
        spans_close(&devices[i].accounted);
    }
}

/* A synchronization leaves the GPU idle until the host sends more work. It is charged for that only
 * up to the time by which the host had been ahead, since the GPU would have been idle for the rest
 * anyway. */
static double idle_after(struct device *d, struct span call)
{
    d->lead_us = fmax(d->lead_us, spans_within(&d->busy, call));
    const double work_us = spans_next(&d->busy, call.to_us);
    if (!isfinite(work_us))
        return 0;
    const struct span after = {call.to_us, fmin(work_us, call.to_us + d->lead_us)};
    const double us = claim(after, &d->waits_us, &d->accounted);
    d->lead_us -= us;
    return us;
}

struct call_cost *costs_of(const struct trace *trace)
{
    struct call_cost *costs = memory_new(trace->call_count, sizeof *costs);
    struct device *devices = memory_new(TRACE_MAX_DEVICES, sizeof *devices);
    find_busy_spans(devices, trace);
    find_accounted_spans(devices, trace);
    FOR_EACH (copy, trace->copies, trace->copy_count) {
        struct device *d = &devices[copy->work.device];
        struct call_cost *cost = &costs[copy->work.call];
        cost->gpu_us += copy->work.duration_us;
        /* A kernel does not overlap a migration: it stalls until the pages arrive. */
        cost->exposed_us += copy->migrates
                                ? copy->work.duration_us
                                : (float)claim(span_of(copy->work), &d->copies_us, &d->kernels);
    }
    for (size_t i = 0; i < trace->call_count; i++) {
        const struct trace_call *call = &trace->calls[i];
        struct device *d = &devices[call->device];
        const struct span span = host_span(trace, call);
        if (call->kind >= SITE_KINDS)
            continue;
        costs[i].after_us = call->blocks ? (float)idle_after(d, span) : 0;
        costs[i].idle_us = (float)claim(span, &d->calls_us, &d->busy) + costs[i].after_us;
    }
    for (struct device *d = devices; d < devices + TRACE_MAX_DEVICES; d++) {
        spans_free(&d->kernels);
        spans_free(&d->busy);
        spans_free(&d->accounted);
    }
    free(devices);
    return costs;
}
