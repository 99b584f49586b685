#include "mover.h"

#include <string.h>

static const size_t first_launch_moves = 256;
static const size_t small_rest_moves = 1024;

/* About what the kernel moves while the host writes one move. */
static const size_t link_pace_bytes = 250;
static const size_t device_pace_bytes = 6000;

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
    hold_moves(mover);
}

cudaError_t gcp_mover_flush(struct mover *mover)
{
    const struct moves moves = {
        .source = mover->table ? MOVES_IN_TABLE : MOVES_COPIED,
        .list = mover->first,
        .count = (size_t)(mover->pen.next - mover->first),
        .bytes = mover->pen.bytes,
        .lookup = mover->lookup,
        .reads_host = is_upload(mover->call),
    };
    if (!moves.count)
        return cudaSuccess;

    /* A kernel that still runs may have cached the whole of its last line, so the next launch must
     * not find its own moves there. */
    if (mover->table)
        mover->table->used += size_round_up(moves.count, LINE_BYTES / sizeof(struct move));
    mover->launched += moves.count;
    mover->launched_bytes += moves.bytes;
    hold_moves(mover);

    struct launch launch;
    TRY(gcp_call_launch(mover->call, &launch));
    return gcp_launch_moves(&moves, launch);
}

/* Launches are few and large, but each comes before the GPU has run out of work. One costs more
 * than writing a few more moves, so none is kept for a small rest. A gentle launch may have to wait
 * for a free multiprocessor, so it takes all that it can. */
static size_t next_launch_moves(const struct mover *mover)
{
    if (mover->call->options->aim == GPUCOPY_GENTLE)
        return SIZE_MAX;
    const size_t pace = is_within_device(mover->call) ? device_pace_bytes : link_pace_bytes;
    const size_t end =
        size_max(mover->launched_bytes / pace,
                 mover->launched + size_max(mover->launched / 2, first_launch_moves));
    const bool small_rest = end <= mover->expected && mover->expected < end + small_rest_moves;
    return end - mover->launched + (small_rest ? small_rest_moves : 0);
}

/* Goes on in a table, starting with the moves that are held. */
static cudaError_t spill(struct mover *mover)
{
    const size_t rest = mover->expected - size_min(mover->expected, mover->launched);
    const size_t moves = next_launch_moves(mover);
    struct table *table;
    TRY(gcp_tables_take(mover->call, moves == SIZE_MAX ? moves : size_min(moves, rest), &table));

    const size_t room = mover->call->copier->tables.capacity - table->used;
    mover->table = table;
    mover->first = memcpy(table->moves + table->used, mover->held, sizeof mover->held);
    mover->pen.next = mover->first + MOVES_AS_ARGUMENTS;
    mover->pen.end = mover->first + size_min(room, moves);
    return cudaSuccess;
}

cudaError_t gcp_mover_make_room(struct mover *mover)
{
    return mover->table || mover->call->capturing ? gcp_mover_flush(mover) : spill(mover);
}

cudaError_t gcp_mover_add(struct mover *mover, uint64_t to, uint64_t from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += MOVE_MAX_BYTES) {
        if (mover->pen.next == mover->pen.end)
            TRY(gcp_mover_make_room(mover));
        pen_write(&mover->pen, to + at, from + at, size_min(bytes - at, MOVE_MAX_BYTES));
    }
    return cudaSuccess;
}
