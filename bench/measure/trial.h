/* A trial is one strategy's turn in one round, and this is all that a strategy sees of the harness:
 *
 *     static bool strategy(struct trial *t)
 *     {
 *         ...set-up, with trial_defer for everything that it takes...
 *         while (trial_next(t))
 *             ...one iteration...
 *         return true;
 *     }
 *
 * The harness owns the clocks, the checks and the clean-up, however the function returns. */
#pragma once

#include "measure/device.h"
#include "plan/suite.h"

/* True, or else records the status as the named call's failure. */
#define ACCEPT(name, status) trial_accept(t, (status), (name), __FILE__, __LINE__)

/* Records a failed CUDA call and returns false from the function that made it. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (!ACCEPT(#call, call))                                                                  \
            return false;                                                                          \
    } while (0)

enum {
    PHASE_OFF_CLOCK = SUITE_MAX_PHASES, /* a stretch of an event sample that counts for nothing */
    PHASE_NONE,                         /* counts towards the whole iteration only */
};

void *trial_job(const struct trial *t);
const struct device *trial_device(const struct trial *t);
cudaStream_t trial_stream(const struct trial *t);
const struct strategy *trial_strategy(const struct trial *t);

/* Another stream of the same priority, which does not wait for the legacy one. */
cudaError_t trial_new_stream(const struct trial *t, cudaStream_t *stream);

/* The case's parameters, and a value for each. */
const struct param *trial_params(const struct trial *t);
const struct value *trial_values(const struct trial *t);

/* The suite's phases, with those that plug-ins have added. */
const struct phase *trial_phases(const struct trial *t);

/* Ends the set-up or an iteration, waits for the trial's stream, and says whether to make another
 * iteration. Work on other streams must have been joined to that one. */
bool trial_next(struct trial *t);

/* Declares that an iteration leaves nothing queued, so that no wait is added to its time. */
void trial_leaves_no_work(struct trial *t);

/* Excludes what has been done so far from the set-up time. */
void trial_restart_setup(struct trial *t);

/* For code that may not keep that rule: the trial fails if its iterations leave work running on the
 * device. */
void trial_watch_streams(struct trial *t);

/* Ends the current phase of an iteration, and starts the one at this row of the suite's table. */
void trial_phase(struct trial *t, size_t phase);

/* Sets the counter at this row of the suite's table. NaN says that it could not be taken. */
void trial_count(struct trial *t, size_t counter, double value);

/* Deferred releases run in reverse order, and are timed as teardown. */
void trial_defer(struct trial *t, cudaError_t (*release)(void *), void *resource);

/* free(), in the form that trial_defer wants. */
cudaError_t trial_free(void *memory);

/* A zeroed array that lasts as long as the trial. */
__attribute__((returns_nonnull)) void *trial_memory(struct trial *t, size_t count, size_t size);

/* Both return false. The first reason stands, whichever thread gives it. */
PRINTF_LIKE(2) bool trial_skip(struct trial *t, const char *format, ...);
PRINTF_LIKE(2) bool trial_fail(struct trial *t, const char *format, ...);

/* Skips the trial, with the figures, if too little "host" or "device" memory is free. */
bool trial_fits(struct trial *t, const char *memory, size_t needed_bytes, size_t free_bytes);

/* False once the trial has failed or the run is interrupted. For loops that can take seconds. */
bool trial_goes_on(struct trial *t);

/* What ACCEPT calls. */
bool trial_accept(struct trial *t, cudaError_t status, const char *call, const char *file,
                  int line);

/* For workloads: whether this is the untimed trial, and whether events time this iteration. */
bool trial_is_census(const struct trial *t);
bool trial_uses_events(const struct trial *t);

/* For workloads: unless it fails, the untimed trial is followed by another, and only that counts.
 */
void trial_repeat(struct trial *t);
