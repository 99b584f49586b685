/* A list of pieces as a sequence of bytes. */
#pragma once

#include "mover.h"
#include "sequence.h"

struct piece_sequence {
    struct sequence sequence;
    const struct gpucopy_piece *pieces;
    bool uploads;
    size_t ahead;             /* the pieces between one that is prefetched and one that is copied */
    char gap[CPU_LINE_BYTES]; /* from what the workers read */
    size_t checked;           /* pieces */
    struct mover mover;
};

/* The call has its plan. */
void gcp_piece_sequence_start(struct piece_sequence *own, struct call *call,
                              const struct gpucopy_piece *pieces, size_t count);
