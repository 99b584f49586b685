#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "cli/configs.h"
#include "cli/option.h"
#include "cli/run.h"
#include "measure/environment.h"
#include "plan/value.h"
#include "plugin/survey.h"

#include <limits.h>
#include <stdlib.h>

enum {
    CONFIG,
    OUTPUT,
    PLUGIN,
    AGAINST,
    THRESHOLD,
    THRESHOLDS,
    SET,
    ONLY,
    SKIP,
    DEVICE,
    SEED,
    TIMEOUT,
    LABEL,
    QUIET,
    DRY_RUN,
    SMOKE,
    NO_MANAGED,
    NO_BIND,
    NO_WORKER
};

static const struct command_option options[] = {
    [CONFIG] = {"config", 'c', "CONFIG",
                "a config file, or the name of a shipped config, such as quick", true},
    [OUTPUT] = {"output", 'o', "RESULT",
                "the result file to write; %h becomes the host name and %d the device number "
                "(default: a new file under results/)"},
    [PLUGIN] = {"plugin", 0, "FILE",
                "load your own strategies, kernels and tasks from a shared library, or a shipped "
                "plug-in: cub, rmm or torch",
                true},
    [AGAINST] = {"against", 0, "FILE",
                 "an older build of a --plugin; both builds are timed in turn, and `compare` then "
                 "says if the new one is slower",
                 true},
    [THRESHOLD] = {"threshold", 0, "PERCENT",
                   "with --against, the smallest slowdown to detect (default 5%)"},
    [THRESHOLDS] = {"thresholds", 0, "FILE",
                    "with --against, a JSON file of thresholds by row id, as for `compare`"},
    [SET] =
        {"set", 0, "KEY=VALUE",
         "set a parameter in every benchmark that has it; several values with commas make a sweep",
         true},
    [ONLY] = {"only", 0, "GLOB",
              "run only the rows whose id matches; a row is one strategy with one set of "
              "parameters, and --dry-run lists the ids",
              true},
    [SKIP] = {"skip", 0, "GLOB", "leave out the rows whose id matches", true},
    [DEVICE] = {"device", 0, "N", "the GPU to measure (default 0)"},
    [SEED] =
        {"seed", 0, "N",
         "the random seed for the data, the layouts and the order of the strategies (default 1)"},
    [TIMEOUT] = {"timeout", 0, "TIME",
                 "fail a strategy if one trial of it, from set-up to teardown, takes longer "
                 "(default 120s)"},
    [LABEL] = {"label", 0, "KEY=VALUE", "store a label in the result, such as commit=1a2b3c", true},
    [QUIET] = {"quiet", 'q', NULL, "print only errors"},
    [DRY_RUN] = {"dry-run", 0, NULL, "list the row ids and the memory they need; needs no GPU"},
    [SMOKE] = {"smoke", 0, NULL,
               "only check that everything runs: one small case of each benchmark, measured once"},
    [NO_MANAGED] = {"no-managed", 0, NULL,
                    "skip the strategies that use cudaMallocManaged or give malloc memory to a "
                    "kernel, as GPUBENCH_NO_MANAGED=1 does"},
    [NO_BIND] = {"no-bind", 0, NULL, "do not bind the process to the CPUs of the GPU's NUMA node"},
    [NO_WORKER] =
        {"no-worker", 0, NULL,
         "measure in this process and not in a child, so that a debugger or a profiler can follow"},
    {NULL},
};

static bool make_plan(struct plan *plan, const char *const *configs,
                      const struct arguments *arguments, const struct plugins *plugins,
                      struct error *error)
{
    const struct plan_request request = {
        .suites = plugins->extension.suites,
        .paths = configs,
        .sets = arguments->values[SET],
        .only = arguments->values[ONLY],
        .skip = arguments->values[SKIP],
        .smoke = argument(arguments, SMOKE),
        .paired = argument(arguments, AGAINST),
    };
    return plan_make(plan, &request, error);
}

static void list_rows(const struct plan *plan, const struct footprint *footprints)
{
    size_t rows = 0;
    printf("%10s %10s  row\n", "device", "host");
    FOR_EACH (c, plan->cases, plan->case_count) {
        const struct footprint footprint = footprints[c - plan->cases];
        FOR_EACH (strategy, c->strategies.items, c->strategies.count) {
            printf("%10s %10s  ", units_bytes((double)footprint.device).text,
                   units_bytes((double)footprint.host).text);
            text_print(stdout, c->id);
            printf("/%s\n", (*strategy)->name);
            rows++;
        }
    }
    printf("%s in %s\n", units_count_of(rows, "row").text,
           units_count_of(plan->case_count, "case").text);
}

static double plugin_limit_us(double timeout_us)
{
    return timeout_us > 0 ? timeout_us : RUN_LEAST_TIMEOUT_US;
}

