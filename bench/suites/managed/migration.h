/* The prefetches and the advice that steer migrating pages. */
#pragma once

#include "suites/managed/job.h"

/* Skips the trial where the platform has neither. */
bool migration_can_be_steered(struct trial *t);

/* Inputs are read-mostly; the output is preferred on the GPU and accessed by the host. */
bool migration_advise(struct trial *t);

/* Brings the inputs back from the GPU for the host to write, and waits for them. */
bool migration_fetch_inputs(struct trial *t);

/* Queue prefetches: of the inputs and the output's pages to the GPU, and of what the host reads of
 * the output back. */
bool migration_to_device(struct trial *t);
bool migration_to_host(struct trial *t);

/* Returns to the GPU the part of the output that only a check has brought to the host. */
bool migration_undo_check(struct trial *t);
