/* What `show --full` prints in place of terminal_benchmark. */
#pragma once

#include "report/terminal.h"

/* With every parameter, every finding, and each case's ranking, phases and counters. */
void terminal_benchmark_in_full(FILE *stream, const struct result *result, size_t first,
                                size_t count);
