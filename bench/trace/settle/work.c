#include "trace/settle/settle.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/text.h"

#include <stdlib.h>

struct correlated {
    uint64_t correlation; /* first, as the key */
    uint32_t call;
};

struct index {
    struct correlated *items;
    size_t count;
};

static struct index index_calls(const struct trace *trace)
{
    struct index index = {memory_new(trace->call_count, sizeof *index.items)};
    for (uint32_t i = 0; i < trace->call_count; i++) {
        const struct trace_call *call = &trace->calls[i];
        if (call->correlation && call->kind >= CALL_UPLOAD && call->kind != CALL_WAIT)
            index.items[index.count++] = (struct correlated){call->correlation, i};
    }
    order_sort(index.items, index.count, sizeof *index.items, order_uint64s);
    return index;
}

static uint32_t call_of(struct index index, uint64_t correlation)
{
    const struct correlated *found = bsearch(&(struct correlated){correlation}, index.items,
                                             index.count, sizeof *found, order_uint64s);
    return found ? found->call : TRACE_NO_CALL;
}

/* ROCm names a small upload or download after the device copy that does it. Its call knows better.
 */
static void take_direction(struct trace_copy *copy, enum call_kind kind)
{
    if (kind == CALL_UPLOAD && copy->from == TRACE_DEVICE)
        copy->from = TRACE_HOST;
    if (kind == CALL_DOWNLOAD && copy->to == TRACE_DEVICE)
        copy->to = TRACE_HOST;
}

/* A launch for work that has no call of its own: it is in a graph, or the file has only the GPU's
 * side. Returns its correlation, which no file has. */
static uint64_t imply_call(struct trace *trace, uint32_t parent, struct trace_work work,
                           const char *name)
{
    struct trace_call call = {work.time_us, .name = stacks_add_text(&trace->stacks, name)};
    if (parent != TRACE_NO_CALL) {
        const struct trace_call *its = &trace->calls[parent];
        call = (struct trace_call){its->time_us, .name = its->name, .stack = its->stack,
                                   .ranges = its->ranges, .thread = its->thread};
    }
    call.correlation = UINT64_MAX - trace->call_count;
    call.kind = CALL_LAUNCH;
    call.implied = true;
    trace->calls = memory_extend(trace->calls, trace->call_count, sizeof call);
    trace->calls[trace->call_count++] = call;
    return call.correlation;
}

static void describe_call(struct trace_call *call, const struct trace_copy *copy)
{
    call_set_sides(call, copy->from, copy->to);
    call->kind = copy->migrates ? CALL_MIGRATION : call->kind;
    if (copy->omission)
        call->omission = copy->omission;
}

static const char *implied_name(const struct trace_copy *copy)
{
    static const char *const names[][3] = {{"memcpy HtoH", "memcpy HtoD", "migration HtoD"},
                                           {"memcpy DtoH", "memcpy DtoD", "migration DtoD"}};
    if (copy->migrates && copy->to != TRACE_DEVICE)
        return "migration DtoH";
    if (copy->from == TRACE_OTHER_MEMORY || copy->to == TRACE_OTHER_MEMORY)
        return "memcpy";
    return names[copy->from == TRACE_DEVICE][copy->migrates ? 2 : copy->to == TRACE_DEVICE];
}

/* They only end bursts, so one will do for kernels that have no copy or call between them. */
static void imply_launches(struct trace *trace)
{
    settle_sort(trace->calls, trace->call_count, sizeof *trace->calls);
    const size_t count = trace->call_count;
    size_t next = 0;
    FOR_EACH (kernel, trace->kernels, trace->kernel_count) {
        const size_t before = next;
        while (next < count && trace->calls[next].time_us <= kernel->time_us)
            next++;
        if (next > before)
            imply_call(trace, TRACE_NO_CALL, *kernel, NULL);
    }
}

