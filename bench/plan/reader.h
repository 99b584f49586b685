/* What the parts of the config reader share: the keys, and errors that name a place. */
#pragma once

#include "plan/keyword.h"
#include "plan/suite.h"

#include <cJSON.h>

struct key {
    const char *name;
    const char *help;
};

enum { TOP_SCHEMA, TOP_TITLE, TOP_DESCRIPTION, TOP_MEASURE, TOP_BENCHMARKS, TOP_KEYS };
extern const struct key top_keys[TOP_KEYS + 1];

enum {
    BENCHMARK_NAME,
    BENCHMARK_DESCRIPTION,
    BENCHMARK_SUITE,
    BENCHMARK_STRATEGIES,
    BENCHMARK_BASELINE,
    BENCHMARK_RANK_BY,
    BENCHMARK_MEASURE,
    BENCHMARK_PARAMS,
    BENCHMARK_KEYS,
};
extern const struct key benchmark_keys[BENCHMARK_KEYS + 1];

enum { RANGE_FROM, RANGE_TO, RANGE_TIMES, RANGE_STEP, RANGE_KEYS };
extern const struct key range_keys[RANGE_KEYS + 1];

enum { MEASURE_PRECISION, MEASURE_MAX_TIME, MEASURE_ROUNDS, MEASURE_KEYS };
extern const struct param measure_params[MEASURE_KEYS + 1];

/* What a suite can be ranked by, the default first. */
struct rankings {
    const char *names[3 + SUITE_MAX_PHASES + 1];
};
struct rankings suite_rankings(const struct suite *suite);

/* Fails with the nearest name. */
bool suite_find(const struct suite *const *suites, const char *name, const struct suite **suite,
                struct error *error);

struct reader {
    const cJSON *root;
    struct error *error;
};

/* Both put the item's place in front of the error, and return false. */
bool reader_locate(const struct reader *reader, const cJSON *item);
PRINTF_LIKE(3)
bool reader_reject(const struct reader *reader, const cJSON *item, const char *format, ...);

/* Sets `members[i]`, null at first, to the object's member with the i-th key. Refuses other keys.
 */
bool reader_members(const struct reader *reader, const cJSON *object, struct keywords keys,
                    const cJSON **members);

bool reader_keyword(const struct reader *reader, const cJSON *item, struct keywords keywords,
                    const char *what, size_t *index);
bool reader_value(const struct reader *reader, const cJSON *item, const struct param *param,
                  int64_t *number);

/* Where a list may stand, so may a single item. These two visit either:
 *     for (const cJSON *item = reader_first(items); item; item = reader_next(items, item)) */
static inline const cJSON *reader_first(const cJSON *items)
{
    return items && cJSON_IsArray(items) ? items->child : items;
}

static inline const cJSON *reader_next(const cJSON *items, const cJSON *item)
{
    return item == items ? NULL : item->next;
}
