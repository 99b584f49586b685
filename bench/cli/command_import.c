#include "base/file.h"
#include "base/text.h"
#include "cli/trace_options.h"
#include "trace/import/import.h"

enum { OUTPUT = TRACE_OPTIONS, BUDGET, HOST };

static const struct command_option options[] = {
    [TRACE_DEVICE_OPTION] = {"device", 0, "N", "import this GPU's work (default: the busiest GPU)"},
    TRACE_WINDOW_OPTIONS,
    [OUTPUT] = {"output", 'o', "CONFIG", "the config file to write (default: standard output)"},
    [BUDGET] = {"budget", 0, "SIZE",
                "the most bytes that one benchmark may copy (default 1GiB over PCIe, 8GiB device "
                "to device)"},
    [HOST] =
        {"host", 0, "pageable|pinned",
         "the kind of host memory to assume where the trace does not record it (default pageable)"},
    {NULL},
};

static bool read_request(const struct arguments *arguments, struct import_request *request,
                         struct error *error)
{
    int64_t budget = 0;
    size_t host;
    if (!option_choice(&options[HOST], argument(arguments, HOST), &host, error) ||
        !trace_options_read(options, arguments, &request->scope, error) ||
        !option_quantity(&options[BUDGET], argument(arguments, BUDGET), PARAM_BYTES, &budget,
                         error))
        return false;
    request->scope.host_pinned = host == 1;
    request->budget_bytes = (size_t)budget;
    return true;
}

static bool write_config(const struct import *import, const char *path, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    import_write_config(import, output.stream);
    return output_commit(&output, error);
}

static int run(const struct arguments *arguments)
{
    const char *path = arguments->operands[0];
    const char *config = argument(arguments, OUTPUT) ? argument(arguments, OUTPUT) : "-";
    struct import_request request = {0};
    struct trace trace;
    struct import import;
    struct error error;
    if (!read_request(arguments, &request, &error) ||
        !option_spares(config, arguments->operands, "a trace", &error) ||
        !trace_read(&trace, path, &error))
        return command_refuse(&error);

    bool done = import_make(&import, &trace, basename(file_name(path)), &request, &error) ||
                error_locate(&error, "%s", file_name(path));
    if (done) {
        done = write_config(&import, config, &error);
        if (done)
            import_write_summary(&import, file_standard_stream(config) == stdout ? stderr : stdout);
        import_free(&import);
    }
    trace_free(&trace);
    return done ? EXIT_DONE : command_refuse(&error);
}

const struct command command_import = {
    .name = "import",
    .usage = "TRACE [-o CONFIG]",
    .help = "Turn the costliest copies and allocations of a profiler trace into a config",
    .example = "gpubench import trace.json.gz --from 2s --to 2.5s -o my.json",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
