/* `work: add`: upload the buffers, add them into the first as 32-bit words, and download that. */
#pragma once

#include "suites/alloc/job.h"

bool work_prepare(struct trial *t);
void work_reset(struct alloc_job *job, uint64_t seed);

/* While every buffer is held. Waits for the result. */
bool work_add(struct trial *t);

bool work_check(struct trial *t);
