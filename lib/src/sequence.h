/* A call's pieces, rows or boxes as one sequence of bytes, which can be cut anywhere. That is how
 * they pass through the pinned ring, or through the device buffer. */
#pragma once

#include "call.h"
#include "workers.h"

/* Each kind embeds this as its first member. */
struct sequence {
    struct call *call;
    size_t count;

    /* Moves the cursor over up to `most` bytes, checks them, and sets `bytes`. `start` is where
     * they are on that side, or null unless they are contiguous there. */
    cudaError_t (*measure)(struct sequence *sequence, struct cursor *cursor, size_t most,
                           enum side side, size_t *bytes, char **start);

    /* Packs or unpacks the host's side, on any thread. Only the ring needs it. */
    void (*exchange)(const struct sequence *sequence, struct cursor *cursor, char *packed,
                     size_t bytes, bool streams);

    /* Adds the copies between a task's `staged` bytes and the device's side to the kernel's next
     * launch; and launches that. */
    cudaError_t (*scatter)(struct sequence *sequence, const struct task *task);
    cudaError_t (*launch)(struct sequence *sequence);
};
