#include "trace/settle/settle.h"

#include "base/memory.h"
#include "trace/numbering.h"

#include <math.h>
#include <stdlib.h>

/* Starting CUDA takes 50 ms to seconds. No small allocation comes near this by itself. */
static const double least_startup_us = 10e3;

/* No host pins or copies memory slower than this, and pinning takes up to this many unpinnings. */
static const double slowest_bytes_a_us = 1000, unpins_a_pin = 4;

/* Nor does a GPU allocate slower than this. */
static const double allocated_bytes_a_us = 1e6;

/* The longest that a process's first call could take without starting CUDA. */
static double plausible_us(const struct trace *trace, const struct trace_call *first)
{
    const bool goes_by_size = first->kind == CALL_PIN || call_is_copy(first->kind);
    double us = (double)first->bytes / (goes_by_size ? slowest_bytes_a_us : allocated_bytes_a_us);
    FOR_EACH (call, trace->calls, trace->call_count) {
        if (call != first && call->name == first->name && call->bytes == first->bytes)
            us = fmax(us, call->duration_us);
        if (first->kind == CALL_PIN && !first->sized && call->kind == CALL_UNPIN)
            us = fmax(us, unpins_a_pin * call->duration_us);
    }
    return us;
}

/* The first call that needs a context creates it, and calls before it load the driver and modules.
 * A trace may begin long after that, so initialization is subtracted only from a call that is far
 * slower than such a call can be. */
static void take_out_startup(struct trace *trace)
{
    enum { MOST_PROCESSES = 64 }; /* each costs a pass over the calls */
    const double work_us = trace->kernel_count ? trace->kernels->time_us : INFINITY;
    struct numbering processes = {0};
    struct start {
        double us;
        bool ended;
    } *starts = NULL;
    for (size_t i = 0; i < trace->call_count && processes.count < MOST_PROCESSES; i++) {
        struct trace_call *call = &trace->calls[i];
        const uint64_t process = trace_thread(trace, call->thread).process;
        struct start *start = NUMBERING_ITEM(&processes, starts, process);
        const bool ended = start->ended;
        start->ended |= call->kind != CALL_OTHER;
        if (ended || call->duration_us <= least_startup_us || call->kind == CALL_WAIT ||
            (start == starts && work_us < call->time_us + call->duration_us))
            continue;
        const double own_us = call->kind == CALL_OTHER ? 0 : plausible_us(trace, call);
        if (call->duration_us < 2 * own_us + least_startup_us)
            continue;
        start->us += call->duration_us - own_us;
        trace->startup_us = fmax(trace->startup_us, start->us);
        call->time_us += call->duration_us - own_us;
        call->duration_us = (float)own_us;
    }
    numbering_free(&processes);
    free(starts);
    settle_sort(trace->calls, trace->call_count, sizeof *trace->calls);
}

/* A runtime call's own driver call may be in the file too. */
static void drop_inner_and_other_calls(struct trace *trace)
{
    struct {
        double end_us;
        float overhead_us;
        uint32_t name, kind;
    } *threads = memory_new(trace->threads.count + 1, sizeof *threads);
    size_t kept = 0;
    FOR_EACH (call, trace->calls, trace->call_count) {
        __auto_type thread = &threads[call->thread];
        const double end_us = call->time_us + call->duration_us;
        thread->overhead_us += call->overhead_us;
        if (call->kind == CALL_OTHER || (call->thread && call->kind == thread->kind &&
                                         call->name != thread->name && end_us < thread->end_us))
            continue;
        trace->calls[kept] = *call;
        trace->calls[kept++].overhead_us = thread->overhead_us;
        *thread = (__typeof__(*thread)){end_us, 0, call->name, call->kind};
    }
    trace->call_count = kept;
    free(threads);
}

/* PyTorch's profiler gives no size for a cudaMalloc, but the tensor that needed it comes next. Its
 * allocator asks for 2 MiB for a tensor of up to 1 MiB, 20 MiB for one under 10, and otherwise for
 * whole multiples of 2 MiB. */
static void size_pytorch_segments(struct trace *trace)
{
    const uint32_t name = stacks_add_text(&trace->stacks, trace->rocm ? "hipMalloc" : "cudaMalloc");
    size_t next = 0;
    for (size_t i = 0; i < trace->call_count; i++) {
        struct trace_call *call = &trace->calls[i];
        while (next < trace->heap_count &&
               (trace->heap[next].time_us < call->time_us || trace->heap[next].at_end))
            next++;
        if (call->name != name || call->sized || next == trace->heap_count)
            continue;
        const struct trace_heap_event *tensor = &trace->heap[next];
        if (tensor->bytes <= 0 || tensor->thread != call->thread || tensor->stack != call->ranges)
            continue;
        const size_t bytes = (size_t)tensor->bytes;
        call->sized = true;
        call->bytes = bytes > MIB && bytes < 10 * MIB ? 20 * MIB : size_round_up(bytes, 2 * MIB);
    }
}

void settle_calls(struct trace *trace)
{
    if (trace->source != SOURCE_PYTORCH) /* whose profiler starts CUDA itself */
        take_out_startup(trace);
    drop_inner_and_other_calls(trace);
    size_pytorch_segments(trace);
    trace->has_calls = trace->call_count > 0;
}
