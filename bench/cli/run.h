/* Measures a plan's cases one after another, printing and saving them as they finish. */
#pragma once

#include "cli/destination.h"
#include "compare/thresholds.h"
#include "plan/plan.h"
#include "plugin/plugins.h"

/* The time limit of a trial, unless its benchmark's max_time asks for more. */
#define RUN_LEAST_TIMEOUT_US 120e6

struct run_settings {
    int device;
    uint64_t seed;
    bool smoke, quiet, no_managed, no_bind;
    bool no_worker;    /* measure in this process, which a crash then ends */
    bool to_stderr;    /* the tables too */
    double timeout_us; /* for one trial; 0 for the default */
    const struct plugins *plugins;
    const struct thresholds *thresholds;
    const cJSON *labels;
    const char *command; /* that repeats the run */
};

/* Returns the exit code. The process must not have called CUDA or started OpenMP's threads: the
 * cases are measured in a fork of it. */
int run_plan(const struct plan *plan, const struct run_settings *settings,
             const struct destination *destination);
