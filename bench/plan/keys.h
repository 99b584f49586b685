/* The words that a config may hold, beyond those in a suite's own tables. The reader, the writer
 * and the schema all take them from here. */
#pragma once

#include "base/error.h"
#include "plan/suite.h"

struct key {
    const char *name;
    const char *help;
};

enum { TOP_SCHEMA, TOP_TITLE, TOP_DESCRIPTION, TOP_MEASURE, TOP_BENCHMARKS, TOP_KEYS };
extern const struct key top_keys[TOP_KEYS + 1];

enum {
    BENCHMARK_NAME,
    BENCHMARK_TITLE,
    BENCHMARK_DESCRIPTION,
    BENCHMARK_SUITE,
    BENCHMARK_STRATEGIES,
    BENCHMARK_BASELINE,
    BENCHMARK_RANK_BY,
    BENCHMARK_MEASURE,
    BENCHMARK_PARAMS,
    BENCHMARK_SITE,
    BENCHMARK_TRACED,
    BENCHMARK_KEYS,
};
extern const struct key benchmark_keys[BENCHMARK_KEYS + 1];

enum { RANGE_FROM, RANGE_TO, RANGE_TIMES, RANGE_STEP, RANGE_KEYS };
extern const struct key range_keys[RANGE_KEYS + 1];

enum { MEASURE_PRECISION, MEASURE_MAX_TIME, MEASURE_ROUNDS, MEASURE_KEYS };
extern const struct param measure_params[MEASURE_KEYS + 1];

/* What a suite can be ranked by, the default first. */
struct rankings {
    const char *names[3 + SUITE_MAX_PHASES + SUITE_MAX_SERIES + 2]; /* memory, and the null */
    ;
};
struct rankings suite_rankings(const struct suite *suite);

/* Fails with the nearest name. */
bool suite_find(const struct suite *const *suites, const char *name, const struct suite **suite,
                struct error *error);
