/* What the host does with the data. Every strategy runs the same code for it. */
#pragma once

#include "suites/managed/job.h"

/* The threads that write or read this many bytes in a timed iteration, and the floats that each
 * takes at a time. */
int host_team(const struct managed_job *job, size_t bytes);
size_t host_share(const struct managed_job *job, size_t bytes);

/* Reads the host's share of the result, and returns the sum of its 32-bit words. */
uint64_t host_read_result(const struct managed_job *job);

/* Writes to each page of a new region. */
void host_populate(const struct managed_job *job, const struct region *region);
