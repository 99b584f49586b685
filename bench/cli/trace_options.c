#include "cli/trace_options.h"

#include "plan/value.h"

bool option_quantity(const struct command_option *option, const char *text, enum param_kind kind,
                     int64_t *number, struct error *error)
{
    const struct param param = {.kind = kind, .min = kind == PARAM_BYTES, .max = INT64_MAX};
    return !text || value_parse(&param, text, number, error) ||
           error_locate(error, "--%s", option->name);
}

bool trace_options_read(const struct command_option *options, const struct arguments *arguments,
                        struct scope_request *request, struct error *error)
{
    uint64_t device = SCOPE_ALL_DEVICES;
    int64_t from_ns = 0, to_ns = INT64_MAX;
    const char *to = argument(arguments, TRACE_TO_OPTION);
    if (!option_number(&options[TRACE_DEVICE_OPTION], argument(arguments, TRACE_DEVICE_OPTION),
                       TRACE_MAX_DEVICES - 1, &device, error) ||
        !option_quantity(&options[TRACE_FROM_OPTION], argument(arguments, TRACE_FROM_OPTION),
                         PARAM_TIME, &from_ns, error) ||
        !option_quantity(&options[TRACE_TO_OPTION], to, PARAM_TIME, &to_ns, error))
        return false;
    *request =
        (struct scope_request){device, (double)from_ns / 1e3, to ? (double)to_ns / 1e3 : INFINITY};
    return from_ns < to_ns || error_set(error, "--to must be later than --from");
}
