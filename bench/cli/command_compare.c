#include "base/file.h"
#include "cli/option.h"
#include "compare/paired.h"
#include "profile/count_report.h"
#include "profile/file_kind.h"
#include "report/runs/comparison.h"

enum { THRESHOLD, THRESHOLDS, ABSOLUTE, FORCE, FORMAT, OUTPUT };

static const struct command_option options[] = {
    [THRESHOLD] = {"threshold", 0, "PERCENT",
                   "the smallest slowdown, or rise in a count, that fails (default 5%)"},
    [THRESHOLDS] = {"thresholds", 0, "FILE",
                    "a JSON file of thresholds by row id, such as {\"alloc/*\": \"10%\", "
                    "\"*/register\": \"ignore\"}"},
    [ABSOLUTE] = {"absolute", 0, NULL,
                  "exit 1 for a slower row even if similar rows slowed too, which usually means a "
                  "busy machine"},
    [FORCE] = {"force", 0, NULL,
               "compare even if the GPU models differ, NEW is not the newest file, or a run is "
               "emulated, incomplete or made with --smoke"},
    [FORMAT] = {"format", 0, "text|markdown|json|junit", "the output format (default text)"},
    [OUTPUT] = {"output", 'o', "FILE",
                "write that format to FILE; text still goes to standard output"},
    {NULL},
};

/* What either gate found. One of the first two is null. */
struct finding {
    const struct comparison *times;
    const struct count_comparison *counts;
    enum gate gate;
    const char *obstacle;
};

struct request {
    struct compare_options options;
    size_t format;
    const char *path; /* or null */
};

static void write_finding(FILE *stream, struct finding finding, size_t format)
{
    static void (*const of_times[])(FILE *, const struct comparison *) = {
        comparison_text, comparison_markdown, comparison_json, comparison_junit};
    static void (*const of_counts[])(FILE *, const struct count_comparison *) = {
        count_report_text, count_report_markdown, count_report_json, count_report_junit};
    if (finding.times)
        of_times[format](stream, finding.times);
    else
        of_counts[format](stream, finding.counts);
}

static const int exit_codes[] = {[GATE_PASSED] = EXIT_DONE,
                                 [GATE_NOT_COMPARABLE] = EXIT_NOT_COMPARABLE,
                                 [GATE_STRATEGY_FAILED] = EXIT_STRATEGY_FAILED,
                                 [GATE_REGRESSION] = EXIT_REGRESSION};

static int print(struct finding finding, const struct request *request)
{
    struct output output;
    struct error error;
    bool written = output_open(&output, request->path ? request->path : "-", &error);
    if (written) {
        if (output.stream != stdout)
            write_finding(stdout, finding, 0);
        write_finding(output.stream, finding, request->format);
        written = output_commit(&output, &error);
    }
    if (finding.obstacle)
        command_say("%s", finding.obstacle);
    const int code = written ? exit_codes[finding.gate] : command_refuse(&error);
    return finding.gate == GATE_REGRESSION ? EXIT_REGRESSION : code;
}

static bool add_piped_run(struct run_set *run_set, struct source *pipe, struct error *error)
{
    size_t length;
    char *text = source_take_all(pipe, RESULT_MOST_BYTES, &length, error);
    if (!text)
        return error_locate(error, "%s", file_name(pipe->path));
    struct result result;
    if (!result_parse(&result, text, length, pipe->path, error))
        return false;
    run_set_add(run_set, &result, file_name(pipe->path));
    result_free(&result);
    return true;
}

/* Here and below, `pipe` is the first operand if that has been opened already, and else null. */
static bool read_runs(struct run_set *run_set, const struct arguments *arguments,
                      struct source *pipe, struct error *error)
{
    const size_t first = pipe != NULL;
    if ((pipe && !add_piped_run(run_set, pipe, error)) ||
        !run_set_read(run_set, arguments->operands + first, arguments->operand_count - first,
                      error))
        return false;
    return run_set->run_count > 1 || paired_has_pairs(run_set) ||
           error_set(error,
                     "%s has nothing to be compared with: list earlier results before it, or "
                     "measure it with --against",
                     run_set->runs->name);
}

static int compare_results(const struct arguments *arguments, struct source *pipe,
                           const struct request *request)
{
    struct run_set run_set = {0};
    struct error error;
    int code;
    if (read_runs(&run_set, arguments, pipe, &error)) {
        struct comparison comparison = compare_runs(&run_set, &request->options);
        code = print((struct finding){&comparison, NULL, comparison.gate, comparison.obstacle},
                     request);
        comparison_free(&comparison);
    } else {
        code = command_refuse(&error);
    }
    run_set_free(&run_set);
    return code;
}

