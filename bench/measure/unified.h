/* The one place that hands out memory which migrates between host and device. */
#pragma once

#include "measure/trial.h"

enum unified_kind { UNIFIED_MANAGED, UNIFIED_SYSTEM };

/* Notes what the device has free, before the set-up so that the query is not timed. A trial without
 * it has no room. */
bool unified_begin(struct trial *t);

/* Skips the trial if the user has switched such memory off, if the platform lacks it, or if the
 * trial would then hold more of it than the device has free: oversubscription can hang a GPU.
 * The trial releases it. */
bool unified_allocate(struct trial *t, enum unified_kind kind, void **memory, size_t bytes);
