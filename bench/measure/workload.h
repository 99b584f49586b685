/* What a suite does around its strategies, none of which is timed. Each function reports through
 * the trial that it is given, as a strategy does. Only `prepare`, `reset` and `check` are
 * required. */
#pragma once

#include "measure/trial.h"
#include "result/result.h"

struct workload {
    size_t job_bytes; /* of the suite's own struct, which trial_job gives; it starts zeroed */

    /* Once per case: fills in the job. What it defers is released when the case ends. */
    bool (*prepare)(struct trial *t, const struct value *values, uint64_t seed);

    /* Before a strategy's set-up. What it defers is released after the teardown. */
    bool (*begin)(struct trial *t);

    /* Before an iteration that will be checked: makes the inputs those of `seed`, and poisons the
     * outputs. */
    bool (*reset)(struct trial *t, uint64_t seed);

    /* Before every iteration: puts caches and pages where an iteration must find them. */
    bool (*settle)(struct trial *t);

    /* After an iteration that followed `reset`. */
    bool (*check)(struct trial *t);

    /* After `settle`: changes one byte of the inputs, which `chance` picks. The second, after the
     * iteration, sees that the outputs followed, and puts it back. */
    bool (*spot)(struct trial *t, uint64_t chance);
    bool (*check_spot)(struct trial *t);

    /* After the teardown of a strategy that has not failed. */
    bool (*end)(struct trial *t);

    /* The best that the hardware could do with these bytes, timed like a strategy but not checked.
     */
    bool (*ceiling)(struct trial *t);

    /* Whether each strategy gets an untimed trial before the rounds, for costly counters and
     * checks. */
    bool wants_census;

    /* Whether the metric `cpu` is recorded. The hooks above must then leave no thread running. */
    bool times_cpu;

    /* Once a case has a verdict: adds the counters that follow from its times, and notes on what a
     * reader of that verdict must know. */
    void (*summarize)(const void *job, struct result_case *c);
};
