/* The part of a run that loads plug-ins and uses the GPU. It measures cases, and reports them in
 * messages; it writes no file and prints no table. */
#pragma once

#include "cli/run.h"

#include <stdatomic.h>

/* A message is one of these letters, and a text. */
enum worker_message {
    WORKER_ENVIRONMENT = 'e', /* as JSON: once the device is open, and anew twice a second */
    WORKER_CASE = 'c',        /* the next case, as in a result file */
    WORKER_FAILED_CASE = 'f', /* the same, where something in it failed */

    /* After these it does no more. The text is the reason. */
    WORKER_NO_PLUGIN = 'p',
    WORKER_NO_GPU = 'g',
    WORKER_LOST_IN_TRIAL = 't', /* the context has ended, and the case is unfinished */
    WORKER_LOST = 'l',          /* the same, but the case has been sent */
};

#define WORKER_NO_ROW SIZE_MAX

/* Where a worker is. It lies in shared memory, so that no trial is disturbed by a message. */
struct worker_position {
    atomic_size_t row; /* whose trial is under way, numbered as harness.h says; or WORKER_NO_ROW */
    atomic_size_t rounds;
    _Atomic double since_us; /* the start or the end of the last trial */
    atomic_int signal;       /* that made it stop, or 0 */
};

struct worker_job {
    const struct plan *plan;
    const struct run_settings *settings;
    size_t first_case;
    const char *const *failures; /* of that case, as in struct harness */
    const cJSON *environment;    /* the last that an earlier worker sent, or null */
    struct worker_position *position;
    void (*send)(void *context, const char *message);
    void *context;
};

void worker_measure(const struct worker_job *job);
