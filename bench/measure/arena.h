/* A case made ready for its trials: the job, with its inputs and outputs. */
#pragma once

#include "measure/trial_state.h"

/* False, with the outcome in `arena->owner`, if the case does not fit in memory or cannot be
 * prepared. Close the arena either way. */
bool arena_open(struct arena *arena, struct device *device, const struct suite *suite,
                const struct value *values, uint64_t seed);

/* False, with the reason, if something could not be released. */
bool arena_close(struct arena *arena, struct error *reason);
