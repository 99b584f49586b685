#include "suites/copy/mover.h"

#include "suites/common/knob.h"
#include "suites/common/own.h"

/* The host builds rows several times faster than the kernel uses them up, so each launch can be
 * that much larger than the one before without the GPU running dry. */
#define FIRST_LAUNCH_ROWS KNOB("K_FIRST", 1024)
#define LAUNCH_GROWTH KNOB("K_GROW", 4)

bool mover_open(struct trial *t, struct mover *mover, size_t copies, size_t bytes, bool reads_host)
{
    const size_t rows = copies + bytes / MOVE_MAX_BYTES + 1;
    *mover = (struct mover){.capacity = size_min(rows, MOVER_MOST_BYTES / sizeof(struct move)),
                            .reads_host = reads_host};
    return own_memory(t, MEMORY_PINNED, &mover->table, mover->capacity * sizeof(struct move));
}

void mover_start(struct mover *mover)
{
    mover->launched = mover->added = mover->waiting_bytes = mover->launches = 0;
    mover->launch_at = size_min(FIRST_LAUNCH_ROWS, mover->capacity);
}

bool mover_launch(struct trial *t, struct mover *mover)
{
    if (mover->added == mover->launched)
        return true;
    CHECK(launch_moves(mover->table + mover->launched, mover->added - mover->launched,
                       mover->waiting_bytes, mover->reads_host, trial_stream(t)));
    mover->launches++;
    mover->waiting_bytes = 0;

    if (mover->added == mover->capacity) {
        CHECK(cudaStreamSynchronize(trial_stream(t)));
        mover->added = 0;
    }
    mover->launched = mover->added;

    /* A launch costs more than building a few more rows, so none is kept for a small rest. */
    const size_t next = size_max(mover->added * (LAUNCH_GROWTH + 1), FIRST_LAUNCH_ROWS);
    mover->launch_at = next + FIRST_LAUNCH_ROWS < mover->capacity ? next : mover->capacity;
    return true;
}
