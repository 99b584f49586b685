#include "mover.h"

static const size_t first_launch_moves = 1024;
static const size_t small_rest_moves = 1024;

/* About what the kernel moves while the host writes one move. */
static const size_t link_pace_bytes = 160;
static const size_t device_pace_bytes = 6000;

static const size_t least_large_bytes = 64 * KIB;
static const size_t most_large_bytes = MIB;

bool gcp_pen_write_all(struct pen *pen, const struct gpucopy_piece *pieces, size_t count,
                       const struct bounds *unchecked)
{
    const struct bounds bounds = unchecked ? *unchecked : (struct bounds){0};
    word_pair distances = {0}, size_bits = {0}, total = {0};
    struct move *moves = pen->next;
    const bool streams = pen->streams;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        word_pair addresses;
        memcpy(&addresses, &pieces[i], sizeof addresses);
        const word_pair bytes = {pieces[i].bytes, 0};
        cpu_store(&moves[i], addresses | bytes << MOVE_ADDRESS_BITS, streams);
        distances |= bounds_distances(bounds, addresses, pieces[i].bytes);
        size_bits |= bytes - 1;
        total += bytes;
    }
    if (size_bits[0] >= PART_BYTES || (unchecked && !bounds_were_kept(distances)))
        return false;
    pen->next += count;
    pen->bytes += total[0];
    return true;
}

static void hold_moves(struct mover *mover)
{
    mover->table = NULL;
    mover->first = mover->held;
    mover->pen = (struct pen){mover->held, mover->held + MOVES_AS_ARGUMENTS};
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

static cudaError_t launch(struct mover *mover, struct moves moves, enum sequel sequel)
{
    moves.lookup = mover->lookup;
    moves.reads_host = is_upload(mover->call);
    struct launch how;
    TRY(gcp_call_launch(mover->call, sequel, &how));
    return gcp_launch_moves(&moves, how);
}

static cudaError_t flush_large(struct mover *mover, enum sequel sequel)
{
    const struct moves moves = {MOVES_COPIED, mover->large, mover->large_count, mover->large_bytes,
                                mover->large_parts};
    mover->large_count = mover->large_bytes = mover->large_parts = 0;
    return moves.count ? launch(mover, moves, sequel) : cudaSuccess;
}

static cudaError_t flush_small(struct mover *mover, enum sequel sequel)
{
    const struct moves moves = {
        .source = mover->table ? MOVES_IN_TABLE : MOVES_COPIED,
        .list = mover->first,
        .count = (size_t)(mover->pen.next - mover->first),
        .bytes = mover->pen.bytes,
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
    return launch(mover, moves, sequel);
}

cudaError_t gcp_mover_flush(struct mover *mover)
{
    TRY(flush_small(mover, mover->large_count ? MORE_FOLLOW : MAY_BE_LAST));
    return flush_large(mover, MAY_BE_LAST);
}

/* Launches are few and large, but each comes before the GPU has run out of work. One costs more
 * than writing a few more moves, so none is kept for a small rest. A gentle launch may have to wait
 * for a free multiprocessor, so it takes all that it can. */
static size_t next_launch_moves(const struct mover *mover)
{
    if (is_gentle(mover->call))
        return SIZE_MAX;
    const size_t pace = is_within_device(mover->call) ? device_pace_bytes : link_pace_bytes;
    const size_t end =
        size_max(mover->launched_bytes / pace,
                 mover->launched + size_max(mover->launched / 2, first_launch_moves));
    const bool small_rest = end <= mover->expected && mover->expected < end + small_rest_moves;
    return end - mover->launched + (small_rest ? small_rest_moves : 0);
}

/* Goes on in a table, starting with the moves that are held. Without one it launches those. */
static cudaError_t spill(struct mover *mover)
{
    const size_t rest = mover->expected - size_min(mover->expected, mover->launched);
    const size_t moves = next_launch_moves(mover);
    struct table *table;
    TRY(gcp_tables_take(mover->call, moves == SIZE_MAX ? moves : size_min(moves, rest), &table));
    if (!table)
        return flush_small(mover, MORE_FOLLOW);

    const size_t room = mover->call->copier->tables.capacity - table->used;
    mover->table = table;
    mover->first = table->moves + table->used;
    gcp_cpu_stream((char *)mover->first, (const char *)mover->held, sizeof mover->held, NULL);
    mover->pen.streams = true;
    mover->pen.next = mover->first + MOVES_AS_ARGUMENTS;
    mover->pen.end = mover->first + size_min(room, moves);
    return cudaSuccess;
}

cudaError_t gcp_mover_make_room(struct mover *mover)
{
    return mover->table || mover->call->capturing ? flush_small(mover, MORE_FOLLOW) : spill(mover);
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
    /* A gentle grid deals parts out by their number, so none may be empty. */
    const bool large =
        bytes >= least_large_bytes && !is_gentle(mover->call) && !mover->lookup.row_bytes;
    for (size_t at = 0, part; at < bytes; at += part) {
        part = size_min(bytes - at, large ? most_large_bytes : PART_BYTES);
        if (!large && !pen_room(&mover->pen))
            TRY(gcp_mover_make_room(mover));
        if (large)
            TRY(add_large(mover, to + at, from + at, part));
        else
            pen_write(&mover->pen, to + at, from + at, part);
    }
    return cudaSuccess;
}
