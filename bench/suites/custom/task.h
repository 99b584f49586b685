/* A plug-in's task as a strategy, and its own checks as the workload. */
#pragma once

#include "measure/workload.h"

enum custom_counter { CUSTOM_BYTES };

extern const struct workload custom_workload;

/* It finds the task in trial_strategy. */
bool custom_run_task(struct trial *t);
