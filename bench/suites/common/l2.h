/* Empties the GPU's L2 cache by reading something larger. */
#pragma once

#include "base/memory.h"
#include "measure/trial.h"

/* What footprints allow for it, before the device is known. */
#define L2_ALLOWANCE_BYTES (256 * MIB)

struct l2_flusher {
    void *zeros;
    size_t bytes;
};

bool l2_open(struct trial *t, struct l2_flusher *flusher);
bool l2_flush(struct trial *t, const struct l2_flusher *flusher);

/* Starts a kernel's phase. Where events time it, L2 is flushed first, outside the timed range. */
bool l2_start_phase(struct trial *t, const struct l2_flusher *flusher, size_t phase);
