/* The layout kernels' inputs, and their results by the CPU. Inputs are small whole numbers, so that
 * every sum is exact in any order and results can be compared bit for bit. */
#pragma once

#include "suites/layout/job.h"

size_t element_bytes(enum element_type type);

/* Writes the host's inputs and `expected`, for the job's seed. */
void reference_make(struct layout_job *job);

/* Whether the host's inputs are still as that wrote them. */
bool reference_inputs_intact(const struct layout_job *job);
