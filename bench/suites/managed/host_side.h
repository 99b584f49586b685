/* What the host does with the data. Every strategy runs the same code for it. */
#pragma once

#include "suites/managed/job.h"

/* The byte that outputs are poisoned with, which makes each float a NaN. */
enum { MANAGED_POISON = 0xFF };

/* Writes the inputs of the current exchange. */
void host_write_inputs(const struct managed_job *job);

/* Reads its share of the result, and keeps the checksum. */
void host_read_result(struct managed_job *job);

/* Both write to each page of the region: a new one, and one whose contents must stay. */
void host_populate(const struct managed_job *job, const struct region *region);
void host_touch(const struct managed_job *job, const struct region *region);

/* Compares all of the host's output, and the checksum, with the CPU's own result. */
bool host_check_result(struct trial *t, const struct managed_job *job);
