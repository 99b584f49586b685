/* Work that keeps the GPU busy for the whole of each iteration, and the time that the iteration
 * adds to it.
 *
 * It is queued before the iteration starts, so that it asks nothing of the host meanwhile. Its
 * length is a guess from the strategy's earlier iterations, and an iteration that outlasts it does
 * not count. */
#pragma once

#include "measure/trial.h"

enum neighbour_kind { NEIGHBOUR_NONE, NEIGHBOUR_MEMORY, NEIGHBOUR_COMPUTE };

/* What footprints allow for it, before the device is known. */
size_t neighbour_allowance_bytes(enum neighbour_kind kind);

/* For a workload's `prepare`, before it makes any stream: from here on, the trials' streams have a
 * higher priority than that of the concurrent kernels. */
bool neighbour_open(struct trial *t, enum neighbour_kind kind);

/* The rest is the sampler's. Each does nothing in a case without concurrent kernels. */

/* Around a trial. The second checks the output of the concurrent kernels. */
bool neighbour_begin(struct trial *t);
bool neighbour_end(struct trial *t);

/* Around an iteration. If it is `weighed`, the same work also runs alone, and `*stall_us` is the
 * difference; otherwise it is NaN. The second sets the trial's `outlasted`. */
bool neighbour_start(struct trial *t, bool weighed);
bool neighbour_stop(struct trial *t, double *stall_us);
