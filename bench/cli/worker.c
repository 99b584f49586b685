#include "cli/worker.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "measure/environment.h"
#include "measure/host.h"
#include "measure/interrupt.h"
#include "measure/monitor.h"
#include "measure/rounds.h"
#include "result/emit.h"

#include <stdlib.h>

static const double monitor_pause_us = 0.5e6;

struct worker {
    const struct worker_job *job;
    struct device device;
    cJSON *fixed_environment;
    struct monitor *monitor;
    double next_sample_us;
};

static void send_text(const struct worker *worker, enum worker_message kind, const char *text)
{
    char *message = text_format("%c%s", (int)kind, text);
    worker->job->send(worker->job->context, message);
    free(message);
}

static void send_environment(const struct worker *worker)
{
    cJSON *environment = memory_require(cJSON_Duplicate(worker->fixed_environment, true));
    monitor_describe(worker->monitor, environment);
    char *text = emit_line(environment);
    send_text(worker, WORKER_ENVIRONMENT, text);
    cJSON_free(text);
    cJSON_Delete(environment);
}

static void before_trial(void *context, size_t row, size_t rounds)
{
    struct worker *worker = context;
    if (clock_us() >= worker->next_sample_us) {
        if (rounds > 0)
            monitor_sample(worker->monitor);
        send_environment(worker);
        worker->next_sample_us = clock_us() + monitor_pause_us;
    }
    worker->job->position->since_us = clock_us();
    worker->job->position->rounds = rounds;
    worker->job->position->row = row;
}

static void after_trial(void *context, const char *reason)
{
    const struct worker *worker = context;
    if (worker->device.lost && !worker->job->settings->no_worker) {
        char *text = text_format("%s; %s destroyed the CUDA context", reason,
                                 cudaGetErrorName(worker->device.loss));
        send_text(worker, WORKER_LOST_IN_TRIAL, text);
        free(text);
    }
    worker->job->position->since_us = clock_us();
    worker->job->position->row = WORKER_NO_ROW;
}

static void measure_cases(struct worker *worker)
{
    const struct worker_job *job = worker->job;
    const struct trial_listener listener = {before_trial, after_trial, worker};
    struct harness harness = {.device = &worker->device,
                              .seed = job->settings->seed,
                              .smoke = job->settings->smoke,
                              .thresholds = job->settings->thresholds,
                              .listener = &listener,
                              .failures = job->failures};
    for (size_t i = job->first_case; i < job->plan->case_count; i++, harness.failures = NULL) {
        struct result_case c;
        const bool sound = rounds_measure(&harness, &job->plan->cases[i], &c);
        char *text = interrupt_signal() ? NULL : case_to_text(&c);
        case_free(&c);
        if (!text)
            return;
        if (i + 1 == job->plan->case_count) {
            monitor_sample(worker->monitor);
            send_environment(worker);
        }
        send_text(worker, sound ? WORKER_CASE : WORKER_FAILED_CASE, text);
        free(text);
        if (worker->device.lost) {
            send_text(worker, WORKER_LOST, cudaGetErrorName(worker->device.loss));
            return;
        }
    }
}

static cJSON *describe(const struct worker *worker, int numa_node)
{
    const struct run_settings *settings = worker->job->settings;
    cJSON *environment = environment_describe(&worker->device);
    const cJSON *date = json_member(worker->job->environment, "date");
    if (date)
        cJSON_ReplaceItemInObjectCaseSensitive(environment, "date", cJSON_Duplicate(date, false));
    cJSON_AddNumberToObject(environment, "numa_node", numa_node < 0 ? NAN : (double)numa_node);
    cJSON_AddNumberToObject(environment, "seed", (double)settings->seed);
    cJSON_AddBoolToObject(environment, "smoke", settings->smoke);
    cJSON_AddStringToObject(environment, "command", settings->command);
    cJSON_AddItemToObject(environment, "labels", cJSON_Duplicate(settings->labels, true));
    plugins_describe(settings->plugins, environment);
    return environment;
}

void worker_measure(const struct worker_job *job)
{
    const struct run_settings *settings = job->settings;
    struct worker worker = {job};
    struct device *device = &worker.device;
    struct error error;
    if (!plugins_bind(settings->plugins, &error)) {
        send_text(&worker, WORKER_NO_PLUGIN, error.text);
        return;
    }
    host_unpin();
    const bool found = device_find(device, settings->device, &error);
    const int numa_node = found && !settings->no_bind ? host_bind_near("", device->bus_id) : -1;
    if (!found || !device_open(device, &error)) {
        send_text(&worker, WORKER_NO_GPU, error.text);
        return;
    }
    device->managed_allowed = !settings->no_managed;

    worker.fixed_environment = describe(&worker, numa_node);
    worker.monitor = monitor_open(device);
    monitor_resume(worker.monitor, job->environment);
    send_environment(&worker);
    measure_cases(&worker);
    job->position->signal = interrupt_signal();

    cJSON_Delete(worker.fixed_environment);
    monitor_close(worker.monitor);
    device_close(device);
}
