/* Measures one case: rounds of all its strategies in a shuffled order, until the verdict is in. */
#pragma once

#include "measure/harness.h"
#include "plan/plan.h"
#include "result/result.h"

/* Fills in `c`, which the caller frees. False if anything failed, in a strategy or around it.
 * The case is unfinished if the run was interrupted, and has only failures if the device is lost.
 */
bool rounds_measure(const struct harness *harness, const struct plan_case *planned,
                    struct result_case *c);
