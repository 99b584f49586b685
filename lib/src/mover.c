#include "mover.h"

/* A launch has as many parts for each large move as for its longest. */
static const size_t most_large_bytes = MIB;

bool gcp_write_moves(struct mover *mover, const struct gpucopy_piece *pieces, size_t count,
                     bool checked)
{
    const struct bounds bounds = recent_bounds(mover->call->copier->known);
    word_pair distances = {0}, size_bits = {0}, total = {0};
    struct move *moves = mover->next;
    const bool streams = mover->table;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        word_pair addresses;
        memcpy(&addresses, &pieces[i], sizeof addresses);
        const word_pair last_byte = {pieces[i].bytes - 1, 0};
        cpu_store(&moves[i], addresses | last_byte << MOVE_ADDRESS_BITS, streams);
        distances |= bounds_distances(bounds, addresses, pieces[i].bytes);
        size_bits |= last_byte;
        total += last_byte;
    }
    if (size_bits[0] >= mover->part_bytes || !(checked || bounds_were_kept(distances)))
        return false;
    mover->next += count;
    mover->bytes += total[0] + count;
    return true;
}

static void hold_moves(struct mover *mover)
{
    mover->table = NULL;
    mover->first = mover->next = mover->held;
    mover->end = mover->held + MOVES_AS_ARGUMENTS;
    mover->bytes = 0;
}

void gcp_mover_start(struct mover *mover, struct call *call)
{
    mover->call = call;
    mover->part_bytes = call->plan.kernel.part_bytes;
    mover->launched = mover->span_count = 0;
    mover->large = (struct moves){MOVES_COPIED, mover->large_list};
    hold_moves(mover);
}

static cudaError_t flush_large(struct mover *mover, enum launch_place place)
{
    const struct moves moves = mover->large;
    mover->large = (struct moves){MOVES_COPIED, mover->large_list};
    return moves.count ? gcp_call_launch_moves(mover->call, moves, place) : cudaSuccess;
}

static cudaError_t flush_small(struct mover *mover, enum launch_place place)
{
    const struct moves moves = {mover->table ? MOVES_IN_TABLE : MOVES_COPIED, mover->first,
                                (size_t)(mover->next - mover->first), mover->bytes, .parts = 1};
    /* A kernel that still runs may have cached the whole of its last line, so the next launch must
     * not find its own moves there. */
    if (mover->table) {
        mover->table->used += size_round_up(moves.count, LINE_BYTES / sizeof(struct move));
        CPU_FENCE();
    }
    mover->launched += moves.count;
    hold_moves(mover);
    return moves.count ? gcp_call_launch_moves(mover->call, moves, place) : cudaSuccess;
}

static cudaError_t flush_spans(struct mover *mover, enum launch_place place)
{
    const size_t count = mover->span_count;
    mover->span_count = 0;
    struct launch launch;
    TRY(gcp_call_launch(mover->call, place, &launch));
    return gcp_launch_spans(mover->spans, count, launch);
}

cudaError_t gcp_mover_flush(struct mover *mover)
{
    TRY(flush_small(mover, mover->large.count || mover->span_count ? MORE_FOLLOW : MAY_BE_LAST));
    TRY(flush_large(mover, mover->span_count ? MORE_FOLLOW : MAY_BE_LAST));
    return mover->span_count ? flush_spans(mover, MAY_BE_LAST) : cudaSuccess;
}

/* Moves the held list into a table and goes on there, or launches it if no table is free. Each
 * launch has half as many moves as all earlier ones, so it comes before the GPU goes idle. */
static cudaError_t spill(struct mover *mover)
{
    const struct kernel_plan *plan = &mover->call->plan.kernel;
    const size_t moves = size_max(plan->starts_early ? mover->launched / 2 : 0, plan->launch_moves);
    struct tables *tables = &mover->call->copier->tables;
    struct table *table;
    TRY(gcp_tables_take(tables, mover->call->stream, moves, &table));
    if (!table) {
        gcp_call_copied(mover->call, 0); /* events may stand behind the last kernel */
        return flush_small(mover, MORE_FOLLOW);
    }

    const size_t room = tables->capacity - table->used;
    mover->table = table;
    mover->first = table->moves + table->used;
    gcp_cpu_stream((char *)mover->first, (const char *)mover->held, sizeof mover->held, NULL);
    mover->next = mover->first + MOVES_AS_ARGUMENTS;
    mover->end = mover->first + (plan->starts_early ? size_min(room, moves) : room);
    return cudaSuccess;
}

cudaError_t gcp_mover_make_room(struct mover *mover, size_t *count)
{
    if (mover->next == mover->end)
        TRY(mover->table || mover->call->facts.capturing ? flush_small(mover, MORE_FOLLOW)
                                                         : spill(mover));
    *count = size_min(*count, (size_t)(mover->end - mover->next));
    return cudaSuccess;
}

static cudaError_t add_large(struct mover *mover, void *to, const void *from, size_t bytes)
{
    if (mover->large.count == MOVES_AS_ARGUMENTS)
        TRY(flush_large(mover, MORE_FOLLOW));
    mover->large_list[mover->large.count++] = move_make(to, from, bytes);
    mover->large.bytes += bytes;
    mover->large.parts = size_max(mover->large.parts, size_divide_up(bytes, PART_BYTES));
    return cudaSuccess;
}

// NOLINTNEXTLINE(misc-no-recursion): mover_add is given only what it takes in line
cudaError_t gcp_mover_add(struct mover *mover, void *to, const void *from, size_t bytes)
{
    const bool large = bytes >= mover->call->plan.kernel.large_bytes;
    for (size_t at = 0, part; at < bytes; at += part) {
        part = size_min(bytes - at, large ? most_large_bytes : mover->part_bytes);
        if (!large)
            TRY(gcp_mover_make_room(mover, &(size_t){1}));
        TRY((large ? add_large : mover_add)(mover, (char *)to + at, (const char *)from + at, part));
    }
    return cudaSuccess;
}

cudaError_t gcp_mover_add_span(struct mover *mover, struct span span)
{
    /* The ring sends a box as many tasks. */
    struct span *last = mover->span_count ? &mover->spans[mover->span_count - 1] : NULL;
    if (last && last->first + last->count == span.first && last->unit_bytes == span.unit_bytes &&
        last->to.start == span.to.start && last->from.start == span.from.start) {
        last->count += span.count;
        return cudaSuccess;
    }
    if (mover->span_count == MOST_SPANS)
        TRY(flush_spans(mover, MORE_FOLLOW));
    mover->spans[mover->span_count++] = span;
    return cudaSuccess;
}
