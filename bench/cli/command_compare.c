#include "base/file.h"
#include "cli/option.h"
#include "compare/paired.h"
#include "report/runs/comparison.h"

enum { THRESHOLD, THRESHOLDS, ABSOLUTE, FORCE, FORMAT, OUTPUT };

static const struct command_option options[] = {
    [THRESHOLD] = {"threshold", 0, "SHARE", "the least slowdown that counts; 5% by default"},
    [THRESHOLDS] = {"thresholds", 0, "FILE",
                    "thresholds by row: {\"GLOB\": \"10%\" or \"ignore\"}"},
    [ABSOLUTE] = {"absolute", 0, NULL,
                  "exit 1 for a slower row even where the machine may be to blame"},
    [FORCE] = {"force", 0, NULL,
               "accept other GPU models, any dates, and emulated, smoke or incomplete runs"},
    [FORMAT] = {"format", 0, "text|markdown|json|junit", "what to write; text by default"},
    [OUTPUT] = {"output", 'o', "FILE", "write that to a file, and text to standard output"},
    {NULL},
};

static void (*const printers[])(FILE *, const struct comparison *) = {
    comparison_text, comparison_markdown, comparison_json, comparison_junit};

static const int exit_codes[] = {[GATE_PASSED] = EXIT_DONE,
                                 [GATE_NOT_COMPARABLE] = EXIT_NOT_COMPARABLE,
                                 [GATE_STRATEGY_FAILED] = EXIT_STRATEGY_FAILED,
                                 [GATE_REGRESSION] = EXIT_REGRESSION};

static int print(const struct comparison *comparison, size_t format, const char *path)
{
    struct output output;
    struct error error;
    bool written = output_open(&output, path ? path : "-", &error);
    if (written) {
        if (output.stream != stdout)
            comparison_text(stdout, comparison);
        printers[format](output.stream, comparison);
        written = output_commit(&output, &error);
    }
    if (comparison->obstacle)
        command_say("%s", comparison->obstacle);
    const int code = written ? exit_codes[comparison->gate] : command_refuse(&error);
    return comparison->gate == GATE_REGRESSION ? EXIT_REGRESSION : code;
}

static bool read_runs(struct run_set *run_set, const struct arguments *arguments,
                      struct error *error)
{
    if (!run_set_read(run_set, arguments->operands, arguments->operand_count, error))
        return false;
    return run_set->run_count > 1 || paired_has_pairs(run_set) ||
           error_set(
               error,
               "%s has no baseline: give earlier results before it, or make it with --against",
               run_set->runs->name);
}

static int run(const struct arguments *arguments)
{
    struct compare_options asked = {.force = argument(arguments, FORCE) != NULL,
                                    .absolute = argument(arguments, ABSOLUTE) != NULL};
    const char *path = argument(arguments, OUTPUT);
    struct run_set run_set = {0};
    struct error error;
    size_t format;
    int code;
    if (option_choice(&options[FORMAT], argument(arguments, FORMAT), &format, &error) &&
        option_spares(path, arguments->operands, "a result", &error) &&
        option_spares(path, arguments->values[THRESHOLDS], "a file of thresholds", &error) &&
        thresholds_read(&asked.thresholds, argument(arguments, THRESHOLD),
                        argument(arguments, THRESHOLDS), &error) &&
        read_runs(&run_set, arguments, &error)) {
        struct comparison comparison = compare_runs(&run_set, &asked);
        code = print(&comparison, format, path);
        comparison_free(&comparison);
    } else {
        code = command_refuse(&error);
    }
    run_set_free(&run_set);
    thresholds_free(&asked.thresholds);
    return code;
}

const struct command command_compare = {
    .name = "compare",
    .usage = "[BASE...] NEW",
    .help = "Exit 1 if a row is slower than its baselines or its build --against, 5 if unsure",
    .example = "gpubench compare baseline/*.json new.json --format junit -o gate.xml",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
