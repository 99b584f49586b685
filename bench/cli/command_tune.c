/* Measures the benchmarks of the shipped config `tune`, each of which is named for a threshold. */
#include "analysis/tuning.h"
#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/option.h"
#include "cli/supervisor.h"
#include "suites/suites.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEVICE, SMOKE };

static const struct command_option options[] = {
    [DEVICE] = {"device", 0, "N", "the GPU to measure (default 0)"},
    [SMOKE] = {"smoke", 0, NULL,
               "only check that tuning runs, on small cases; the numbers mean nothing"},
    {NULL},
};

static const char variable[] = "GPUCOPY_TUNING";

struct tuner {
    struct plan plan;
    struct run_settings settings;
    bool device_named;
    enum exit_code code;
    struct result measured; /* the cases of the last benchmark */
};

static void on_environment(void *context, const cJSON *environment)
{
    struct tuner *tuner = context;
    if (tuner->device_named)
        return;
    tuner->device_named = true;
    command_say("tuning for %s", cJSON_GetStringValue(json_member(environment, "gpu")));
    if (cJSON_IsTrue(json_member(environment, "emulated")) || tuner->settings.smoke)
        command_say("this only checks that tuning works; the numbers say nothing of any GPU");
}

/* False, with a message, unless every row ran. */
static bool has_run(const struct result_case *c, bool sound)
{
    FOR_EACH (row, c->rows, c->row_count)
        if (row->status != ROW_OK) {
            command_say("%s/%s did not run: %s", c->id, row->name, row->reason);
            return false;
        }
    sound &= c->ceiling && c->ceiling->status == ROW_OK;
    if (!sound)
        command_say("%s: %s", c->id, c->verdict.note ? c->verdict.note : "the ceiling did not run");
    return sound;
}

static void on_case(void *context, struct result_case *c, bool sound)
{
    struct tuner *tuner = context;
    struct result *measured = &tuner->measured;
    if (tuner->code == EXIT_DONE && !has_run(c, sound))
        tuner->code = EXIT_STRATEGY_FAILED;
    measured->cases = memory_extend(measured->cases, measured->case_count, sizeof *c);
    measured->cases[measured->case_count++] = *c;
}

/* Measures a benchmark's cases in a new worker process, which inherits the environment. */
static bool measure(struct tuner *tuner, const char *benchmark)
{
    struct plan part = tuner->plan;
    part.case_count = 0;
    for (size_t i = 0; i < tuner->plan.case_count; i++)
        if (text_equal(tuner->plan.cases[i].benchmark->name, benchmark) && part.case_count++ == 0)
            part.cases = &tuner->plan.cases[i];

    result_free(&tuner->measured);
    tuner->measured = (struct result){0};
    struct error error;
    const struct supervisor_listener listener = {on_environment, on_case, .context = tuner};
    const enum exit_code code = supervisor_run(&part, &tuner->settings, &listener, &error);
    if (*error.text)
        command_say("%s", error.text);
    if (code != EXIT_DONE)
        tuner->code = code;
    return tuner->code == EXIT_DONE;
}

/* `strategy` is the one that takes over from the threshold on. */
static bool tune_size(struct tuner *tuner, const char *threshold, const char *strategy, char **text)
{
    if (!measure(tuner, threshold))
        return false;
    text_append(text, "%s=%zu ", threshold,
                tuning_least_size(tuner->measured.cases, tuner->measured.case_count, strategy));
    return true;
}

/* Each unit is faster, until the writes queue for PCIe and stall the concurrent kernels. Each also
 * takes SMs, so none is added once PCIe is saturated. */
static bool tune_blocks(struct tuner *tuner, char **text)
{
    static const size_t candidates[] = {1, 2, 3, 4, 6, 8, 12, 16};
    size_t blocks = 1;
    bool wants_more = true;
    for (size_t i = 0; wants_more && i < (tuner->settings.smoke ? 1 : COUNT_OF(candidates)); i++) {
        char *trial = text_format("gentle_blocks=%zu", candidates[i]);
        setenv(variable, trial, 1);
        free(trial);
        if (!measure(tuner, "gentle_blocks"))
            return false;
        const bool gentle = tuning_is_gentle(tuner->measured.cases);
        blocks = gentle ? candidates[i] : blocks;
        wants_more = gentle && !tuning_fills_link(tuner->measured.cases);
    }
    text_append(text, "gentle_blocks=%zu", blocks);
    return true;
}

static int tune(struct tuner *tuner)
{
    unsetenv(variable);
    char *text = NULL;
    if (tune_size(tuner, "engine_bytes", "engine", &text) &&
        tune_size(tuner, "staged_bytes", "pipeline", &text) && tune_blocks(tuner, &text))
        puts(text);
    free(text);
    result_free(&tuner->measured);
    return (int)tuner->code;
}

static int run(const struct arguments *arguments)
{
    struct error error;
    uint64_t index = 0;
    if (!option_number(&options[DEVICE], argument(arguments, DEVICE), INT_MAX, &index, &error))
        return command_refuse(&error);

    struct tuner tuner = {.settings = {.device = (int)index,
                                       .seed = 1,
                                       .smoke = argument(arguments, SMOKE),
                                       .plugins = &(struct plugins){0},
                                       .command = "gpubench tune"}};

    char *path = file_shipped("configs/tune.json");
    if (!path) {
        command_say("the shipped configs, which hold tune.json, are not installed");
        return EXIT_BAD_INPUT;
    }
    const struct plan_request request = {.suites = suites,
                                         .paths = (const char *const[]){path, NULL},
                                         .smoke = tuner.settings.smoke};
    const bool planned = plan_make(&tuner.plan, &request, &error);
    free(path);
    if (!planned)
        return command_refuse(&error);
    const int code = tune(&tuner);
    plan_free(&tuner.plan);
    return code;
}

const struct command command_tune = {
    .name = "tune",
    .usage = "[OPTION...]",
    .help = "Measure gpucopy's thresholds on this machine, and print them for GPUCOPY_TUNING",
    .example = "export GPUCOPY_TUNING=\"$(gpubench tune)\"",
    .options = options,
    .run = run,
};
