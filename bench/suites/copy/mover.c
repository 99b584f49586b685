#include "suites/copy/mover.h"

#include "suites/copy/job.h"

enum {
    FIRST_LAUNCH_ROWS = 256,
    SMALL_REST_ROWS = 1024,
    PREFETCHED_PIECES = 64,

    /* About what the kernel moves while the host builds one row of the table. */
    LINK_PACE_BYTES = 250,
    DEVICE_PACE_BYTES = 6000,
};

bool mover_open(struct trial *t, struct mover *mover, size_t copies)
{
    const struct copy_job *job = trial_job(t);
    const size_t rows = copies + job->bytes / MOVE_MAX_BYTES + 1;
    *mover = (struct mover){
        .capacity = size_min(rows, MOVER_MOST_BYTES / sizeof(struct move)),
        .pace_bytes = copy_host_side(job) ? LINK_PACE_BYTES : DEVICE_PACE_BYTES,
        .reads_host = copy_is_upload(job),
        .may_overlap = trial_device(t)->major >= 9,
    };
    return own_memory(t, MEMORY_PINNED, &mover->table, mover->capacity * sizeof(struct move));
}

/* Launches are few and large, but each comes before the GPU has run out of work. One costs more
 * than building a few more rows, so none is kept for a small rest. */
static void plan_launch(struct mover *mover)
{
    const size_t least = mover->launched + size_max(mover->launched / 2, FIRST_LAUNCH_ROWS);
    const size_t next = size_max(mover->launched_bytes / mover->pace_bytes, least);
    mover->launch_at = next + SMALL_REST_ROWS < mover->capacity ? next : mover->capacity;
}

void mover_start(struct mover *mover)
{
    mover->launched = mover->added = 0;
    mover->launched_bytes = mover->waiting_bytes = mover->launches = 0;
    plan_launch(mover);
}

bool mover_launch(struct trial *t, struct mover *mover)
{
    if (mover->added == mover->launched)
        return true;
    CHECK(launch_moves(mover->table + mover->launched, mover->added - mover->launched,
                       mover->waiting_bytes, mover->reads_host,
                       mover->may_overlap && mover->launched > 0, trial_stream(t)));
    mover->launches++;
    mover->launched_bytes += mover->waiting_bytes;
    mover->waiting_bytes = 0;

    if (mover->added == mover->capacity) {
        CHECK(cudaStreamSynchronize(trial_stream(t)));
        mover->added = mover->launched_bytes = 0;
    }
    mover->launched = mover->added;
    plan_launch(mover);
    return true;
}

bool mover_add(struct trial *t, struct mover *mover, const struct piece *pieces, size_t count)
{
    /* In locals: the compiler must assume that writing a row changes the mover. */
    struct move *row = mover->table + mover->added, *launch_row = mover->table + mover->launch_at;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct piece piece = pieces[i];
        if (i + PREFETCHED_PIECES < count)
            __builtin_prefetch(&pieces[i + PREFETCHED_PIECES]);
        for (size_t at = 0; at < piece.bytes; at += MOVE_MAX_BYTES) {
            const size_t part = size_min(piece.bytes - at, MOVE_MAX_BYTES);
            *row++ = move_make(piece.to + at, piece.from + at, part);
            bytes += part;
            if (row == launch_row) {
                mover->added = mover->launch_at;
                mover->waiting_bytes += bytes;
                if (!mover_launch(t, mover))
                    return false;
                row = mover->table + mover->added;
                launch_row = mover->table + mover->launch_at;
                bytes = 0;
            }
        }
    }
    mover->added = (size_t)(row - mover->table);
    mover->waiting_bytes += bytes;
    return true;
}
