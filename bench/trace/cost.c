#include "trace/cost.h"

#include "base/memory.h"

#include <math.h>

/* The origin goes first: a double holds a time since 1970 only to a quarter of a microsecond. */
static struct span span_of(const struct scope *scope, double time_us, double duration_us)
{
    const double from_us = time_us - scope->origin_us;
    return (struct span){from_us, from_us + duration_us};
}

/* Without --from, what comes before the first copy is part of the trace too. */
static struct span clipped(const struct scope *scope, struct span span)
{
    return (struct span){scope->from_us > 0 ? fmax(span.from_us, scope->from_us) : span.from_us,
                         fmin(span.to_us, scope->to_us)};
}

static void widen(struct span *extent, struct span span)
{
    *extent = (struct span){fmin(extent->from_us, span.from_us), fmax(extent->to_us, span.to_us)};
}

static struct span extent_of(const struct trace *trace, const struct scope *scope)
{
    struct span extent = {0, 0};
    FOR_EACH (copy, trace->copies, trace->copy_count)
        widen(&extent, span_of(scope, copy->time_us, copy->duration_us));
    FOR_EACH (call, trace->calls, trace->call_count)
        widen(&extent, span_of(scope, call->time_us, call->duration_us));
    FOR_EACH (kernel, trace->kernels, trace->kernel_count)
        widen(&extent, span_of(scope, kernel->time_us, kernel->duration_us));
    FOR_EACH (step, trace->steps, trace->step_count)
        widen(&extent, span_of(scope, step->time_us, step->duration_us));
    FOR_EACH (event, trace->heap, trace->heap_count)
        widen(&extent, span_of(scope, event->time_us, 0));
    return clipped(scope, extent);
}

struct backdrop backdrop_of(const struct trace *trace, const struct scope *scope)
{
    struct backdrop b = {trace, scope, extent_of(trace, scope)};
    FOR_EACH (kernel, trace->kernels, trace->kernel_count)
        if (kernel->device == scope->device)
            spans_add(&b.kernels, span_of(scope, kernel->time_us, kernel->duration_us));
    spans_close(&b.kernels);

    FOR_EACH (span, b.kernels.items, b.kernels.count)
        spans_add(&b.busy, *span);
    FOR_EACH (copy, trace->copies, trace->copy_count)
        if (copy->device == scope->device)
            spans_add(&b.busy, span_of(scope, copy->time_us, copy->duration_us));
    spans_close(&b.busy);

    /* Only whole steps count, or the mean would be too low. */
    FOR_EACH (step, trace->steps, trace->step_count) {
        const struct span span = span_of(scope, step->time_us, step->duration_us);
        if (span.from_us < b.extent.from_us || span.to_us > b.extent.to_us)
            continue;
        spans_add(&b.steps, span);
        b.step_count++;
    }
    spans_close(&b.steps);
    return b;
}

void backdrop_free(struct backdrop *backdrop)
{
    spans_free(&backdrop->kernels);
    spans_free(&backdrop->busy);
    spans_free(&backdrop->steps);
}

/* A route's copies, all of them or those of the steps. */
struct tally {
    struct spans running, issuing;
};

static void tally_add(struct tally *tally, const struct scope *scope, size_t bytes,
                      struct span copy, struct span call)
{
    /* No host stages a copy slower than this. A call that takes longer to get its copy started is
     * waiting for other work, which the trace need not show. */
    static const double staged_bytes_a_us = 1000;
    const double ready_us = call.from_us + TRACE_LOOP_PAUSE_US + (double)bytes / staged_bytes_a_us;
    const struct span before = {call.from_us, fmin(call.to_us, ready_us)};
    const struct span after = {copy.from_us, fmax(copy.to_us, call.to_us)};
    spans_add(&tally->running, clipped(scope, copy));
    spans_add(&tally->issuing, clipped(scope, before));
    spans_add(&tally->issuing, clipped(scope, after));
}

static struct copy_time tally_close(struct tally *tally, const struct backdrop *b, size_t parts)
{
    spans_close(&tally->running);
    spans_close(&tally->issuing);
    spans_bridge(&tally->issuing, TRACE_LOOP_PAUSE_US, &b->busy);
    const double us = spans_length(&tally->running), divisor = (double)size_max(parts, 1);
    const double exposed_us = us - spans_overlap(&tally->running, &b->kernels);
    const double idle_us = spans_length(&tally->issuing) - spans_overlap(&tally->issuing, &b->busy);
    spans_free(&tally->running);
    spans_free(&tally->issuing);
    return (struct copy_time){us / divisor, fmax(exposed_us, 0) / divisor,
                              us > 0 ? fmax(idle_us, 0) / divisor : 0};
}

struct cost cost_of(const struct backdrop *b, struct route route)
{
    struct cost cost = {0};
    struct tally whole = {0}, stepped = {0};
    size_t waited = 0;
    FOR_EACH (copy, b->trace->copies, b->trace->copy_count) {
        if (copy->omission || scope_omits(b->scope, copy->time_us, copy->device) ||
            !scope_routes(b->scope, copy, route))
            continue;
        const struct trace_call *call = trace_call_of(b->trace, copy);
        const struct span running = span_of(b->scope, copy->time_us, copy->duration_us);
        const struct span calling = call ? span_of(b->scope, call->time_us, call->duration_us)
                                         : (struct span){running.from_us, running.from_us};
        cost.count++;
        cost.bytes = size_add(cost.bytes, copy->bytes);
        waited += call && call->waits;
        tally_add(&whole, b->scope, copy->bytes, running, calling);
        /* Steps are marked on the host, which the GPU may be far behind. */
        if (spans_hold(&b->steps, calling.from_us))
            tally_add(&stepped, b->scope, copy->bytes, running, calling);
    }
    cost.whole = tally_close(&whole, b, 1);
    cost.per_step = tally_close(&stepped, b, b->step_count);
    cost.blocking = 2 * waited > cost.count;
    return cost;
}
