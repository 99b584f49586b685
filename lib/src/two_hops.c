#include "two_hops.h"

#include "addresses.h"
#include "resources.h"

cudaError_t gcp_host_block_bytes(struct call *call, const void *start, size_t bytes, size_t *block)
{
    struct allocation *found = &call->latest[host_side(call)];
    *block = 0;
    if (memory_on(call, host_side(call)) != GPUCOPY_PINNED)
        return cudaSuccess;
    TRY(gcp_locate(call, start, GPUCOPY_PINNED, found));
    if (found->memory == GPUCOPY_PINNED && bytes <= found->end - (uintptr_t)start)
        *block = bytes;
    return cudaSuccess;
}

static cudaError_t cross_link(struct call *call, const struct task *slice, char *host)
{
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(is_upload(call) ? slice->staged : host,
                           is_upload(call) ? host : slice->staged, slice->bytes, cudaMemcpyDefault,
                           call->forked->stream);
}

static cudaError_t scatter(struct sequence *sequence, const struct task *slice)
{
    gcp_call_launch_on(sequence->call, sequence->call->stream);
    TRY(sequence->scatter(sequence, slice));
    return sequence->launch(sequence);
}

/* The first hop fills the slice's place in the buffer, and the second empties it. */
static cudaError_t copy_slice(struct sequence *sequence, struct task *slice, char *host,
                              size_t number)
{
    struct call *call = sequence->call;
    const struct two_hops_plan *plan = &call->plan.two_hops;
    const struct device_buffer *buffer = planned_buffer(call);
    const bool uploads = is_upload(call);
    const size_t place = number % plan->slices;
    cudaStream_t first = uploads ? call->forked->stream : call->stream;
    cudaStream_t second = uploads ? call->stream : call->forked->stream;

    slice->staged = buffer->memory + place * (plan->buffer_bytes / plan->slices);
    if (number >= plan->slices)
        TRY(cudaStreamWaitEvent(first, buffer->emptied[place], 0));
    TRY(uploads ? cross_link(call, slice, host) : scatter(sequence, slice));
    TRY(order_streams(first, second, buffer->filled));
    TRY(uploads ? scatter(sequence, slice) : cross_link(call, slice, host));
    return cudaEventRecord(buffer->emptied[place], second);
}

static cudaError_t copy_slices(struct sequence *sequence, size_t *rest)
{
    struct call *call = sequence->call;
    size_t most = call->plan.two_hops.first_slice_bytes;
    struct cursor cursor = {0};
    for (size_t number = 0; (*rest = cursor.item) < sequence->count; number++) {
        struct task slice = {.start = cursor};
        char *host;
        size_t block = 0;
        TRY(sequence->measure(sequence, &cursor, most, host_side(call), &slice.bytes, &host));
        if (host)
            TRY(gcp_host_block_bytes(call, host, slice.bytes, &block));
        if (!block)
            break;
        TRY(copy_slice(sequence, &slice, host, number));
        most = size_min(2 * most, call->plan.two_hops.slice_bytes);
    }
    return cudaSuccess;
}

cudaError_t gcp_two_hops_copy(struct sequence *sequence, size_t *rest)
{
    struct call *call = sequence->call;
    cudaError_t status = copy_slices(sequence, rest);
    status = first_error(status, gcp_call_join(call));
    status = first_error(status, gcp_buffer_release(planned_buffer(call), call->stream));
    if (status || *rest == sequence->count)
        return status;

    struct shape *shape = &call->facts.shape;
    shape->bytes -= shape->bytes / shape->count * *rest;
    shape->count -= *rest;
    shape->host_block_bytes = 0;
    call_plan(call);
    return gcp_acquire(call);
}
