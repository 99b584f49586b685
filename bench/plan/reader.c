#include "plan/reader.h"

#include "base/json.h"
#include "base/text.h"
#include "plan/value.h"

#include <stdarg.h>

const struct key top_keys[] = {
    [TOP_SCHEMA] = {"$schema", "Where an editor finds the schema"},
    [TOP_TITLE] = {"title", "The heading of tables and reports"},
    [TOP_DESCRIPTION] = {"description", "Free text: what this config is for"},
    [TOP_MEASURE] = {"measure", "When the rounds of a case end"},
    [TOP_BENCHMARKS] = {"benchmarks", "What to measure"},
};

const struct key benchmark_keys[] = {
    [BENCHMARK_NAME] = {"name", "The start of every id; the suite's name by default"},
    [BENCHMARK_DESCRIPTION] = {"description", "Free text: what this benchmark is for"},
    [BENCHMARK_SUITE] = {"suite", "The job to be done"},
    [BENCHMARK_STRATEGIES] = {"strategies",
                              "The ways to do it; by default all that are not opt-in"},
    [BENCHMARK_BASELINE] = {"baseline", "What speed-ups are over; by default the first that ran"},
    [BENCHMARK_RANK_BY] = {"rank_by", "The time that is ranked, plotted and gated on"},
    [BENCHMARK_MEASURE] = {"measure", "Overrides the config's own for this benchmark"},
    [BENCHMARK_PARAMS] = {"params", "The values to sweep, or a list of such sweeps"},
};

const struct key range_keys[] = {
    [RANGE_FROM] = {"from", "The first value"},
    [RANGE_TO] = {"to", "No value is larger"},
    [RANGE_TIMES] = {"times", "The factor from one value to the next"},
    [RANGE_STEP] = {"step", "The distance from one value to the next"},
};

const struct param measure_params[] = {
    [MEASURE_PRECISION] = {"precision", PARAM_SHARE, "2%",
                           "Rounds end when the interval's half-width is this share of the median",
                           0, SHARE_WHOLE},
    [MEASURE_MAX_TIME] = {"max_time", PARAM_TIME, "2s",
                          "Rounds end when a case has taken this long", 0, 86400000000000},
    [MEASURE_ROUNDS] = {"rounds", PARAM_COUNT, NULL, "Run exactly this many rounds instead", 1,
                        100000},
};

struct rankings suite_rankings(const struct suite *suite)
{
    struct rankings rankings = {{"time", "event", "submit"}};
    const size_t clocks = keyword_count(KEYWORDS(rankings.names));
    for (size_t i = 0; i < keyword_count(KEYWORDS(suite->phases)); i++)
        rankings.names[clocks + i] = suite->phases[i].name;
    return rankings;
}

bool suite_find(const struct suite *const *suites, const char *name, const struct suite **suite,
                struct error *error)
{
    struct nearest nearest = {.typed = name};
    for (; (*suite = *suites); suites++) {
        const char *const names[] = {(*suite)->name, NULL};
        if (keyword_index(KEYWORDS(names), name) == 0)
            return true;
        nearest_offer(&nearest, names[0]);
    }
    nearest_reject(&nearest, "suite", error);
    return false;
}

bool reader_locate(const struct reader *reader, const cJSON *item)
{
    return json_locate(reader->error, reader->root, item);
}

bool reader_reject(const struct reader *reader, const cJSON *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error->text, sizeof reader->error->text, format, arguments);
    va_end(arguments);
    return reader_locate(reader, item);
}

bool reader_members(const struct reader *reader, const cJSON *object, struct keywords keys,
                    const cJSON **members)
{
    if (!cJSON_IsObject(object))
        return reader_reject(reader, object, "expected an object: {...}");
    for (const cJSON *member = object->child; member; member = member->next) {
        size_t index;
        if (!keyword_find(keys, member->string, "key", &index, reader->error))
            return reader_locate(reader, object);
        if (members[index])
            return reader_reject(reader, object, "the key \"%s\" is repeated",
                                 keyword_at(keys, index));
        members[index] = member;
    }
    return true;
}

bool reader_keyword(const struct reader *reader, const cJSON *item, struct keywords keywords,
                    const char *what, size_t *index)
{
    if (!cJSON_IsString(item))
        return reader_reject(reader, item, "expected a word such as \"%s\"",
                             keyword_at(keywords, 0));
    return keyword_find(keywords, item->valuestring, what, index, reader->error) ||
           reader_locate(reader, item);
}

bool reader_value(const struct reader *reader, const cJSON *item, const struct param *param,
                  int64_t *number)
{
    return value_read(param, item, number, reader->error) || reader_locate(reader, item);
}
