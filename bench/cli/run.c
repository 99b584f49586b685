#include "cli/run.h"

#include "analysis/findings.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "measure/blank_case.h"
#include "measure/environment.h"
#include "measure/host.h"
#include "measure/interrupt.h"
#include "measure/monitor.h"
#include "measure/rounds.h"
#include "plugin/crash.h"
#include "report/tables/terminal.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Finished cases are saved this often, unless saving would take over a tenth of the run. Beside
 * a plug-in, which could damage them in memory, only that limit holds. */
static const double checkpoint_pause_us = 2e6, checkpoint_pauses_per_save = 10;
static const double monitor_pause_us = 0.5e6;

struct run {
    const struct plan *plan;
    const struct destination *destination;
    struct result result;
    cJSON *fixed_environment;
    struct monitor *monitor;
    struct progress progress;
    FILE *tables; /* null for none */
    size_t printed, saved;
    double began_us, next_checkpoint_us, next_sample_us;
    double checkpoint_pause_us;
    bool warned;
};

static void refresh_environment(struct run *run)
{
    cJSON_Delete(run->result.environment);
    run->result.environment = memory_require(cJSON_Duplicate(run->fixed_environment, true));
    monitor_describe(run->monitor, run->result.environment);
    cJSON_AddNumberToObject(run->result.environment, "elapsed_s",
                            round((clock_us() - run->began_us) / 1e4) / 100);
}

static void checkpoint(struct run *run)
{
    const double began_us = clock_us();
    if (!run->destination->rewritable || run->saved == run->result.case_count ||
        began_us < run->next_checkpoint_us)
        return;

    struct error error;
    refresh_environment(run);
    if (result_write(&run->result, run->destination->path, &error)) {
        run->saved = run->result.case_count;
    } else if (!run->warned) {
        progress_clear(&run->progress);
        command_say("%s; the run goes on, and will try again", error.text);
        run->warned = true;
    }
    run->next_checkpoint_us = began_us + fmax(run->checkpoint_pause_us,
                                              (clock_us() - began_us) * checkpoint_pauses_per_save);
}

static void between_trials(void *listener, size_t rounds)
{
    struct run *run = listener;
    const size_t finished = run->result.case_count;
    if (rounds > 0 && clock_us() >= run->next_sample_us) {
        monitor_sample(run->monitor);
        run->next_sample_us = clock_us() + monitor_pause_us;
    }
    progress_show(&run->progress, finished, run->plan->cases[finished].id, rounds);
    checkpoint(run);
}

static void print_finished(struct run *run)
{
    progress_clear(&run->progress);
    if (run->tables && run->printed < run->result.case_count) {
        terminal_benchmark(run->tables, &run->result, run->printed,
                           run->result.case_count - run->printed);
        command_flush();
    }
    run->printed = run->result.case_count;
}

static void say_failures(struct run *run, const struct result_case *c)
{
    progress_clear(&run->progress);
    for (size_t i = 0; i < c->row_count; i++)
        if (c->rows[i].status == ROW_FAILED)
            command_say("%s/%s failed: %s", c->id, c->rows[i].name, c->rows[i].reason);
    if (c->verdict.note)
        command_say("%s: %s", c->id, c->verdict.note);
}

/* False if anything failed. */
static bool measure_cases(struct run *run, const struct harness *harness)
{
    struct result *result = &run->result;
    bool sound = true;
    for (size_t i = 0; i < run->plan->case_count && !harness->device->lost; i++) {
        const struct plan_case *planned = &run->plan->cases[i];
        if (i > 0 && !text_equal(planned->benchmark->name, planned[-1].benchmark->name))
            print_finished(run);
        checkpoint(run); /* a case's preparation is where memory is likeliest to run out */

        struct result_case c;
        if (!rounds_measure(harness, planned, &c)) {
            say_failures(run, &c);
            sound = false;
        }
        if (interrupt_signal()) {
            case_free(&c);
            break;
        }
        result->cases = memory_extend(result->cases, result->case_count, sizeof c);
        result->cases[result->case_count++] = c;
    }
    monitor_sample(run->monitor);
    print_finished(run);
    result->complete = result->case_count == run->plan->case_count && !harness->device->lost;
    return sound;
}

