/* A made-up result with a benchmark of every shape that tables and figures must handle. */
#pragma once

#include "result/result.h"

/* Its benchmarks are one, line, grid, cube, words, sizes, shapes and nothing. */
struct result showcase_result(void);

/* `a` runs in every case, and `b`, which is faster, from the case `first_rivalled` on. */
struct result showcase_rivalled_from(int first_rivalled, int cases);
