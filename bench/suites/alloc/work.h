/* The work on the buffers. `add` uploads them, adds them into the first as 32-bit words, and
 * downloads that. `fill` sets their bytes. */
#pragma once

#include "suites/alloc/job.h"

bool work_prepare(struct trial *t);
void work_reset(struct alloc_job *job, uint64_t seed);

/* While every buffer is held. Waits for the result. */
bool work_add(struct trial *t);

bool work_check(struct trial *t);

/* Only queues the work, on the buffer's stream. */
bool work_fill(struct trial *t, const struct buffer *buffer);
