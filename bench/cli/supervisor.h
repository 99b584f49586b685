/* Has a plan measured by worker processes. If one crashes, exits, loses its CUDA context or passes
 * the time limit, the row whose trial was under way fails, and a new worker measures that case
 * again without it. This process never calls CUDA, which would not survive the fork. */
#pragma once

#include "cli/command.h"
#include "cli/run.h"
#include "result/result.h"

/* The worker waits while the first two run. */
struct supervisor_listener {
    void (*on_environment)(void *context, const cJSON *environment);

    /* Takes the case over. It is `sound` unless something failed, in a row or around it. */
    void (*on_case)(void *context, struct result_case *c, bool sound);

    void (*on_progress)(void *context, size_t finished_rounds); /* may be null */
    void *context;
};

/* The error's text is empty unless there is more to say than the cases do. Cases are missing after
 * an interrupt, and if no further worker can start. */
enum exit_code supervisor_run(const struct plan *plan, const struct run_settings *settings,
                              const struct supervisor_listener *listener, struct error *error);