static void imply_calls(struct trace *trace)
{
    const struct index index = index_calls(trace);
    bool has_launches = false, *described = memory_new(trace->call_count, sizeof *described);
    FOR_EACH (call, trace->calls, trace->call_count)
        has_launches |= call->kind == CALL_LAUNCH;

    for (size_t i = 0; i < trace->copy_count; i++) {
        struct trace_copy *copy = &trace->copies[i];
        const uint32_t number =
            copy->migrates ? TRACE_NO_CALL : call_of(index, copy->work.correlation);
        struct trace_call *call = number == TRACE_NO_CALL ? NULL : &trace->calls[number];
        if (call && trace->rocm)
            take_direction(copy, call->kind);
        /* The copies of a batch may go different ways. */
        if (call && call_is_copy(call->kind) &&
            (!described[number] || (call->from == copy->from && call->to == copy->to))) {
            described[number] = true;
            describe_call(call, copy);
            continue;
        }
        copy->work.correlation = imply_call(trace, number, copy->work, implied_name(copy));
        describe_call(&trace->calls[trace->call_count - 1], copy);
    }
    if (!has_launches)
        imply_launches(trace);
    free(described);
    free(index.items);
    settle_sort(trace->calls, trace->call_count, sizeof *trace->calls);
}

/* Returns whether it is the call's first work. */
static bool join(struct trace *trace, struct index index, struct trace_work *work, bool *joined)
{
    work->call = call_of(index, work->correlation);
    if (work->call == TRACE_NO_CALL || joined[work->call])
        return false;
    trace->calls[work->call].device = work->device & (TRACE_MAX_DEVICES - 1);
    trace->calls[work->call].has_device = true;
    return joined[work->call] = true;
}

static void join_work(struct trace *trace)
{
    const struct index index = index_calls(trace);
    bool *joined = memory_new(trace->call_count, sizeof *joined);
    for (size_t i = 0; i < trace->copy_count; i++) {
        struct trace_copy *copy = &trace->copies[i];
        const bool first = join(trace, index, &copy->work, joined);
        struct trace_call *call = &trace->calls[copy->work.call];
        if (copy->omission != OMIT_NO_SIZE) {
            call->bytes = size_add(first ? 0 : call->bytes, copy->bytes);
            call->sized = true;
        }
    }
    for (size_t i = 0; i < trace->kernel_count; i++)
        join(trace, index, &trace->kernels[i], joined);
    free(joined);
    free(index.items);
}

static void judge_copy(struct trace_call *call)
{

    if (!call->omission && call->bytes == 0)
        call->omission = OMIT_ZERO_SIZE;
    call->blocks |= !call->implied &&
                    (call->to == TRACE_PAGEABLE ||
                     (call->from == TRACE_PAGEABLE && call->bytes > TRACE_INLINE_UPLOAD_BYTES));
    call->blocks &= call->kind != CALL_DEVICE_COPY;
}

/* An allocation or a wait is for the device that its thread last gave work to, or else first will.
 */
static void spread_devices(struct trace *trace)
{
    uint32_t *devices = memory_new(trace->threads.count + 1, sizeof *devices);
    uint32_t first = trace->kernel_count ? trace->kernels->device
                     : trace->copy_count ? trace->copies->work.device
                     : trace->heap_count ? trace->heap->device
                                         : 0;
    for (size_t i = 0; i <= trace->threads.count; i++)
        devices[i] = first;
    for (size_t i = trace->call_count; i-- > 0;)
        if (trace->calls[i].has_device)
            devices[trace->calls[i].thread] = trace->calls[i].device;
    for (size_t i = 0; i < trace->call_count; i++) {
        struct trace_call *call = &trace->calls[i];
        if (call->has_device)
            devices[call->thread] = call->device;
        call->device = devices[call->thread] & (TRACE_MAX_DEVICES - 1);
    }
    free(devices);
}

void settle_work(struct trace *trace)
{
    imply_calls(trace);
    join_work(trace);
    for (size_t i = 0; i < trace->call_count; i++)
        if (call_is_copy(trace->calls[i].kind))
            judge_copy(&trace->calls[i]);
    spread_devices(trace);
}
