#include "mover.h"

/* A launch has as many parts for each large move as for its longest. */
static const size_t most_large_bytes = MIB;

bool gcp_write_moves(struct move_writer *writer, const struct gpucopy_piece *pieces, size_t count,
                     const struct bounds *unchecked)
{
    const struct bounds bounds = unchecked ? *unchecked : (struct bounds){0};
    word_pair distances = {0}, size_bits = {0}, total = {0};
    struct move *moves = writer->next;
    const bool streams = writer->streams;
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
    if (size_bits[0] >= writer->part_bytes || (unchecked && !bounds_were_kept(distances)))
        return false;
    writer->next += count;
    writer->bytes += total[0] + count;
    return true;
}

static void hold_moves(struct mover *mover)
{
    mover->table = NULL;
    mover->first = mover->held;
    mover->writer = (struct move_writer){mover->held, mover->held + MOVES_AS_ARGUMENTS,
                                         mover->call->plan.kernel.part_bytes};
}

void gcp_mover_start(struct mover *mover, struct call *call, size_t expected)
{
    mover->call = call;
    mover->lookup = (struct lookup){0};
    mover->expected = expected;
    mover->launched = mover->launched_bytes = 0;
    mover->large_count = mover->large_bytes = mover->large_parts = 0;
    hold_moves(mover);
}

static cudaError_t launch(struct mover *mover, struct moves moves, enum launch_place place)
{
    moves.lookup = mover->lookup;
    moves.reads_host = is_upload(mover->call) && mover->call->plan.kernel.crosses_link;
    struct launch how;
    TRY(gcp_call_launch(mover->call, place, &how));
    return gcp_launch_moves(&moves, how);
}

static cudaError_t flush_large(struct mover *mover, enum launch_place place)
{
    const struct moves moves = {MOVES_COPIED, mover->large, mover->large_count, mover->large_bytes,
                                mover->large_parts};
    mover->large_count = mover->large_bytes = mover->large_parts = 0;
    return moves.count ? launch(mover, moves, place) : cudaSuccess;
}

static cudaError_t flush_small(struct mover *mover, enum launch_place place)
{
    const struct moves moves = {
        .source = mover->table ? MOVES_IN_TABLE : MOVES_COPIED,
        .list = mover->first,
        .count = (size_t)(mover->writer.next - mover->first),
        .bytes = mover->writer.bytes,
        .parts = 1,
    };
    if (!moves.count)
        return cudaSuccess;

    /* A kernel that still runs may have cached the whole of its last line, so the next launch must
     * not find its own moves there. */
    if (mover->table) {
        mover->table->used += size_round_up(moves.count, LINE_BYTES / sizeof(struct move));
        gcp_cpu_fence();
    }
    mover->launched += moves.count;
    mover->launched_bytes += moves.bytes;
    hold_moves(mover);
    return launch(mover, moves, place);
}

cudaError_t gcp_mover_flush(struct mover *mover)
{
    TRY(flush_small(mover, mover->large_count ? MORE_FOLLOW : MAY_BE_LAST));
    return flush_large(mover, MAY_BE_LAST);
}

/* Launches are few and large, but each comes before the GPU has run out of work. None is kept for a
 * small rest. */
static size_t next_launch_moves(const struct mover *mover)
{
    const struct kernel_plan *plan = &mover->call->plan.kernel;
    if (!plan->pace_bytes)
        return SIZE_MAX;
    const size_t end =
        size_max(mover->launched_bytes / plan->pace_bytes,
                 mover->launched + size_max(mover->launched / 2, plan->launch_moves));
    const bool small_rest = end <= mover->expected && mover->expected < end + plan->launch_moves;
    return end - mover->launched + (small_rest ? plan->launch_moves : 0);
}

/* Goes on in a table, starting with the moves that are held. Without one it launches those. */
static cudaError_t spill(struct mover *mover)
{
    const size_t rest = mover->expected - size_min(mover->expected, mover->launched);
    const size_t moves = next_launch_moves(mover);
    struct table *table;
    TRY(gcp_call_take_table(
        mover->call,
        moves == SIZE_MAX ? mover->call->plan.kernel.table_moves : size_min(moves, rest), &table));
    if (!table)
        return flush_small(mover, MORE_FOLLOW);

    const size_t room = mover->call->copier->tables.capacity - table->used;
    mover->table = table;
    mover->first = table->moves + table->used;
    gcp_cpu_stream((char *)mover->first, (const char *)mover->held, sizeof mover->held, NULL);
    mover->writer.streams = true;
    mover->writer.next = mover->first + MOVES_AS_ARGUMENTS;
    mover->writer.end = mover->first + size_min(room, moves);
    return cudaSuccess;
}

cudaError_t gcp_mover_make_room(struct mover *mover)
{
    return mover->table || mover->call->facts.capturing ? flush_small(mover, MORE_FOLLOW)
                                                        : spill(mover);
}

static cudaError_t add_large(struct mover *mover, uint64_t to, uint64_t from, size_t bytes)
{
    if (mover->large_count == MOVES_AS_ARGUMENTS)
        TRY(flush_large(mover, MORE_FOLLOW));
    mover->large[mover->large_count++] = move_make(to, from, bytes);
    mover->large_bytes += bytes;
    mover->large_parts = size_max(mover->large_parts, (bytes - 1) / PART_BYTES + 1);
    return cudaSuccess;
}

cudaError_t gcp_mover_add(struct mover *mover, uint64_t to, uint64_t from, size_t bytes)
{
    const bool large = bytes >= mover->call->plan.kernel.large_bytes;
    for (size_t at = 0, part; at < bytes; at += part) {
        part = size_min(bytes - at, large ? most_large_bytes : mover->writer.part_bytes);
        if (!large && !writer_room(&mover->writer))
            TRY(gcp_mover_make_room(mover));
        if (large)
            TRY(add_large(mover, to + at, from + at, part));
        else
            write_move(&mover->writer, to + at, from + at, part);
    }
    return cudaSuccess;
}
