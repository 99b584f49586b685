/* Feeds the gather/scatter kernel. It launches on the first part of the table while the host builds
 * the rest, and holds at most MOVER_MOST_BYTES of pinned memory however many moves there are. */
#pragma once

#include "base/memory.h"
#include "kernels/move.h"
#include "measure/trial.h"

#define MOVER_MOST_BYTES (16 * MIB)

struct mover {
    struct move *table;
    size_t capacity, launched, added, launch_at; /* rows of the table */
    size_t waiting_bytes;                        /* in the rows not yet launched */
    size_t launches;
    bool reads_host;
};

/* For a use that adds up to `copies` copies of `bytes` in all. */
bool mover_open(struct trial *t, struct mover *mover, size_t copies, size_t bytes, bool reads_host);

/* Starts a use. Earlier launches must have finished. */
void mover_start(struct mover *mover);

/* Launches whatever has been added and not yet launched. */
bool mover_launch(struct trial *t, struct mover *mover);

/* Both addresses must be the device's. */
static inline bool mover_add(struct trial *t, struct mover *mover, char *to, const char *from,
                             size_t bytes)
{
    for (size_t at = 0; at < bytes; at += MOVE_MAX_BYTES) {
        const size_t part = size_min(bytes - at, MOVE_MAX_BYTES);
        mover->table[mover->added++] = move_make(to + at, from + at, part);
        mover->waiting_bytes += part;
        if (mover->added == mover->launch_at && !mover_launch(t, mover))
            return false;
    }
    return true;
}
