/* Feeds the gather/scatter kernel. It launches on the first part of the table while the host builds
 * the rest, and holds at most MOVER_MOST_BYTES of pinned memory however many moves there are. */
#pragma once

#include "base/memory.h"
#include "kernels/move.h"
#include "measure/trial.h"
#include "suites/copy/pieces.h"

#define MOVER_MOST_BYTES (16 * MIB)

struct mover {
    struct move *table;
    size_t capacity, launched, added, launch_at; /* rows of the table */
    size_t waiting_bytes;                        /* in the rows not yet launched */
    size_t launched_bytes, launches;
    size_t pace_bytes;
    bool reads_host, may_overlap;
};

/* For a use that adds up to `copies` copies of the job's bytes in all. */
bool mover_open(struct trial *t, struct mover *mover, size_t copies);

/* Starts a use. Earlier launches must have finished. */
void mover_start(struct mover *mover);

/* Launches whatever has been added and not yet launched. */
bool mover_launch(struct trial *t, struct mover *mover);

/* Their addresses must be the device's. */
bool mover_add(struct trial *t, struct mover *mover, const struct piece *pieces, size_t count);
