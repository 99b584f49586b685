/* The loop that every alloc strategy runs: allocate the buffers, do any work, free them. */
#pragma once

#include "suites/alloc/job.h"

struct allocator {
    void *state;

    /* Around each iteration. Either may be null. `close` must cope with an `open` that failed or
     * never ran. */
    bool (*open)(struct trial *t, void *state);
    bool (*close)(struct trial *t, void *state);

    /* Called from several threads at once if the case has them. `give` may be null, where every
     * buffer has a place that was planned for it. */
    bool (*take)(struct trial *t, void *state, size_t index, struct buffer *buffer);
    bool (*give)(struct trial *t, void *state, size_t index, const struct buffer *buffer);

    bool stream_ordered; /* its calls queue work, so an iteration ends with a wait */
};

/* However it ends, no buffer is held afterwards. */
bool alloc_loop(struct trial *t, const struct allocator *allocator);
