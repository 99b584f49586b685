#include "direct.h"

#include "check.h"

enum { PIECES_A_STEP = 32, PREFETCHED_STEPS = 4 };

/* The option is for batches over the link. A call for each copy costs several times as much, and
 * within the device as much time moves far more bytes. */
static const size_t unbatched_factor = 8;
static const size_t device_factor = 256;

/* A launch takes longer to start than so many of the engine's copies in a batch. */
static const size_t few_pieces = 4;

/* The engine disturbs no kernel, but beside busy memory it pauses at each copy, and the host takes
 * about as long to queue one as the link to carry it. So a gentle call runs both at once, and gives
 * the kernel about so many bytes for each of the engine's copies: more would keep multiprocessors
 * from a neighbour for over two thirds of the time. The host cannot queue shorter copies in time,
 * and longer ones need no help. */
static const size_t pause_bytes = 17 * KIB;
static const size_t least_shared_bytes = 16 * KIB;
static const size_t most_shared_bytes = 128 * KIB;
static const size_t least_shared_total = 2 * MIB;

/* The legacy stream takes no batches, and a detour costs about as much as so many copies. */
static const size_t least_detoured_pieces = 8;

static size_t shortest_for_engine(const struct direct *direct, size_t count)
{
    const struct call *call = direct->call;
    if (!may_use_kernel(call))
        return 1;
    if (call->options->method == GPUCOPY_KERNEL)
        return SIZE_MAX;
    if (is_within_device(call))
        return call->options->engine_bytes * device_factor;
    if (direct->handover != SIZE_MAX)
        return most_shared_bytes;
    const size_t bytes = is_gentle(call) ? size_min(call->options->engine_bytes, most_shared_bytes)
                                         : call->options->engine_bytes;
    if (!gcp_engine_can_batch(call, direct->engine.stream))
        return bytes * unbatched_factor;
    return count <= few_pieces ? 1 : bytes;
}

static cudaError_t choose_streams(struct direct *direct, size_t count, size_t usual_bytes)
{
    struct call *call = direct->call;
    if (!may_use_kernel(call) || call->options->method != GPUCOPY_AUTO || is_within_device(call) ||
        count < least_detoured_pieces || !gcp_engine_has_batches(call))
        return cudaSuccess;
    const bool is_large = usual_bytes >= call->options->engine_bytes;
    const bool shares = is_gentle(call) && usual_bytes >= least_shared_bytes &&
                        count >= least_shared_total / usual_bytes;
    if (shares || (is_large && !gcp_engine_can_batch(call, call->stream)))
        TRY(gcp_side_fork(call));
    if (call->forked)
        direct->engine.stream = call->forked->stream;
    if (!call->forked || !shares)
        return cudaSuccess;
    if (usual_bytes >= most_shared_bytes) {
        direct->handover = 0;
        return cudaSuccess;
    }
    direct->handover = count * pause_bytes / (pause_bytes + usual_bytes);
    return gcp_engine_sort(&direct->engine);
}

/* From the first piece that a kernel cannot reach, the engine takes them all. */
static cudaError_t mind_reach(struct direct *direct)
{
    const struct call *call = direct->call;
    if (!call->unreachable)
        return cudaSuccess;
    if (call->options->method == GPUCOPY_KERNEL)
        return gcp_refuse(call->copier, cudaErrorNotSupported,
                          "a kernel cannot reach this pinned memory at the host's address");
    direct->engine_bytes = 1;
    direct->handover = SIZE_MAX;
    return cudaSuccess;
}

cudaError_t gcp_direct_start(struct direct *direct, struct call *call, size_t count,
                             size_t usual_bytes)
{
    direct->call = call;
    direct->added = 0;
    direct->handover = SIZE_MAX;
    direct->run = (struct gpucopy_piece){0};
    gcp_mover_start(&direct->mover, call, count);
    gcp_engine_start(&direct->engine, call);
    TRY(choose_streams(direct, count, usual_bytes));
    direct->engine_bytes = shortest_for_engine(direct, count);
    return mind_reach(direct);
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
    return count >= 3 && pieces->bytes <= PART_BYTES && direct->engine_bytes > PART_BYTES &&
           !follows(&pieces[1], &pieces[0]) && !follows(&pieces[2], &pieces[1]) &&
           !follows(pieces, &direct->run);
}

/* Adds up to `count` pieces from `first` on, and shortens that to the room that there is. */
static cudaError_t add_step(struct direct *direct, const struct gpucopy_piece *list, size_t first,
                            size_t *count)
{
    struct call *call = direct->call;
    struct pen *pen = &direct->mover.pen;
    const struct gpucopy_piece *pieces = &list[first];
    const bool one_pass = suits_one_pass(direct, pieces, *count);
    if (one_pass) {
        TRY(end_run(direct));
        if (!pen_room(pen))
            TRY(gcp_mover_make_room(&direct->mover));
        *count = size_min(*count, pen_room(pen));
        const struct bounds known = recent_bounds(call->copier->known);
        if (!call->checked && gcp_pen_write_all(pen, pieces, *count, &known))
            return cudaSuccess;
    }
    TRY(gcp_check_pieces(call, list, first, first + *count));
    TRY(mind_reach(direct));
    return one_pass && !call->unreachable && gcp_pen_write_all(pen, pieces, *count, NULL)
               ? cudaSuccess
               : add_one_by_one(direct, pieces, *count);
}

cudaError_t gcp_direct_add(struct direct *direct, const struct gpucopy_piece *pieces, size_t count)
{
    for (size_t i = 0, step; i < count; i += step, direct->added += step) {
        if (direct->added >= direct->handover) {
            TRY(end_run(direct));
            TRY(gcp_mover_flush(&direct->mover));
            direct->engine_bytes = least_shared_bytes;
            direct->handover = SIZE_MAX;
        }
        step = size_min(size_min(count - i, PIECES_A_STEP), direct->handover - direct->added);
        const size_t ahead = i + (size_t)PREFETCHED_STEPS * PIECES_A_STEP;
        if (ahead < count)
            cpu_prefetch(&pieces[ahead], PIECES_A_STEP * sizeof *pieces);
        TRY(add_step(direct, pieces, i, &step));
    }
    return cudaSuccess;
}

/* A call that comes to one plain copy is best left to the driver, whatever its size. */
static cudaError_t is_one_copy(struct direct *direct, bool *is)
{
    const struct mover *mover = &direct->mover;
    *is = false;
    if (!direct->run.bytes || direct->call->options->method != GPUCOPY_AUTO ||
        direct->call->follows_kernel || mover->pen.bytes || mover->large_count)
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
