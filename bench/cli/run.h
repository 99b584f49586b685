/* Measures a plan's cases one after another, printing and saving them as they finish. */
#pragma once

#include "cli/destination.h"
#include "compare/thresholds.h"
#include "plan/plan.h"
#include "plugin/plugins.h"

struct run_settings {
    int device;
    uint64_t seed;
    bool smoke, quiet, no_managed, no_bind;
    const struct plugins *plugins;
    const struct thresholds *thresholds;
    const cJSON *labels;
    const char *command; /* that repeats the run */
};

/* Returns the exit code. */
int run_plan(const struct plan *plan, const struct run_settings *settings,
             const struct destination *destination);
