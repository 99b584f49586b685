#include "base/file.h"
#include "base/memory.h"
#include "cli/option.h"
#include "report/export/export.h"

#include <stdlib.h>

enum { FORMAT, OUTPUT };

static const struct command_option options[] = {
    [FORMAT] = {"format", 0, "csv|gbench|github|bencher|bencher-v1",
                "the output format (default csv)"},
    [OUTPUT] = {"output", 'o', "FILE", "the file to write (default: standard output)"},
    {NULL},
};

static exporter *const exporters[] = {export_csv, export_gbench, export_github, export_bencher,
                                      export_bencher_v1};

static bool export_to(const char *path, exporter *write, const struct export_file *files,
                      size_t count, struct error *error)
{
    struct output output;
    if (!output_open(&output, path ? path : "-", error))
        return false;
    if (write(output.stream, files, count, error))
        return output_commit(&output, error);
    output_abandon(&output);
    return false;
}

static bool read_files(struct export_file *files, const struct arguments *arguments,
                       struct error *error)
{
    for (size_t i = 0; i < arguments->operand_count; i++) {
        files[i].name = file_name(arguments->operands[i]);
        if (!result_read(&files[i].result, arguments->operands[i], error))
            return false;
        if (!files[i].result.complete)
            command_say("%s is from a run that did not finish", files[i].name);
    }
    return true;
}

static int run(const struct arguments *arguments)
{
    const char *path = argument(arguments, OUTPUT);
    const size_t count = arguments->operand_count;
    struct export_file *files = memory_new(count, sizeof *files);
    struct error error;
    size_t format;
    const bool exported =
        option_choice(&options[FORMAT], argument(arguments, FORMAT), &format, &error) &&
        option_spares(path, arguments->operands, "a result", &error) &&
        read_files(files, arguments, &error) &&
        export_to(path, exporters[format], files, count, &error);
    for (size_t i = 0; i < count; i++)
        result_free(&files[i].result);
    free(files);
    return exported ? EXIT_DONE : command_refuse(&error);
}

const struct command command_export = {
    .name = "export",
    .usage = "RESULT... --format FORMAT",
    .help = "Convert results for a spreadsheet or another benchmark tool",
    .example = "gpubench export nightly/*.json --format csv -o nightly.csv",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
