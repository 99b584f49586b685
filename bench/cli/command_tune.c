/* Measures the benchmarks of the shipped config `tune`, each of which is named for a threshold. */
#include "analysis/tuning.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/option.h"
#include "measure/host.h"
#include "measure/rounds.h"
#include "suites/suites.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEVICE, SMOKE };

static const struct command_option options[] = {
    [DEVICE] = {"device", 0, "N", "the GPU to measure (default 0)"},
    [SMOKE] = {"smoke", 0, NULL,
               "small cases and one round: it works, but the numbers mean nothing"},
    {NULL},
};

static const char variable[] = "GPUCOPY_TUNING";

struct tuner {
    struct plan plan;
    struct device device;
    struct harness harness;
};

/* False, with a message, unless every row ran. */
static bool measure(const struct tuner *tuner, const struct plan_case *planned,
                    struct result_case *c)
{
    bool sound = rounds_measure(&tuner->harness, planned, c);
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

static bool is_for(const struct plan_case *planned, const char *threshold)
{
    return text_equal(planned->benchmark->name, threshold);
}

/* `strategy` is the one that takes over from the threshold on. */
static bool tune_size(const struct tuner *tuner, const char *threshold, const char *strategy,
                      char **text)
{
    struct result_case *cases = memory_new(tuner->plan.case_count, sizeof *cases);
    size_t count = 0;
    bool sound = true;
    FOR_EACH (planned, tuner->plan.cases, tuner->plan.case_count)
        if (sound && is_for(planned, threshold))
            sound = measure(tuner, planned, &cases[count++]);
    if (sound)
        text_append(text, "%s=%zu ", threshold, tuning_least_size(cases, count, strategy));
    for (size_t i = 0; i < count; i++)
        case_free(&cases[i]);
    free(cases);
    return sound;
}

/* More blocks are faster, until their writes queue for the link and hold the neighbour up. Each
 * also takes a multiprocessor, so none is added once the link is full. */
static bool tune_blocks(const struct tuner *tuner, char **text)
{
    static const size_t candidates[] = {2, 3, 4, 6, 8, 12, 16};
    const struct plan_case *planned = tuner->plan.cases;
    while (!is_for(planned, "gentle_blocks"))
        planned++;

    size_t blocks = 1;
    bool sound = true, wants_more = true;
    for (size_t i = 0; wants_more && i < (tuner->harness.smoke ? 1 : COUNT_OF(candidates)); i++) {
        char *trial = text_format("gentle_blocks=%zu", candidates[i]);
        setenv(variable, trial, 1);
        free(trial);
        struct result_case c;
        sound = measure(tuner, planned, &c);
        const bool gentle = sound && tuning_is_gentle(&c);
        blocks = gentle ? candidates[i] : blocks;
        wants_more = gentle && !tuning_fills_link(&c);
        case_free(&c);
    }
    text_append(text, "gentle_blocks=%zu", blocks);
    return sound;
}

static int tune(struct tuner *tuner, int index)
{
    struct error error;
    struct device *device = tuner->harness.device = &tuner->device;
    const bool found = device_find(device, index, &error);
    if (found)
        host_bind_near("", device->bus_id);
    if (!found || !device_open(device, &error)) {
        command_say("%s", error.text);
        return EXIT_NO_GPU;
    }
    command_say("tuning for %s", device->name);
    if (device->emulated || tuner->harness.smoke)
        command_say("this only checks that tuning works; the numbers say nothing of any GPU");

    unsetenv(variable);
    char *text = NULL;
    const bool sound = tune_size(tuner, "engine_bytes", "engine", &text) &&
                       tune_size(tuner, "staged_bytes", "pipeline", &text) &&
                       tune_blocks(tuner, &text);
    if (sound)
        puts(text);
    free(text);
    device_close(device);
    return sound ? EXIT_DONE : EXIT_STRATEGY_FAILED;
}

static int run(const struct arguments *arguments)
{
    struct error error;
    uint64_t index = 0;
    struct tuner tuner = {.harness = {.seed = 1, .smoke = argument(arguments, SMOKE)}};
    if (!option_number(&options[DEVICE], argument(arguments, DEVICE), INT_MAX, &index, &error))
        return command_refuse(&error);

    char *path = file_shipped("configs/tune.json");
    if (!path) {
        command_say("the shipped configs, which hold tune.json, are not installed");
        return EXIT_BAD_INPUT;
    }
    const struct plan_request request = {
        .suites = suites, .paths = (const char *const[]){path, NULL}, .smoke = tuner.harness.smoke};
    const bool planned = plan_make(&tuner.plan, &request, &error);
    free(path);
    if (!planned)
        return command_refuse(&error);
    const int code = tune(&tuner, (int)index);
    plan_free(&tuner.plan);
    return code;
}

const struct command command_tune = {
    .name = "tune",
    .usage = "[OPTION...]",
    .help = "Measure gpucopy's thresholds on this machine, and print them as its tuning text",
    .example = "export GPUCOPY_TUNING=\"$(gpubench tune)\"",
    .options = options,
    .run = run,
};
