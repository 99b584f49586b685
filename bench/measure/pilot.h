/* Small runs of a case with many pieces, to find the strategies that would take many seconds a use.
 */
#pragma once

#include "measure/device.h"
#include "plan/plan.h"

/* Sets `projected_us[i]` for each such strategy i of the case, and leaves the others alone. */
void pilot_project(struct device *device, const struct plan_case *planned, uint64_t seed,
                   double projected_us[SUITE_MAX_STRATEGIES]);
