/* What a run gives the measuring of each case, and the callbacks that report the trials to it. */
#pragma once

#include "compare/thresholds.h"
#include "measure/device.h"

#include <stdint.h>

/* Rows are numbered as in their case, and the ceiling follows the last. */
struct trial_listener {
    void (*before)(void *context, size_t row, size_t finished_rounds);
    void (*after)(void *context, const char *reason); /* why it failed or was skipped, or "" */
    void *context;
};

struct harness {
    struct device *device;
    uint64_t seed;
    bool smoke;
    const struct thresholds
        *thresholds; /* that a pair's interval must lie above or below; null if there is none */
    const struct trial_listener *listener; /* may be null */

    /* May be null. For each row by that number, why it has failed already and must not run; or
     * null. */
    const char *const *failures;
};

static inline void harness_before_trial(const struct harness *harness, size_t row, size_t rounds)
{
    if (harness->listener)
        harness->listener->before(harness->listener->context, row, rounds);
}

static inline void harness_after_trial(const struct harness *harness, const char *reason)
{
    if (harness->listener)
        harness->listener->after(harness->listener->context, reason);
}
