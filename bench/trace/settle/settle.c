#include "trace/settle/settle.h"

#include "base/memory.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>

static int by_time_and_serial(const void *a, const void *b)
{
    const struct trace_heap_event *left = a, *right = b;
    const int order = order_doubles(a, b);
    return order ? order : (left->serial > right->serial) - (left->serial < right->serial);
}

static int longest_first(int order, double left_us, double right_us)
{
    return order ? order : (left_us < right_us) - (left_us > right_us);
}

static int outer_range_first(const void *a, const void *b)
{
    const struct trace_range *left = a, *right = b;
    return longest_first(order_doubles(a, b), left->duration_us, right->duration_us);
}

static int outer_step_first(const void *a, const void *b)
{
    const struct trace_step *left = a, *right = b;
    return longest_first(order_doubles(a, b), left->duration_us, right->duration_us);
}

void settle_sort(void *events, size_t count, size_t size)
{
    order_sort(events, count, size, order_doubles);
}

/* A double holds a time since 1970 only to a quarter of a microsecond, so the start goes first. */
static void count_from_start(struct trace *trace)
{
    const struct {
        void *events;
        size_t count, size;
    } lists[] = {
        {trace->calls, trace->call_count, sizeof *trace->calls},
        {trace->copies, trace->copy_count, sizeof *trace->copies},
        {trace->kernels, trace->kernel_count, sizeof *trace->kernels},
        {trace->heap, trace->heap_count, sizeof *trace->heap},
        {trace->steps, trace->step_count, sizeof *trace->steps},
        /* These two do not count for the start: Python's outermost frames span idle time too. */
        {trace->ranges, trace->range_count, sizeof *trace->ranges},
        {&trace->out_of_memory.time_us, 1},
    };
    double start_us = INFINITY;
    FOR_EACH (list, lists, COUNT_OF(lists) - 2)
        start_us = list->count ? fmin(start_us, *(const double *)list->events) : start_us;
    FOR_EACH (list, lists, isfinite(start_us) ? COUNT_OF(lists) : 0)
        for (size_t i = 0; i < list->count; i++)
            *(double *)((char *)list->events + i * list->size) -= start_us;
}

static double length_of(const struct trace *trace)
{
    double us = trace->heap_count ? trace->heap[trace->heap_count - 1].time_us : 0;
    FOR_EACH (call, trace->calls, trace->call_count)
        us = fmax(us, call->time_us + call->duration_us);
    FOR_EACH (copy, trace->copies, trace->copy_count)
        us = fmax(us, copy->work.time_us + copy->work.duration_us);
    FOR_EACH (kernel, trace->kernels, trace->kernel_count)
        us = fmax(us, kernel->time_us + kernel->duration_us);
    FOR_EACH (step, trace->steps, trace->step_count)
        us = fmax(us, step->time_us + step->duration_us);
    return us;
}

/* A step may be marked twice, by the profiler and by the application, or in each of several
 * processes. The first of those that overlap counts. */
static void drop_nested_steps(struct trace *trace)
{
    size_t kept = 0;
    double end_us = -INFINITY;
    FOR_EACH (step, trace->steps, trace->step_count) {
        if (step->time_us + step->duration_us / 2 <= end_us)
            continue;
        end_us = step->time_us + step->duration_us;
        trace->steps[kept++] = *step;
    }
    trace->step_count = kept;
}

/* ROCm numbers a GPU's work among all the machine's CPUs, and PyTorch its memory among the visible
 * GPUs. Where both see as many, they are the same ones in the same order. */
static void match_rocm_devices(struct trace *trace)
{
    bool works[TRACE_MAX_DEVICES] = {0}, allocates[TRACE_MAX_DEVICES] = {0};
    FOR_EACH (copy, trace->copies, trace->copy_count)
        works[copy->work.device] = true;
    FOR_EACH (kernel, trace->kernels, trace->kernel_count)
        works[kernel->device] = true;
    FOR_EACH (event, trace->heap, trace->heap_count)
        allocates[event->device] = true;

    uint16_t workers[TRACE_MAX_DEVICES] = {0}, rank_of[TRACE_MAX_DEVICES];
    uint16_t worker_count = 0, allocator_count = 0;
    for (size_t device = 0; device < TRACE_MAX_DEVICES; device++) {
        if (works[device])
            workers[worker_count++] = (uint16_t)device;
        rank_of[device] = allocator_count;
        allocator_count = (uint16_t)(allocator_count + allocates[device]);
    }
    for (size_t i = 0; worker_count == allocator_count && i < trace->heap_count; i++)
        trace->heap[i].device = workers[rank_of[trace->heap[i].device]];
}

void trace_settle(struct trace *trace)
{
    settle_sort(trace->calls, trace->call_count, sizeof *trace->calls);
    settle_sort(trace->copies, trace->copy_count, sizeof *trace->copies);
    settle_sort(trace->kernels, trace->kernel_count, sizeof *trace->kernels);
    order_sort(trace->heap, trace->heap_count, sizeof *trace->heap, by_time_and_serial);
    order_sort(trace->ranges, trace->range_count, sizeof *trace->ranges, outer_range_first);
    order_sort(trace->steps, trace->step_count, sizeof *trace->steps, outer_step_first);
    count_from_start(trace);
    trace->length_us = length_of(trace);
    drop_nested_steps(trace);
    if (trace->rocm)
        match_rocm_devices(trace);

    if (trace->source == SOURCE_PYTORCH)
        settle_overhead(trace);
    settle_ranges(trace);
    settle_calls(trace);
    settle_work(trace);
    settle_pairs(trace);
}