static int compare_counts(const struct trace traces[2], const char *const *paths,
                          const struct request *request)
{
    struct sites sites[2];
    struct named_counts counts[2];
    for (size_t i = 0; i < 2; i++) {
        sites[i] = sites_of(&traces[i], scope_of(&traces[i], &SCOPE_WHOLE));
        counts[i] = (struct named_counts){file_name(paths[i]), counts_of(&sites[i])};
    }
    struct count_comparison comparison = counts_compare(&counts[0], &counts[1], &request->options);
    const int code =
        print((struct finding){NULL, &comparison, comparison.gate, comparison.obstacle}, request);
    count_comparison_free(&comparison);
    for (size_t i = 0; i < 2; i++) {
        counts_free(&counts[i].counts);
        sites_free(&sites[i]);
    }
    return code;
}

static int compare_traces(const struct arguments *arguments, struct source *pipe,
                          const struct request *request)
{
    struct trace traces[2] = {0};
    struct error error;
    const char *const *paths = arguments->operands;
    const bool read = (pipe ? trace_read_source(&traces[0], pipe, &error)
                            : trace_read(&traces[0], paths[0], &error)) &&
                      (arguments->operand_count == 2 ||
                       error_set(&error, "traces are compared two at a time: BASE NEW")) &&
                      trace_read(&traces[1], paths[1], &error);
    const int code = read ? compare_counts(traces, paths, request) : command_refuse(&error);
    trace_free(&traces[0]);
    trace_free(&traces[1]);
    return code;
}

/* The first operand of that kind, or null. */
static const char *operand_of_kind(const struct arguments *arguments, enum file_kind kind)
{
    const char *const *path = arguments->operands;
    while (*path && file_kind_of(*path) != kind)
        path++;
    return *path;
}

/* The first one tells what they are. */
static int compare_pipes(const struct arguments *arguments, const struct request *request)
{
    struct source pipe;
    struct error error;
    int code;
    if (!source_open(&pipe, arguments->operands[0], &error)) {
        error_locate(&error, "%s", file_name(pipe.path));
        code = command_refuse(&error);
    } else if (file_kind_of_source(&pipe) == FILE_TRACE) {
        code = compare_traces(arguments, &pipe, request);
    } else {
        code = compare_results(arguments, &pipe, request);
    }
    source_close(&pipe);
    return code;
}

static int compare_files(const struct arguments *arguments, const struct request *request)
{
    const char *trace_path = operand_of_kind(arguments, FILE_TRACE);
    const char *result_path = operand_of_kind(arguments, FILE_RESULT);
    if (!trace_path && !result_path && file_is_read_once(arguments->operands[0]))
        return compare_pipes(arguments, request);
    if (trace_path && !result_path)
        return compare_traces(arguments, NULL, request);

    struct trace trace;
    struct error error;
    if (!trace_path || !trace_read(&trace, trace_path, &error))
        return compare_results(arguments, NULL, request);
    trace_free(&trace);
    error_set(&error, "%s is a trace and %s is a result; give either two traces or only results",
              trace_path, result_path);
    return command_refuse(&error);
}

static int run(const struct arguments *arguments)
{
    struct request request = {{.force = argument(arguments, FORCE) != NULL,
                               .absolute = argument(arguments, ABSOLUTE) != NULL},
                              .path = argument(arguments, OUTPUT)};
    struct error error;
    const bool understood =
        option_choice(&options[FORMAT], argument(arguments, FORMAT), &request.format, &error) &&
        option_spares(request.path, arguments->operands, "a result or a trace", &error) &&
        option_spares(request.path, arguments->values[THRESHOLDS], "a file of thresholds",
                      &error) &&
        thresholds_read(&request.options.thresholds, argument(arguments, THRESHOLD),
                        argument(arguments, THRESHOLDS), &error);
    const int code = understood ? compare_files(arguments, &request) : command_refuse(&error);
    thresholds_free(&request.options.thresholds);
    return code;
}

const struct command command_compare = {
    .name = "compare",
    .usage = "[BASE...] NEW",
    .help =
        "Check a result or a trace for regressions: exit 1 if there is one, 5 if that is unclear",
    .example = "gpubench compare baseline/*.json new.json --format junit -o gate.xml",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