static int dry_run(const struct plan *plan, const struct plugins *plugins, double timeout_us)
{
    struct error error;
    struct footprint *footprints = memory_new(plan->case_count, sizeof *footprints);
    const bool sized =
        survey_footprints(plugins, plan, plugin_limit_us(timeout_us), footprints, &error);
    if (sized)
        list_rows(plan, footprints);
    else
        command_say("%s", error.text);
    free(footprints);
    return sized ? EXIT_DONE : EXIT_STRATEGY_FAILED;
}

static bool add_labels(cJSON *labels, const char *const *given, struct error *error)
{
    for (; *given; given++) {
        const char *equals = strchr(*given, '=');
        if (!equals || equals == *given)
            return error_set(error, "--label %s: expected KEY=VALUE", *given);
        char *key = text_format("%.*s", (int)(equals - *given), *given);
        /* Other bytes are saved as question marks, so two such keys could become one. */
        const bool valid = !key[utf8_span(key)];
        const bool repeated = json_member(labels, key);
        cJSON_AddStringToObject(labels, key, equals + 1);
        free(key);
        if (!valid)
            return error_set(error, "--label %s: that key is not valid UTF-8", *given);
        if (repeated)
            return error_set(error, "--label %s: that key is given twice", *given);
    }
    return true;
}

static void add_shell_word(char **line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    text_append(line, " %s", quote);
    for (; *word; word++)
        text_append(line, *word == '\'' ? "'\\'%c" : "%c", *word);
    text_append(line, "%s", quote);
}

/* "gpubench", after any variables that decide what is measured. */
static char *repeat_program(void)
{
    char *line = NULL;
    for (const char *const *name = environment_variables; *name; name++) {
        if (!environment_variable(*name))
            continue;
        char *setting = text_format("%s=%s", *name, environment_variable(*name));
        text_append(&line, "%s", line ? "" : "env");
        add_shell_word(&line, setting);
        free(setting);
    }
    text_append(&line, "%sgpubench", line ? " " : "");
    return line;
}

/* With the options that decide what is measured, and no absolute path. */
static char *repeat_command(const struct arguments *arguments)
{
    static const size_t kept[] = {CONFIG,  PLUGIN, AGAINST,    THRESHOLD, THRESHOLDS,
                                  SET,     ONLY,   SKIP,       DEVICE,    SEED,
                                  TIMEOUT, SMOKE,  NO_MANAGED, NO_BIND};
    char *line = repeat_program();
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        for (const char **value = arguments->values[kept[i]]; *value; value++) {
            if (kept[i] == CONFIG)
                text_append(&line, " -c");
            else
                text_append(&line, " --%s", options[kept[i]].name);
            const bool absolute = kept[i] <= THRESHOLDS && **value == '/';
            if (options[kept[i]].value)
                add_shell_word(&line, absolute ? basename(*value) : *value);
        }
    }
    return line;
}

/* Any value but "" and "0" forbids it: a misspelt yes must not allow managed memory. */
static bool environment_forbids_managed(void)
{
    const char *value = getenv("GPUBENCH_NO_MANAGED");
    return value && *value && !text_equal(value, "0");
}

static void suggest_gate(const char *path, const struct arguments *arguments)
{
    char *line = text_copy("gpubench compare");
    add_shell_word(&line, path);
    for (size_t option = THRESHOLD; option <= THRESHOLDS; option++) {
        if (argument(arguments, option)) {
            text_append(&line, " --%s", options[option].name);
            add_shell_word(&line, argument(arguments, option));
        }
    }
    command_say("both builds are measured; to check for a regression, run: %s", line);
    free(line);
}

static int measure(const struct plan *plan, const char *const *configs,
                   const struct arguments *arguments, struct run_settings settings)
{
    struct error error;
    struct destination destination;
    if (!destination_open(&destination, argument(arguments, OUTPUT), argument(arguments, CONFIG),
                          settings.device, &error))
        return command_refuse(&error);

    char *command = repeat_command(arguments);
    if (settings.no_managed && !argument(arguments, NO_MANAGED))
        text_append(&command, " --no-managed");
    settings.command = command;
    const char *path = destination.path;
    const bool harmless =
        option_spares(path, configs, "a config", &error) &&
        option_spares(path, arguments->values[PLUGIN], "a plug-in", &error) &&
        option_spares(path, arguments->values[AGAINST], "a plug-in", &error) &&
        option_spares(path, arguments->values[THRESHOLDS], "a file of thresholds", &error);
    const int code = harmless ? run_plan(plan, &settings, &destination) : command_refuse(&error);
    if (code == EXIT_DONE && argument(arguments, AGAINST) && destination.rewritable &&
        !settings.quiet)
        suggest_gate(path, arguments);
    free(command);
    destination_close(&destination);
    return code;
}

/* Names the plug-ins that have no row in the plan. False if one is an older build, since nothing
 * would be compared with it. */
