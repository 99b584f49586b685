/* A list of boxes as a sequence of bytes, in the order of their rows. */
#pragma once

#include "box.h"
#include "sequence.h"

struct box_sequence {
    struct sequence sequence;
    const struct gpucopy_box *boxes;
    enum side host;
    char gap[CPU_LINE_BYTES]; /* from what the workers read */
    struct spans spans;
};

/* The boxes have been checked, and the last is not empty. */
void gcp_box_sequence_start(struct box_sequence *own, struct call *call,
                            const struct gpucopy_box *boxes, size_t count);
