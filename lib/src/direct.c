/* Copies that the GPU does by itself. In one pass, pieces that touch on both sides are joined into
 * runs; long runs go to the copy engine, and the rest to the kernel. */
#include "compat.h"
#include "mover.h"
#include "paths.h"

#include <stdlib.h>

enum { PIECES_A_STEP = 64, PREFETCHED_PIECES = 2 * PIECES_A_STEP };

/* No copy starts before its whole batch has been prepared, so batches start short. They grow, since
 * the engine pauses for several microseconds after each. */
enum { FIRST_BATCH = 8, LONGEST_BATCH = 256 };

/* Beside busy memory the engine waits to translate each host page, and less for a page near the
 * previous one. So its pieces may be sorted by host address, in steps of 16 KiB within 2 TiB. */
enum { MOST_SORTED = 16384, FIRST_SORTED_BIT = 14, END_SORTED_BIT = 41 };
enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

struct direct {
    struct call *call;
    size_t engine_bytes;      /* the shortest run for the engine */
    bool has_sent;            /* anything */
    struct gpucopy_piece run; /* that the next piece may still join */
    struct mover mover;

    cudaStream_t engine_stream; /* the call's, or one beside it */
    size_t batch_count;         /* that fills the next batch */
    size_t unsorted;            /* pieces in the handle's sort buffer */
    struct batch batch;
};

/* ---- The driver's own copies, in batches where it offers them ---- */

static cudaError_t send_batch(struct direct *direct)
{
    struct call *call = direct->call;
    const struct facts *facts = &call->facts;
    struct batch *batch = &direct->batch;
    if (!batch->count)
        return cudaSuccess;
    const bool reads_pinned =
        facts->route.from == GPUCOPY_PINNED || (is_upload(call) && call->pinned_as_pageable);
    if (reads_pinned && !call->copier->transfers && direct->engine_stream == call->stream)
        TRY(gcp_order_driver_reads(call));
    /* On an idle stream the driver reads short pinned pieces itself, at a tenth of the speed. */
    if (reads_pinned && direct->engine_stream != call->stream)
        TRY(cudaEventRecord(direction_of(call)->events[LATEST_WORK], direct->engine_stream));
    gcp_call_copied(call, batch->count);
    if (batch->count > 1 && facts->has_batches && !facts->capturing &&
        route_is_direct(facts->route) && !is_legacy_stream(direct->engine_stream))
        TRY(batch_send(batch, false, direct->engine_stream));
    else
        for (size_t i = 0; i < batch->count; i++)
            TRY(cudaMemcpyAsync(batch->to[i], batch->from[i], batch->bytes[i], cudaMemcpyDefault,
                                direct->engine_stream));
    batch_clear(batch);
    direct->batch_count = size_min(2 * direct->batch_count, LONGEST_BATCH);
    return cudaSuccess;
}

static cudaError_t add_to_batch(struct direct *direct, struct gpucopy_piece piece)
{
    while (!batch_add(&direct->batch, piece.to, piece.from, piece.bytes))
        TRY(send_batch(direct));
    return direct->batch.count < direct->batch_count ? cudaSuccess : send_batch(direct);
}

