/* Reads a trace, and then settles what only the whole of it can tell. */
#include "trace/read/formats.h"

#include "base/file.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* For any event: each starts with its time. */
static int by_time(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static int by_time_and_serial(const void *a, const void *b)
{
    const struct trace_heap_event *left = a, *right = b;
    const int order = by_time(a, b);
    return order ? order : (left->serial > right->serial) - (left->serial < right->serial);
}

static int by_time_longest_first(const void *a, const void *b)
{
    const struct trace_period *left = a, *right = b;
    const int order = by_time(a, b);
    return order ? order
                 : (left->duration_us < right->duration_us) -
                       (left->duration_us > right->duration_us);
}

static int by_correlation(const void *a, const void *b)
{
    const struct trace_call *left = a, *right = b;
    return (left->correlation > right->correlation) - (left->correlation < right->correlation);
}

/* qsort takes as much memory again, which events that are in order can do without. */
static void sort(void *events, size_t count, size_t size,
                 int (*compare)(const void *, const void *))
{
    const char *bytes = events;
    size_t ordered = 1;
    while (ordered < count && compare(bytes + (ordered - 1) * size, bytes + ordered * size) <= 0)
        ordered++;
    if (ordered < count)
        qsort(events, count, size, compare);
}

/* A blocking copy in PyTorch is an asynchronous call and a wait. Only the copies' calls are kept.
 */
static void join_waits(struct trace *trace)
{
    sort(trace->calls, trace->call_count, sizeof *trace->calls, by_time);
    size_t kept = 0;
    FOR_EACH (call, trace->calls, trace->call_count) {
        struct trace_call *last = kept ? &trace->calls[kept - 1] : NULL;
        if (call->copies) {
            trace->calls[kept++] = *call;
        } else if (last && !last->waits &&
                   call->time_us - last->time_us < last->duration_us + TRACE_LOOP_PAUSE_US) {
            last->waits = true;
            last->duration_us = (float)(call->time_us - last->time_us) + call->duration_us;
        }
    }
    trace->call_count = kept;
    if (kept > 0)
        trace->calls = memory_require(realloc(trace->calls, kept * sizeof *trace->calls));
    sort(trace->calls, trace->call_count, sizeof *trace->calls, by_correlation);
}

const struct trace_call *trace_call_of(const struct trace *trace, const struct trace_copy *copy)
{
    const struct trace_call key = {.correlation = copy->correlation};
    return trace->call_count
               ? bsearch(&key, trace->calls, trace->call_count, sizeof key, by_correlation)
               : NULL;
}

static enum omission judge(const struct trace_copy *copy)
{
    if (copy->omission)
        return copy->omission;
    if (copy->from == TRACE_OTHER_MEMORY || copy->to == TRACE_OTHER_MEMORY)
        return OMIT_OTHER_MEMORY;
    if (copy->from != TRACE_DEVICE && copy->to != TRACE_DEVICE)
        return OMIT_HOST_TO_HOST;
    return copy->bytes == 0 ? OMIT_ZERO_SIZE : OMIT_NOTHING;
}

static void settle_copies(struct trace *trace)
{
    sort(trace->copies, trace->copy_count, sizeof *trace->copies, by_time);
    for (size_t i = 0; i < trace->copy_count; i++) {
        struct trace_copy *copy = &trace->copies[i];
        const struct trace_call *call = trace_call_of(trace, copy);
        if (call)
            copy_set_direction(copy, call->direction);
        copy->omission = judge(copy) & 15;
    }
}

/* A step may be marked twice, by the profiler and by the application. The outer one counts. */
static void drop_nested_steps(struct trace *trace)
{
    sort(trace->steps, trace->step_count, sizeof *trace->steps, by_time_longest_first);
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

/* ROCm numbers a GPU's work among all the machine's processors, and PyTorch its memory among the
 * visible GPUs. Where both see as many, they are the same ones in the same order. */
static void match_rocm_devices(struct trace *trace)
{
    bool works[TRACE_MAX_DEVICES] = {0}, allocates[TRACE_MAX_DEVICES] = {0};
    FOR_EACH (copy, trace->copies, trace->copy_count)
        works[copy->device] = true;
    FOR_EACH (kernel, trace->kernels, trace->kernel_count)
        works[kernel->device] = true;
    FOR_EACH (event, trace->heap, trace->heap_count)
        allocates[event->device] = true;

    uint32_t workers[TRACE_MAX_DEVICES] = {0}, rank_of[TRACE_MAX_DEVICES];
    uint32_t worker_count = 0, allocator_count = 0;
    for (uint32_t device = 0; device < TRACE_MAX_DEVICES; device++) {
        if (works[device])
            workers[worker_count++] = device;
        rank_of[device] = allocator_count;
        allocator_count += allocates[device];
    }
    for (size_t i = 0; worker_count == allocator_count && i < trace->heap_count; i++)
        trace->heap[i].device = workers[rank_of[trace->heap[i].device]];
}

bool trace_read(struct trace *trace, const char *path, struct error *error)
{
    *trace = (struct trace){0};
    struct source source;
    bool read = source_open(&source, path, error) && formats_read(trace, &source, error);
    read = source_check(&source, error) && read;
    source_close(&source);
    if (!read) {
        trace_free(trace);
        return error_locate(error, "%s", file_name(path));
    }
    join_waits(trace);
    settle_copies(trace);
    drop_nested_steps(trace);
    sort(trace->heap, trace->heap_count, sizeof *trace->heap, by_time_and_serial);
    if (trace->rocm)
        match_rocm_devices(trace);
    return true;
}

void trace_free(struct trace *trace)
{
    free(trace->copies);
    free(trace->heap);
    free(trace->kernels);
    free(trace->steps);
    free(trace->calls);
    *trace = (struct trace){0};
}