static bool check_plugins_run(const struct plugins *plugins, const struct plan *plan)
{
    bool gated = true;
    FOR_EACH (library, plugins->libraries, plugins->count) {
        const struct plugged *first = library->rows;
        if (plugins_planned(library, plan))
            continue;
        if (first->kind == PLUGGED_KERNEL)
            command_say("%s has no row in this run; add --set kernel=%s, with a config of the "
                        "layout or managed suite",
                        library->given, first->name);
        else
            command_say("%s has no row in this run, which selects no \"%s\" in the suite %s",
                        library->given, first->name, extension_suite_of(first));
        gated &= !library->is_base;
    }
    return gated;
}

static int run_configs(const char *const *configs, const struct arguments *arguments,
                       const struct plugins *plugins, const struct thresholds *thresholds,
                       double timeout_us)
{
    struct error error;
    struct plan plan = {0};
    uint64_t device = 0, seed = 1;
    cJSON *labels = memory_require(cJSON_CreateObject());
    if (!option_number(&options[DEVICE], argument(arguments, DEVICE), INT_MAX, &device, &error) ||
        !option_number(&options[SEED], argument(arguments, SEED), UINT32_MAX, &seed, &error) ||
        !add_labels(labels, arguments->values[LABEL], &error) ||
        !make_plan(&plan, configs, arguments, plugins, &error)) {
        cJSON_Delete(labels);
        return command_refuse(&error);
    }

    const struct run_settings settings = {
        .device = (int)device,
        .seed = seed,
        .smoke = argument(arguments, SMOKE),
        .quiet = argument(arguments, QUIET),
        .no_managed = argument(arguments, NO_MANAGED) || environment_forbids_managed(),
        .no_bind = argument(arguments, NO_BIND),
        .no_worker = argument(arguments, NO_WORKER),
        .timeout_us = timeout_us,
        .plugins = plugins,
        .thresholds = thresholds,
        .labels = labels,
    };
    if (plugins->shared)
        command_say("both builds share code that is not compared: %s", plugins->shared);
    for (size_t i = 0; i < plan.note_count && !settings.quiet; i++)
        command_say("%s", plan.notes[i]);

    int code = EXIT_DONE;
    if (!check_plugins_run(plugins, &plan))
        code = EXIT_BAD_INPUT;
    else if (argument(arguments, DRY_RUN))
        code = dry_run(&plan, plugins, timeout_us);
    else
        code = measure(&plan, configs, arguments, settings);
    plan_free(&plan);
    cJSON_Delete(labels);
    return code;
}

static bool read_thresholds(struct thresholds *thresholds, const struct arguments *arguments,
                            struct error *error)
{
    const char *share = argument(arguments, THRESHOLD), *path = argument(arguments, THRESHOLDS);
    if ((share || path) && !argument(arguments, AGAINST))
        return error_set(error, "--threshold and --thresholds need --against; to check stored "
                                "results, give them to `compare`");
    return thresholds_read(thresholds, share, path, error);
}

/* A bare number is seconds, as for the command `timeout`. */
static bool read_timeout(const struct arguments *arguments, double *us, struct error *error)
{
    static const struct param limit = {"timeout", PARAM_TIME, .min = 1000000, .max = INT64_MAX};
    const char *given = argument(arguments, TIMEOUT);
    if (!given)
        return true;
    if (argument(arguments, NO_WORKER))
        return error_set(error, "--timeout needs the worker process, which --no-worker turns off");
    char *text =
        text_format("%s%s", given, *given && !given[strspn(given, "0123456789.")] ? "s" : "");
    int64_t ns = 0;
    const bool read = value_parse(&limit, text, &ns, error) || error_locate(error, "--timeout");
    free(text);
    *us = (double)ns / 1e3;
    return read;
}

static int run(const struct arguments *arguments)
{
    struct error error;
    struct thresholds thresholds = {0};
    struct plugins plugins = {0};
    char **configs = configs_find(arguments->values[CONFIG], &error);
    double timeout_us = 0;
    const bool ready = configs && read_thresholds(&thresholds, arguments, &error) &&
                       read_timeout(arguments, &timeout_us, &error) &&
                       plugins_load(&plugins, arguments->values[PLUGIN], arguments->values[AGAINST],
                                    plugin_limit_us(timeout_us), &error);
    int code = ready ? run_configs((const char *const *)configs, arguments, &plugins, &thresholds,
                                   timeout_us)
                     : command_refuse(&error);
    if (plugins.crashed)
        code = EXIT_STRATEGY_FAILED;
    plugins_free(&plugins);
    thresholds_free(&thresholds);
    configs_free(configs);
    return code;
}

const struct command command_run = {
    .name = "run",
    .usage = "-c CONFIG [-c CONFIG...] [-o RESULT] [OPTION...]",
    .help = "Time each CUDA memory strategy on the jobs in a config, verify its output, and say "
            "which is fastest.",
    .example = "gpubench -c copy --set size=4KiB --only 'up/*' -o uploads.json",
    .options = options,
    .run = run,
};
