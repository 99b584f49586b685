/* The options by which `sites` and `import` narrow a trace. They come first in both tables. */
#pragma once

#include "cli/option.h"
#include "plan/suite.h"
#include "trace/scope.h"

enum { TRACE_DEVICE_OPTION, TRACE_FROM_OPTION, TRACE_TO_OPTION, TRACE_OPTIONS };

#define TRACE_WINDOW_OPTIONS                                                                       \
    [TRACE_FROM_OPTION] =                                                                          \
        {"from", 0, "TIME",                                                                        \
         "read the trace from this long after its first copy or allocation, such as 1.5s"},        \
    [TRACE_TO_OPTION] = {"to", 0, "TIME",                                                          \
                         "read the trace up to this long after its first copy or allocation"}

bool trace_options_read(const struct command_option *options, const struct arguments *arguments,
                        struct scope_request *request, struct error *error);

/* A time or a size. Leaves `*number` alone if `text` is null. */
bool option_quantity(const struct command_option *option, const char *text, enum param_kind kind,
                     int64_t *number, struct error *error);