/* The destination has failed, but the measurements need not be lost with it. */
static void rescue(const struct result *result)
{
    const char *folder = getenv("TMPDIR");
    char *path = text_format("%s/gpubench-XXXXXX.json", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkstemps(path, (int)strlen(".json"));
    if (descriptor >= 0) {
        close(descriptor);
        if (result_write(result, path, &(struct error){0}))
            command_say("saved %s instead", path);
        else
            unlink(path);
    }
    free(path);
}

static bool save(const struct result *result, const struct destination *destination)
{
    struct error error;
    if (result_write(result, destination->path, &error))
        return true;
    command_refuse(&error);
    rescue(result);
    return false;
}

/* The case that was being measured is kept too, for its failure. */
static void save_after_crash(void *context, const char *strategy, const char *reason)
{
    const struct run *run = context;
    struct result result = run->result;
    result.cases = memory_new(result.case_count + 1, sizeof *result.cases);
    for (size_t i = 0; i < result.case_count; i++)
        result.cases[i] = run->result.cases[i];
    if (strategy) {
        struct result_case *c = &result.cases[result.case_count];
        blank_case_make(c, &run->plan->cases[result.case_count++]);
        c->verdict.speedup = ESTIMATE_UNKNOWN;
        for (struct row *row = c->rows; row < c->rows + c->row_count; row++)
            if (text_equal(row->name, strategy))
                row_reject(row, ROW_FAILED, reason);
            else
                row_reject(row, ROW_SKIPPED, "a crash ended the run");
        command_say("%s/%s failed", c->id, strategy);
    }
    if (result.case_count && save(&result, run->destination))
        command_say("saved %s in %s", units_count_of(run->result.case_count, "finished case").text,
                    run->destination->path);
    if (run->destination->claim)
        unlink(run->destination->claim);
    free(result.cases);
}

static bool finish(struct run *run, bool quiet)
{
    refresh_environment(run);
    run->result.findings = findings_to_json(&run->result);
    if (run->tables)
        terminal_ending(run->tables, &run->result);

    if (run->result.case_count == 0) {
        command_say("stopped before any case was finished; nothing is saved");
        return true;
    }
    if (!save(&run->result, run->destination))
        return false;
    if (!run->result.complete)
        command_say("stopped early; saved %zu of %zu cases in %s", run->result.case_count,
                    run->plan->case_count, run->destination->path);
    else if (!quiet && run->destination->rewritable)
        command_say("saved %s", run->destination->path);
    return true;
}

static cJSON *describe(const struct device *device, const struct run_settings *settings,
                       int numa_node)
{
    cJSON *environment = environment_describe(device);
    cJSON_AddNumberToObject(environment, "numa_node", numa_node < 0 ? NAN : (double)numa_node);
    cJSON_AddNumberToObject(environment, "seed", (double)settings->seed);
    cJSON_AddBoolToObject(environment, "smoke", settings->smoke);
    cJSON_AddStringToObject(environment, "command", settings->command);
    cJSON_AddItemToObject(environment, "labels", cJSON_Duplicate(settings->labels, true));
    plugins_describe(settings->plugins, environment);
    return environment;
}

int run_plan(const struct plan *plan, const struct run_settings *settings,
             const struct destination *destination)
{
    struct run run = {.plan = plan, .destination = destination, .began_us = clock_us()};
    interrupt_listen();
    /* Neither a reader that leaves nor a limit on a file's size may cost the measurements. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct error error;
    struct device device;
    host_unpin();
    const bool found = device_find(&device, settings->device, &error);
    const int numa_node = found && !settings->no_bind ? host_bind_near("", device.bus_id) : -1;
    if (!found || !device_open(&device, &error)) {
        command_say("%s", error.text);
        return EXIT_NO_GPU;
    }
    device.managed_allowed = !settings->no_managed;

    run.fixed_environment = describe(&device, settings, numa_node);
    run.result.config = cJSON_Duplicate(plan->config, true);
    run.monitor = monitor_open(&device);
    run.progress = progress_start(plan->case_count, settings->quiet);
    run.checkpoint_pause_us = settings->plugins->count ? 0 : checkpoint_pause_us;
    run.next_checkpoint_us = clock_us() + run.checkpoint_pause_us;
    refresh_environment(&run);
    if (!settings->quiet) {
        run.tables = file_standard_stream(destination->path) == stdout ? stderr : stdout;
        terminal_heading(run.tables, &run.result);
        command_flush();
    }

    const struct harness harness = {&device,        settings->seed, settings->smoke,
                                    between_trials, &run,           settings->thresholds};
    crash_on_rescue(save_after_crash, &run);
    const bool sound = measure_cases(&run, &harness);
    crash_on_rescue(NULL, NULL);
    const bool saved = finish(&run, settings->quiet);

    result_free(&run.result);
    cJSON_Delete(run.fixed_environment);
    monitor_close(run.monitor);
    device_close(&device);
    if (!saved)
        return EXIT_BAD_INPUT;
    if (interrupt_signal())
        return EXIT_SIGNAL + interrupt_signal();
    return sound ? EXIT_DONE : EXIT_STRATEGY_FAILED;
}
