/* Pinned memory made by hand: map pages, touch them with every thread, and register them. For large
 * blocks that is much faster than cudaMallocHost. */
#pragma once

#include "measure/trial.h"

struct pages {
    char *host;
    void *mapping;
    size_t mapped_bytes;
    bool registered;
};

/* `pages` starts zeroed, and must be released even if this fails. */
bool pages_pin(struct trial *t, struct pages *pages, size_t bytes, bool huge, int threads);

/* Takes a `struct pages`, in the form that trial_defer wants. It can then be pinned again. */
cudaError_t pages_release(void *resource);
