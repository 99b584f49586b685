#include "base/file.h"
#include "cli/option.h"
#include "plan/value.h"
#include "trace/import.h"

#include <math.h>

enum { OUTPUT, DEVICE, FROM, TO, BUDGET, HOST };

static const struct command_option options[] = {
    [OUTPUT] = {"output", 'o', "CONFIG", "where the config goes; standard output by default"},
    [DEVICE] = {"device", 0, "N", "the GPU whose work is taken; the busiest by default"},
    [FROM] = {"from", 0, "TIME", "start this long after the first copy or allocation: 1.5s"},
    [TO] = {"to", 0, "TIME", "end this long after it"},
    [BUDGET] = {"budget", 0, "SIZE", "the most a benchmark copies: 1GiB, or 8GiB within the GPU"},
    [HOST] = {"host", 0, "pageable|pinned", "the host's memory, where the trace does not say"},
    {NULL},
};

/* Leaves `*number` alone if the option is not given. */
static bool read_quantity(const struct arguments *arguments, size_t option, enum param_kind kind,
                          int64_t *number, struct error *error)
{
    const struct param param = {.kind = kind, .min = kind == PARAM_BYTES, .max = INT64_MAX};
    const char *text = argument(arguments, option);
    return !text || value_parse(&param, text, number, error) ||
           error_locate(error, "--%s", options[option].name);
}

static bool read_request(const struct arguments *arguments, struct import_request *request,
                         struct error *error)
{
    uint64_t device = IMPORT_BUSIEST_DEVICE;
    int64_t from_ns = 0, to_ns = INT64_MAX, budget = 0;
    size_t host;
    if (!option_choice(&options[HOST], argument(arguments, HOST), &host, error) ||
        !option_number(&options[DEVICE], argument(arguments, DEVICE), TRACE_MAX_DEVICES - 1,
                       &device, error) ||
        !read_quantity(arguments, FROM, PARAM_TIME, &from_ns, error) ||
        !read_quantity(arguments, TO, PARAM_TIME, &to_ns, error) ||
        !read_quantity(arguments, BUDGET, PARAM_BYTES, &budget, error))
        return false;
    *request = (struct import_request){device, (double)from_ns / 1e3,
                                       argument(arguments, TO) ? (double)to_ns / 1e3 : INFINITY,
                                       (size_t)budget, .host_pinned = host == 1};
    return from_ns < to_ns || error_set(error, "--to must be later than --from");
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
    const char *trace = arguments->operands[0];
    const char *config = argument(arguments, OUTPUT) ? argument(arguments, OUTPUT) : "-";
    struct import_request request;
    struct import import;
    struct error error;
    if (!read_request(arguments, &request, &error) ||
        !option_spares(config, arguments->operands, "a trace", &error) ||
        !import_make(&import, trace, &request, &error))
        return command_refuse(&error);

    const bool written = write_config(&import, config, &error);
    if (written)
        import_write_summary(&import, file_standard_stream(config) == stdout ? stderr : stdout);
    import_free(&import);
    return written ? EXIT_DONE : command_refuse(&error);
}

const struct command command_import = {
    .name = "import",
    .usage = "TRACE [-o CONFIG]",
    .help = "Turn a trace of PyTorch, Nsight Systems or nvprof into a config",
    .example = "gpubench import trace.json.gz --from 2s --to 2.5s -o my.json",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
