/* Rows that are contiguous on the host as a sequence of bytes, for two hops. */
#pragma once

#include "mover.h"
#include "row_job.h"
#include "sequence.h"

struct row_sequence {
    struct sequence sequence;
    const struct row_job *job;
    struct mover mover;
};

/* `lookup` is empty unless the device's side has its indices on the device. */
void gcp_row_sequence_start(struct row_sequence *own, const struct row_job *job,
                            struct lookup lookup);
