/* Measures one case: rounds of all its strategies in a shuffled order, until the verdict is in. */
#pragma once

#include "compare/thresholds.h"
#include "measure/device.h"
#include "plan/plan.h"
#include "record/result.h"

struct harness {
    struct device *device;
    uint64_t seed;
    bool smoke;

    /* Called between trials, with the number of rounds that are finished. May be null. */
    void (*between_trials)(void *listener, size_t rounds);
    void *listener;

    const struct thresholds *thresholds; /* that pairs must get clear of; null if there is none */
};

/* Fills in `c`, which the caller frees. False if anything failed, in a strategy or around it.
 * The case is unfinished if the run was interrupted, and has only failures if the device is lost.
 */
bool rounds_measure(const struct harness *harness, const struct plan_case *planned,
                    struct result_case *c);