/* One pass of a radix sort. qsort would add a quarter to the host's time. */
static void sort_by_digit(struct gpucopy_piece *sorted, const struct gpucopy_piece *pieces,
                          size_t count, enum side side, unsigned shift)
{
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[((uintptr_t)start_on(pieces[i], side) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        sorted[places[((uintptr_t)start_on(pieces[i], side) >> shift) % DIGITS]++] = pieces[i];
}

static cudaError_t flush_engine(struct direct *direct)
{
    struct gpucopy_piece *pieces = direct->call->copier->sort_buffer;
    const size_t count = direct->unsorted;
    size_t at = 0; /* where the pieces are: each pass moves them to the buffer's other half */
    for (unsigned shift = FIRST_SORTED_BIT; count && shift < END_SORTED_BIT; shift += DIGIT_BITS) {
        sort_by_digit(&pieces[MOST_SORTED - at], &pieces[at], count, host_side(direct->call),
                      shift);
        at = MOST_SORTED - at;
    }
    direct->unsorted = 0;
    for (size_t i = 0; i < count; i++)
        TRY(add_to_batch(direct, pieces[at + i]));
    return send_batch(direct);
}

/* Each side lies within one allocation. */
static cudaError_t add_to_engine(struct direct *direct, struct gpucopy_piece piece)
{
    struct gpucopy_piece **buffer = &direct->call->copier->sort_buffer;
    if (!direct->call->plan.direct.sharing.kernel_pieces)
        return add_to_batch(direct, piece);
    if (!*buffer && !(*buffer = malloc(sizeof piece * 2 * MOST_SORTED)))
        return cudaErrorMemoryAllocation;
    (*buffer)[direct->unsorted++] = piece;
    return direct->unsorted < MOST_SORTED ? cudaSuccess : flush_engine(direct);
}

/* A 2D copy for each slice. Clears `taken` instead if the driver would refuse those. */
static cudaError_t copy_box_by_engine(struct call *call, const struct box *box, bool *taken)
{
    *taken = box->height > 1;
    for (enum side side = TO; side <= FROM && *taken; side++) {
        const struct strided *rows = &box->sides[side];
        size_t room;
        TRY(gcp_room_at(call, side, rows->start, &room));
        *taken = room >= gcp_box_extent(box, side) && rows->pitch >= box->width &&
                 rows->pitch <= (size_t)call->copier->max_pitch;
    }
    for (size_t z = 0; z < box->depth && *taken; z++) {
        gcp_call_copied(call, 1);
        TRY(cudaMemcpy2DAsync(box_row(box, TO, 0, z), box->sides[TO].pitch,
                              box_row(box, FROM, 0, z), box->sides[FROM].pitch, box->width,
                              box->height, cudaMemcpyDefault, call->stream));
    }
    return cudaSuccess;
}

/* ---- Runs ---- */

static cudaError_t end_run(struct direct *direct)
{
    struct gpucopy_piece run = direct->run;
    direct->run = (struct gpucopy_piece){0};
    direct->has_sent |= run.bytes > 0;
    while (run.bytes >= direct->engine_bytes) {
        size_t rooms[2];
        TRY(gcp_room_at(direct->call, TO, run.to, &rooms[TO]));
        TRY(gcp_room_at(direct->call, FROM, run.from, &rooms[FROM]));
        struct gpucopy_piece part = run;
        part.bytes = size_min(run.bytes, size_min(rooms[TO], rooms[FROM]));
        if (part.bytes >= direct->engine_bytes) {
            TRY(add_to_engine(direct, part));
        } else { /* small allocations side by side, too many to ask about each */
            part.bytes = direct->engine_bytes;
            TRY(mover_add(&direct->mover, part.to, part.from, part.bytes));
        }
        run = (struct gpucopy_piece){(char *)run.to + part.bytes,
                                     (const char *)run.from + part.bytes, run.bytes - part.bytes};
    }
    return mover_add(&direct->mover, run.to, run.from, run.bytes);
}

static bool follows(struct gpucopy_piece piece, struct gpucopy_piece before)
{
    return touch(before, piece, TO) && touch(before, piece, FROM);
}

/* The host has only a few nanoseconds for each small piece, too few to look at each. So where the
 * first pieces of a step do not touch, it does not look for any that do. */
static bool suits_one_pass(const struct direct *direct, const struct gpucopy_piece *pieces,
                           size_t count)
{
    const size_t part_bytes = direct->mover.part_bytes;
    return count >= 3 && pieces->bytes <= part_bytes && direct->engine_bytes > part_bytes &&
           !follows(pieces[1], pieces[0]) && !follows(pieces[2], pieces[1]) &&
           !follows(pieces[0], direct->run);
}

/* Adds up to `count` pieces from `first` on, and shortens that to the room that there is. */
static cudaError_t add_step(struct direct *direct, const struct gpucopy_piece *list, size_t first,
                            size_t *count)
{
    struct call *call = direct->call;
    const struct gpucopy_piece *pieces = &list[first];
    const bool one_pass = suits_one_pass(direct, pieces, *count);
    if (one_pass) {
        TRY(direct->run.bytes ? end_run(direct) : cudaSuccess);
        direct->has_sent = true;
        TRY(gcp_mover_make_room(&direct->mover, count));
        if (gcp_write_moves(&direct->mover, pieces, *count, call->checked))
            return cudaSuccess;
    }
    TRY(gcp_check_pieces(call, list, first, first + *count));
    if (call->facts.unreachable && direct->engine_bytes > 1) { /* a check has just found that */
        call_plan(call);
        direct->engine_bytes = call->plan.direct.engine_bytes;
    } else if (one_pass && !call->checked &&
               gcp_write_moves(&direct->mover, pieces, *count, true)) {
        return cudaSuccess;
    }
    for (size_t i = 0; i < *count; i++) {
        if (pieces[i].bytes && !follows(pieces[i], direct->run)) {
            TRY(end_run(direct));
            direct->run = (struct gpucopy_piece){pieces[i].to, pieces[i].from};
        }
        direct->run.bytes += pieces[i].bytes;
    }
    return cudaSuccess;
}

static cudaError_t add_pieces(struct direct *direct, const struct list *list, size_t at, size_t end)
{
    for (size_t step; at < end; at += step) {
        step = size_min(end - at, PIECES_A_STEP);
        if (list->pieces && at + PREFETCHED_PIECES < end)
            cpu_prefetch(&list->pieces[at + PREFETCHED_PIECES],
                         PIECES_A_STEP * sizeof *list->pieces);
        struct gpucopy_piece rows[PIECES_A_STEP];
        for (size_t i = 0; i < (list->pieces ? 0 : step); i++)
            rows[i] = row_at(list, at + i);
        TRY(list->pieces ? add_step(direct, list->pieces, at, &step)
                         : add_step(direct, rows, 0, &step));
    }
    return cudaSuccess;
}

static cudaError_t add_box(struct direct *direct, const struct gpucopy_box *given)
{
    struct call *call = direct->call;
    const struct box box = gcp_box_simplify(given);
    const struct span span = gcp_box_span(&box, 0, box.width * box.height * box.depth);
    const enum box_path path = gcp_plan_box(&call->facts, &call->copier->tuning, box.width,
                                            box.height, box.depth, span.unit_bytes);
    direct->has_sent |= path == BOX_BY_KERNEL;
    if (path == BOX_BY_KERNEL)
        return gcp_mover_add_span(&direct->mover, span);
    bool taken = false;
    if (path == BOX_BY_ENGINE)
        TRY(copy_box_by_engine(call, &box, &taken));
    for (size_t z = 0; z < box.depth && !taken; z++) {
        const struct list rows = {
            box.height, .row_bytes = box.width,
            .sides[TO] = {box_row(&box, TO, 0, z), box.height, box.sides[TO].pitch},
            .sides[FROM] = {box_row(&box, FROM, 0, z), box.height, box.sides[FROM].pitch}};
        TRY(add_pieces(direct, &rows, 0, rows.count));
    }
    return cudaSuccess;
}

static cudaError_t flush_kernel(struct direct *direct)
{
    TRY(end_run(direct));
    return gcp_mover_flush(&direct->mover);
}

/* Launches a gentle kernel's parts of a shared list, and moves `first` past them. A check of the
 * pieces may replace the plan, so each step reads it anew. */
static cudaError_t send_kernel_share(struct direct *direct, const struct list *list, size_t *first)
{
    struct call *call = direct->call;
    const struct sharing *sharing = &call->plan.direct.sharing;
    if (sharing->lead_pieces) {
        const size_t start = *first;
        TRY(add_pieces(direct, list, start, *first += sharing->lead_pieces));
        TRY(flush_kernel(direct));
        TRY(order_streams(call->stream, direct->engine_stream,
                          direction_of(call)->events[LATEST_WORK]));
    }
    if (sharing->kernel_pieces) {
        const size_t start = *first;
        call->plan.kernel.launch.load = sharing->load;
        TRY(add_pieces(direct, list, start, *first += sharing->kernel_pieces));
        TRY(flush_kernel(direct));
        direct->engine_bytes = size_or(sharing->engine_bytes, direct->engine_bytes);
    }
    return cudaSuccess;
}

cudaError_t gcp_direct_copy(struct call *call, const struct list *list, size_t first, size_t end)
{
    const struct direct_plan *plan = &call->plan.direct;
    struct direct direct; /* too large to clear */
    direct.call = call;
    direct.engine_bytes = plan->engine_bytes;
    direct.has_sent = false;
    direct.run = (struct gpucopy_piece){0};
    gcp_mover_start(&direct.mover, call);
    direct.engine_stream =
        call->plan.needs & NEED_SIDE_STREAM ? direction_of(call)->stream : call->stream;
    direct.batch_count = FIRST_BATCH;
    direct.unsorted = 0;
    batch_clear(&direct.batch);

    for (; list->boxes && first < end; first++)
        if (piece_at(list, first).bytes)
            TRY(add_box(&direct, &list->boxes[first]));
    TRY(send_kernel_share(&direct, list, &first));
    TRY(add_pieces(&direct, list, first, end));
    if (plan->one_copy_by_engine && !direct.has_sent)
        direct.engine_bytes = size_clamp(direct.run.bytes, 1, direct.engine_bytes);
    TRY(flush_kernel(&direct));
    TRY(flush_engine(&direct));

    /* If pageable memory was in fact pinned, the driver has not waited as the route promises. */
    const bool read_already = is_upload(call) && !call->pinned_as_pageable;
    return route_is_direct(call->facts.route) || read_already ? cudaSuccess
                                                              : cudaStreamSynchronize(call->stream);
}
