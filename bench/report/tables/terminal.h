/* Results as tables and verdicts for a terminal: 100 columns, and colour only where the stream is a
 * terminal and NO_COLOR is unset. `show` prints all three parts; a run prints each when it is due.
 */
#pragma once

#include "result/result.h"

/* The title, the GPU, and whether the run is emulated or a smoke run. */
void terminal_heading(FILE *stream, const struct result *result);

/* One benchmark, whose cases are `count` from `first`: a ranked table for a single case, or a line
 * a case for a sweep. */
void terminal_benchmark(FILE *stream, const struct result *result, size_t first, size_t count);

/* The same, with every parameter, every finding, and each case's ranking, phases and counters. */
void terminal_benchmark_in_full(FILE *stream, const struct result *result, size_t first,
                                size_t count);

/* Throttling, other processes, a precision not reached, an incomplete run. Then, where the config
 * came from a trace, what to change. */
void terminal_ending(FILE *stream, const struct result *result);
