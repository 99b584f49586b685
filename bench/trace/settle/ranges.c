#include "trace/settle/settle.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Ranges beyond this depth are passed over, which bounds the work for each call. */
enum { MOST_OPEN_RANGES = 512 };

struct open_range {
    double end_us;
    double first_end_us; /* of this one and those around it */
    uint32_t frame;
    uint32_t stack; /* 0 until a call needs it, as most ranges hold none */
};

struct thread {
    struct open_range *open;
    size_t depth, most_depth;
    double overhead_us; /* since its last call */
};

struct sweep {
    struct trace *trace;
    struct thread *threads;
    size_t next_range;
};

static void push(struct thread *thread, double end_us, uint32_t frame)
{
    if (thread->depth == thread->most_depth)
        thread->open = memory_extend(thread->open, thread->most_depth++, sizeof *thread->open);
    const double first_end_us =
        thread->depth ? fmin(end_us, thread->open[thread->depth - 1].first_end_us) : end_us;
    thread->open[thread->depth++] = (struct open_range){end_us, first_end_us, frame};
}

/* They need not nest: a marked range outlasts the function that opened it. */
static void close_ended(struct thread *thread, double time_us)
{
    const size_t depth = thread->depth;
    while (thread->depth && thread->open[thread->depth - 1].first_end_us <= time_us)
        thread->depth--;
    for (size_t i = thread->depth; i < depth; i++)
        if (thread->open[i].end_us > time_us)
            push(thread, thread->open[i].end_us, thread->open[i].frame);
}

/* The times that it is asked about must not go back. */
static uint32_t stack_at(struct sweep *sweep, uint32_t thread_number, double time_us)
{
    struct trace *trace = sweep->trace;
    for (; sweep->next_range < trace->range_count; sweep->next_range++) {
        const struct trace_range *range = &trace->ranges[sweep->next_range];
        struct thread *thread = &sweep->threads[range->thread];
        if (range->time_us > time_us)
            break;
        thread->overhead_us += range->overhead_us;
        close_ended(thread, range->time_us);
        if (range->frame && thread->depth < MOST_OPEN_RANGES)
            push(thread, range->time_us + range->duration_us, range->frame);
    }
    struct thread *thread = &sweep->threads[thread_number];
    close_ended(thread, time_us);
    size_t known = thread->depth;
    while (known && !thread->open[known - 1].stack)
        known--;
    uint32_t stack = known ? thread->open[known - 1].stack : 0;
    for (size_t i = known; i < thread->depth; i++)
        stack = thread->open[i].stack = stacks_push(&trace->stacks, stack, thread->open[i].frame);
    return stack;
}

static void restart(struct sweep *sweep)
{
    for (size_t i = 0; i <= sweep->trace->threads.count; i++)
        sweep->threads[i].depth = 0;
    sweep->next_range = 0;
}

void settle_ranges(struct trace *trace)
{
    if (trace->range_count == 0)
        return;
    struct sweep sweep = {trace, memory_new(trace->threads.count + 1, sizeof *sweep.threads)};
    for (size_t i = 0; i < trace->call_count; i++) {
        struct trace_call *call = &trace->calls[i];
        call->ranges = stack_at(&sweep, call->thread, call->time_us);
        call->overhead_us += (float)sweep.threads[call->thread].overhead_us;
        sweep.threads[call->thread].overhead_us = 0;
    }
    restart(&sweep);
    for (size_t i = 0; i < trace->heap_count; i++)
        trace->heap[i].stack = stack_at(&sweep, trace->heap[i].thread, trace->heap[i].time_us);
    restart(&sweep);
    struct out_of_memory *failure = &trace->out_of_memory;
    if (failure->count)
        failure->stack = stack_at(&sweep, failure->thread, failure->time_us);

    for (size_t i = 0; i <= trace->threads.count; i++)
        free(sweep.threads[i].open);
    free(sweep.threads);
}
