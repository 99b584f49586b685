#include "base/file.h"
#include "cli/option.h"
#include "report/export/export.h"

enum { FORMAT, OUTPUT };

static const struct command_option options[] = {
    [FORMAT] = {"format", 0, "csv|gbench|github|bencher", "what to write; csv by default"},
    [OUTPUT] = {"output", 'o', "FILE", "where; standard output by default"},
    {NULL},
};

static exporter *const exporters[] = {export_csv, export_gbench, export_github, export_bencher};

static bool export_to(const char *path, exporter *write, const struct result *result,
                      struct error *error)
{
    struct output output;
    if (!output_open(&output, path ? path : "-", error))
        return false;
    if (write(output.stream, result, error))
        return output_commit(&output, error);
    output_abandon(&output);
    return false;
}

static int run(const struct arguments *arguments)
{
    const char *path = argument(arguments, OUTPUT);
    struct result result;
    struct error error;
    size_t format;
    if (!option_choice(&options[FORMAT], argument(arguments, FORMAT), &format, &error) ||
        !option_spares(path, arguments->operands, "a result", &error) ||
        !result_read(&result, arguments->operands[0], &error))
        return command_refuse(&error);
    if (!result.complete)
        command_say("%s is from a run that did not finish", file_name(arguments->operands[0]));
    const bool exported = export_to(path, exporters[format], &result, &error);
    result_free(&result);
    return exported ? EXIT_DONE : command_refuse(&error);
}

const struct command command_export = {
    .name = "export",
    .usage = "RESULT --format FORMAT",
    .help = "Write a result for a spreadsheet or another benchmark tool",
    .example = "gpubench export run.json --format csv -o run.csv",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
