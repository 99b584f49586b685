#include "direct.h"

enum { PREFETCHED_PIECES = 64 };

/* The option is for batches over the link. A call for each copy costs several times as much, and
 * within the device as much time moves far more bytes. */
static const size_t unbatched_factor = 8;
static const size_t device_factor = 256;

static size_t shortest_for_engine(const struct call *call)
{
    if (!may_use_kernel(call))
        return 1;
    if (call->options->method == GPUCOPY_KERNEL)
        return SIZE_MAX;
    if (is_within_device(call))
        return call->options->engine_bytes * device_factor;
    return call->options->engine_bytes * (gcp_engine_can_batch(call) ? 1 : unbatched_factor);
}

cudaError_t gcp_direct_start(struct direct *direct, struct call *call, size_t expected)
{
    if (call->options->method == GPUCOPY_KERNEL && call->unreachable)
        return gcp_refuse(call->copier, cudaErrorNotSupported,
                          "a kernel cannot reach this pinned memory at the host's address");
    direct->call = direct->engine.call = call;
    direct->engine_bytes = shortest_for_engine(call);
    direct->run = (struct gpucopy_piece){0};
    direct->added = direct->engine.count = 0;
    gcp_mover_start(&direct->mover, call, expected);
    return cudaSuccess;
}

/* Shortens `bytes` to what lies in the allocation at `start`: the driver refuses a copy over two.
 */
static cudaError_t keep_to_allocation(struct call *call, enum side side, const void *start,
                                      size_t *bytes)
{
    struct allocation *found = &call->latest[side];
    TRY(gcp_locate(call, start, found));
    if (found->memory != GPUCOPY_PAGEABLE)
        *bytes = size_min(*bytes, found->end - (uintptr_t)start);
    call->pinned_as_pageable |= found->memory != memory_on(call, side);
    return cudaSuccess;
}

static cudaError_t first_part(struct call *call, struct gpucopy_piece run, size_t *bytes)
{
    *bytes = run.bytes;
    TRY(keep_to_allocation(call, TO, run.to, bytes));
    return keep_to_allocation(call, FROM, run.from, bytes);
}

static cudaError_t send_run(struct direct *direct, struct gpucopy_piece run)
{
    while (run.bytes >= direct->engine_bytes) {
        struct gpucopy_piece part = run;
        TRY(first_part(direct->call, run, &part.bytes));
        if (part.bytes >= direct->engine_bytes) {
            TRY(gcp_engine_add(&direct->engine, part));
        } else { /* small allocations side by side, too many to ask about each */
            part.bytes = direct->engine_bytes;
            TRY(gcp_mover_add(&direct->mover, (uintptr_t)part.to, (uintptr_t)part.from,
                              part.bytes));
        }
        run = (struct gpucopy_piece){(char *)run.to + part.bytes,
                                     (const char *)run.from + part.bytes, run.bytes - part.bytes};
    }
    return gcp_mover_add(&direct->mover, (uintptr_t)run.to, (uintptr_t)run.from, run.bytes);
}

cudaError_t gcp_direct_add(struct direct *direct, const struct gpucopy_piece *pieces, size_t count)
{
    const size_t one_move_bytes = size_min(direct->engine_bytes - 1, MOVE_MAX_BYTES);
    struct gpucopy_piece run = direct->run;
    struct pen pen = direct->mover.pen;
    for (size_t i = 0; i < count; i++) {
        const struct gpucopy_piece piece = pieces[i];
        __builtin_prefetch(&pieces[size_min(i + PREFETCHED_PIECES, count)]);
        if (!piece.bytes)
            continue;
        if (!needs_no_check(&piece))
            TRY(gcp_check_piece(direct->call, &pieces[i], direct->added + i));

        if ((uintptr_t)piece.from == (uintptr_t)run.from + run.bytes &&
            (uintptr_t)piece.to == (uintptr_t)run.to + run.bytes) {
            run.bytes += piece.bytes;
            continue;
        }
        if (run.bytes - 1 < one_move_bytes && pen.next != pen.end) {
            pen_write(&pen, (uintptr_t)run.to, (uintptr_t)run.from, run.bytes);
        } else {
            direct->mover.pen = pen;
            TRY(send_run(direct, run));
            pen = direct->mover.pen;
        }
        run = piece;
    }
    direct->run = run;
    direct->mover.pen = pen;
    direct->added += count;
    return cudaSuccess;
}

/* A call that comes to one plain copy is best left to the driver, whatever its size. */
static cudaError_t is_one_copy(struct direct *direct, bool *is)
{
    const struct mover *mover = &direct->mover;
    *is = false;
    if (!direct->run.bytes || direct->call->options->method != GPUCOPY_AUTO || mover->launched ||
        mover->pen.bytes)
        return cudaSuccess;
    size_t bytes;
    TRY(first_part(direct->call, direct->run, &bytes));
    *is = bytes == direct->run.bytes;
    return cudaSuccess;
}

cudaError_t gcp_direct_finish(struct direct *direct)
{
    bool one_copy;
    TRY(is_one_copy(direct, &one_copy));
    TRY(one_copy ? gcp_engine_add(&direct->engine, direct->run) : send_run(direct, direct->run));
    TRY(gcp_mover_flush(&direct->mover));
    TRY(gcp_engine_flush(&direct->engine));
    return gcp_engine_keep_promise(direct->call);
}
