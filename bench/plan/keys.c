#include "plan/keys.h"

#include "base/text.h"
#include "plan/keyword.h"
#include "result/result.h"

const struct key top_keys[] = {
    [TOP_SCHEMA] = {"$schema", "Where an editor finds the schema"},
    [TOP_TITLE] = {"title", "The heading of tables and reports"},
    [TOP_DESCRIPTION] = {"description", "Free text: what this config is for"},
    [TOP_MEASURE] = {"measure", "When the rounds of a case end"},
    [TOP_BENCHMARKS] = {"benchmarks", "What to measure"},
};

const struct key benchmark_keys[] = {
    [BENCHMARK_NAME] = {"name", "The start of every id; the suite's name by default"},
    [BENCHMARK_TITLE] = {"title", "The heading of its tables and figures; its name by default"},
    [BENCHMARK_DESCRIPTION] = {"description", "Free text: what this benchmark is for"},
    [BENCHMARK_SUITE] = {"suite", "The job to be done"},
    [BENCHMARK_STRATEGIES] = {"strategies",
                              "The ways to do it; by default all that are not opt-in"},
    [BENCHMARK_BASELINE] = {"baseline", "What speed-ups are over; by default the first that ran"},
    [BENCHMARK_RANK_BY] = {"rank_by",
                           "The time that is ranked, plotted and gated on, or reserved_bytes"},
    [BENCHMARK_MEASURE] = {"measure", "Overrides the config's own for this benchmark"},
    [BENCHMARK_PARAMS] = {"params", "The values to sweep, or a list of such sweeps"},
    [BENCHMARK_SITE] = {"site", "Where in a traced program the job comes from"},
    [BENCHMARK_TRACED] = {"traced", "What the job cost in a trace; a run then ends with advice"},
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
    size_t count = keyword_count(KEYWORDS(rankings.names));
    for (size_t i = 0; i < keyword_count(KEYWORDS(suite->phases)); i++)
        rankings.names[count++] = suite->phases[i].name;
    for (size_t i = 0; i < keyword_count(KEYWORDS(suite->series)); i++)
        rankings.names[count++] = suite->series[i].name;
    if (keyword_at(KEYWORDS(suite->counters),
                   keyword_index(KEYWORDS(suite->counters), COUNTER_RESERVED)))
        rankings.names[count++] = COUNTER_RESERVED;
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
