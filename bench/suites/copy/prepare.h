/* From a case's parameters to its job, and how much memory that takes. */
#pragma once

#include "suites/copy/job.h"

struct footprint copy_footprint(const struct value *values);

/* Makes the trial's job, the reverse of it under `duplex`, and any concurrent kernels. */
bool copy_prepare(struct trial *t, const struct value *values, uint64_t seed);
