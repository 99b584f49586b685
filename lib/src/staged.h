/* A copy through the ring, with the host's threads and the link at work at the same time.
 *
 * The call's bytes, laid end to end, are cut into tasks, which workers pack or unpack. The calling
 * thread makes every CUDA call, and sends all neighbouring tasks that are ready as one transfer:
 * tasks can then be small, so that the link starts early, while transfers are large and few. */
#pragma once

#include "call.h"
#include "workers.h"

/* A call's pieces or boxes. Each kind embeds this as its first member. */
struct cargo {
    struct call *call;
    size_t count;
    size_t rough_bytes, rough_rows; /* in all: rows are the parts that touch on the host */

    /* Moves the cursor over up to `most` bytes, and sets the task's `bytes` and `on_device`. */
    cudaError_t (*measure)(struct cargo *cargo, struct cursor *cursor, size_t most,
                           struct task *task);

    /* Packs or unpacks, on any thread. `packed` stands for the task's place in the ring. */
    void (*exchange)(const struct cargo *cargo, struct cursor *cursor, char *packed, size_t bytes,
                     bool streams);

    /* Adds a task to the kernel's next launch, and launches that. */
    cudaError_t (*scatter)(struct cargo *cargo, const struct task *task);
    cudaError_t (*launch)(struct cargo *cargo);
    bool scatters_at_full_speed; /* whatever the alignment */
};

/* An upload's sources may be read at once. Copies nothing, and clears `staged`, if the ring is held
 * up behind another stream's work. */
cudaError_t gcp_staged_copy(struct cargo *cargo, bool *staged);
