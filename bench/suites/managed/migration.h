/* The prefetches and the advice that steer migrating pages. */
#pragma once

#include "suites/managed/job.h"

/* Skips the trial where the platform has neither. */
bool migration_can_be_steered(struct trial *t);

/* Inputs are read-mostly; the output is preferred on the GPU and accessed by the host. */
bool migration_advise(struct trial *t);

/* Queue prefetches: of everything to the GPU, and of what the host needs next back. */
bool migration_to_device(struct trial *t);
bool migration_to_host(struct trial *t);

/* Leaves every page on the host, writable and nowhere else, under the same advice as before. */
bool migration_start_over(struct trial *t);
