/* Running out of memory. That is a result and not an error, so the row is skipped with the
 * reason. */
#pragma once

#include "suites/alloc/job.h"

/* As an index: one block for them all. */
#define ALL_BUFFERS SIZE_MAX

/* False if `status`, of the call that was to get the buffer, says that there was no memory left. */
bool room_sufficed(struct trial *t, cudaError_t status, size_t index);

/* At set-up, for a strategy that knows what it will hold. It only asks in the untimed trial. */
bool room_for_all(struct trial *t, size_t bytes);

/* Whether a strategy that has reserved this much has kept to the case's `limit`. */
bool room_within_limit(struct trial *t, double reserved_bytes);
