#include "direct.h"

#include "check.h"

enum { PIECES_A_STEP = 32, PREFETCHED_STEPS = 4 };

/* At the start, and again when a check has found memory that a kernel cannot reach. */
static cudaError_t follow_plan(struct direct *direct)
{
    const struct call *call = direct->call;
    if (call->facts.unreachable && call->facts.options->method == GPUCOPY_KERNEL)
        return gcp_refuse(call->copier, cudaErrorNotSupported,
                          "a kernel cannot reach this pinned memory at the host's address");
    direct->engine_bytes = call->plan.direct.engine_bytes;
    direct->handover = call->plan.direct.handover;
    return cudaSuccess;
}

cudaError_t gcp_direct_start(struct direct *direct, struct call *call, size_t expected)
{
    direct->call = call;
    direct->added = 0;
    direct->run = (struct gpucopy_piece){0};
    gcp_mover_start(&direct->mover, call, expected);
    TRY(gcp_engine_start(&direct->engine, call));
    return follow_plan(direct);
}

/* Shortens `bytes` to what lies in the allocation at `start`: the driver refuses a copy over two.
 */
static cudaError_t keep_to_allocation(struct call *call, enum side side, const void *start,
                                      size_t *bytes)
{
    struct allocation *found = &call->latest[side];
    TRY(gcp_locate(call, start, memory_on(call, side), found));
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

static bool follows(const struct gpucopy_piece *piece, const struct gpucopy_piece *before)
{
    return (uintptr_t)piece->from == (uintptr_t)before->from + before->bytes &&
           (uintptr_t)piece->to == (uintptr_t)before->to + before->bytes;
}

static cudaError_t end_run(struct direct *direct)
{
    const struct gpucopy_piece run = direct->run;
    direct->run = (struct gpucopy_piece){0};
    return run.bytes ? send_run(direct, run) : cudaSuccess;
}

static cudaError_t add_one_by_one(struct direct *direct, const struct gpucopy_piece *pieces,
                                  size_t count)
{
    struct gpucopy_piece run = direct->run;
    for (size_t i = 0; i < count; i++) {
        if (follows(&pieces[i], &run) || !pieces[i].bytes) {
            run.bytes += pieces[i].bytes;
            continue;
        }
        TRY(send_run(direct, run));
        run = pieces[i];
    }
    direct->run = run;
    return cudaSuccess;
}

/* The host has only a few nanoseconds for each small piece, too few to look at each. So where the
 * first pieces of a step do not touch, it does not look for any that do. */
static bool suits_one_pass(const struct direct *direct, const struct gpucopy_piece *pieces,
                           size_t count)
{
    const size_t part_bytes = direct->mover.writer.part_bytes;
    return count >= 3 && pieces->bytes <= part_bytes && direct->engine_bytes > part_bytes &&
           !follows(&pieces[1], &pieces[0]) && !follows(&pieces[2], &pieces[1]) &&
           !follows(pieces, &direct->run);
}

/* Adds up to `count` pieces from `first` on, and shortens that to the room that there is. */
static cudaError_t add_step(struct direct *direct, const struct gpucopy_piece *list, size_t first,
                            size_t *count)
{
    struct call *call = direct->call;
    struct move_writer *writer = &direct->mover.writer;
    const struct gpucopy_piece *pieces = &list[first];
    const bool one_pass = suits_one_pass(direct, pieces, *count);
    if (one_pass) {
        TRY(end_run(direct));
        if (!writer_room(writer))
            TRY(gcp_mover_make_room(&direct->mover));
        *count = size_min(*count, writer_room(writer));
        const struct bounds known = recent_bounds(call->copier->known);
        if (!call->checked && gcp_write_moves(writer, pieces, *count, &known))
            return cudaSuccess;
    }
    const bool was_unreachable = call->facts.unreachable;
    TRY(gcp_check_pieces(call, list, first, first + *count));
    if (call->facts.unreachable && !was_unreachable) {
        call_plan(call);
        TRY(follow_plan(direct));
    }
    return one_pass && !call->facts.unreachable && gcp_write_moves(writer, pieces, *count, NULL)
               ? cudaSuccess
               : add_one_by_one(direct, pieces, *count);
}

cudaError_t gcp_direct_add(struct direct *direct, const struct gpucopy_piece *pieces, size_t first,
                           size_t end)
{
    for (size_t i = first, step; i < end; i += step, direct->added += step) {
        if (direct->added >= direct->handover) {
            TRY(end_run(direct));
            TRY(gcp_mover_flush(&direct->mover));
            direct->engine_bytes = direct->call->plan.direct.later_engine_bytes;
            direct->handover = SIZE_MAX;
        }
        step = size_min(size_min(end - i, PIECES_A_STEP), direct->handover - direct->added);
        const size_t ahead = i + (size_t)PREFETCHED_STEPS * PIECES_A_STEP;
        if (ahead < end)
            cpu_prefetch(&pieces[ahead], PIECES_A_STEP * sizeof *pieces);
        TRY(add_step(direct, pieces, i, &step));
    }
    return cudaSuccess;
}

static cudaError_t is_one_copy(struct direct *direct, bool *is)
{
    const struct mover *mover = &direct->mover;
    *is = false;
    if (!direct->run.bytes || !direct->call->plan.direct.one_copy_by_engine ||
        direct->call->follows_kernel || mover->writer.bytes || mover->large_count)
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
