/* A copy whose host side is one block. The copy engine takes it over PCIe in a few slices, to or
 * from a buffer on the device, and a kernel scatters or gathers each slice at the speed of the
 * device's memory. So PCIe runs at its best, and the SMs are hardly needed. */
#include "paths.h"
#include "sequence.h"

/* The second slice's kernel starts soon after another kernel's blocks have, so its time shows how
 * long those run. A later call reads it. */
static cudaError_t scatter(struct sequence *sequence, const struct task *slice, size_t number)
{
    struct call *call = sequence->mover.call;
    struct direction *direction = direction_of(call);
    const bool times = number == 1 && call->plan.needs & NEED_FREE_SMS && !direction->timed;
    if (times)
        TRY(cudaEventRecord(direction->events[BEFORE_KERNEL], call->stream));
    TRY(gcp_sequence_scatter(sequence, slice));
    TRY(gcp_mover_flush(&sequence->mover));
    if (times)
        TRY(cudaEventRecord(direction->events[AFTER_KERNEL], call->stream));
    direction->timed |= times;
    return cudaSuccess;
}

static cudaError_t send_one_hop_pieces(const struct sequence *sequence)
{
    struct call *call = sequence->mover.call;
    const size_t end = sequence->list.count;
    return gcp_direct_copy(call, &sequence->list, end, end + call->plan.two_hops.one_hop_pieces);
}

/* The first hop fills half of the buffer, and the second empties it. */
static cudaError_t send_slice(struct sequence *sequence, struct task *slice, size_t number)
{
    struct call *call = sequence->mover.call;
    const struct direction *direction = direction_of(call);
    const bool uploads = is_upload(call);
    cudaStream_t first = uploads ? direction->stream : call->stream;
    cudaStream_t second = uploads ? call->stream : direction->stream;
    cudaEvent_t emptied = direction->events[number % 2 ? SECOND_EMPTIED : FIRST_EMPTIED];

    slice->staged = direction->buffer + number % 2 * (call->plan.two_hops.buffer_bytes / 2);
    call->lookup.final_offset =
        uploads ? 0 : (uintptr_t)slice->contiguous - (uintptr_t)slice->staged;
    if (number >= 2)
        TRY(cudaStreamWaitEvent(first, emptied, 0));
    TRY(uploads ? task_copy(call, slice, slice->bytes, first) : scatter(sequence, slice, number));
    if (!uploads && number == 0)
        TRY(send_one_hop_pieces(sequence));
    TRY(order_streams(first, second, direction->events[LATEST_WORK]));
    TRY(uploads ? scatter(sequence, slice, number) : task_copy(call, slice, slice->bytes, second));
    return cudaEventRecord(emptied, second);
}

/* The shape may have come from a sample, so it stops, with the cursor before the slice, where the
 * host's block turns out to end. */
static cudaError_t send_slices(struct sequence *sequence)
{
    struct call *call = sequence->mover.call;
    size_t most = call->plan.two_hops.first_slice_bytes;
    for (size_t number = 0; sequence->cursor.item < sequence->list.count; number++) {
        struct task slice;
        size_t room;
        TRY(gcp_sequence_cut(sequence, most, sequence->host, &slice));
        TRY(gcp_room_at(call, sequence->host, slice.contiguous, &room));
        if (!room || room < slice.bytes) {
            sequence->cursor = slice.start;
            break;
        }
        TRY(send_slice(sequence, &slice, number));
        most = size_min(2 * most, call->plan.two_hops.slice_bytes);
    }
    return cudaSuccess;
}

cudaError_t gcp_two_hops_copy(struct call *call, const struct list *list)
{
    struct sequence sequence;
    gcp_sequence_start(&sequence, call, list);
    const size_t end = sequence.list.count -= call->plan.two_hops.one_hop_pieces;
    TRY(send_slices(&sequence));
    if (is_upload(call) || !(sequence.cursor.item || sequence.cursor.offset))
        TRY(send_one_hop_pieces(&sequence));
    const size_t rest = end - sequence.cursor.item;
    if (!rest)
        return cudaSuccess;

    /* The host's block has ended early, so the rest gets a plan of its own. */
    TRY(gcp_call_join(call));
    struct shape *shape = &call->facts.shape;
    *shape = (struct shape){shape->form, rest, shape->bytes / shape->count * rest, rest};
    call->lookup.final_offset = 0;
    TRY(gcp_plan_and_acquire(call));
    return gcp_direct_copy(call, list, end - rest, end);
}
