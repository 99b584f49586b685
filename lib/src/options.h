/* The caller's options, the tuning text and the defaults, made into one set. */
#pragma once

#include "plan.h"

/* `given` may be null, or from an older or a newer header. `threads` may stay 0: finding the
 * default reads files, which only a call that needs threads should pay for. */
cudaError_t gcp_options_resolve(struct gpucopy_options *options, struct tuning *tuning,
                                const struct gpucopy_options *given);
