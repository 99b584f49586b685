/* The parameters of a suite that takes any: each benchmark gets a table of its own, made from the
 * names and values that it and --set give. */
#pragma once

#include "plan/reader.h"

struct free_params {
    struct suite suite; /* a copy, with the table below */
    struct param params[SUITE_MAX_PARAMS + 1];
};

/* `grids` is the benchmark's "params", or null. `sets` ends with null, and may be null. The table
 * is the caller's to free even on failure. */
bool free_params_read(struct free_params **table, const struct suite *suite,
                      const struct reader *reader, const cJSON *grids, const char *const *sets);

/* `table` may be null. */
void free_params_free(struct free_params *table);
