#include "plan/keys.h"

#include "base/text.h"
#include "plan/keyword.h"
#include "result/result.h"

const struct key top_keys[] = {
    [TOP_SCHEMA] = {"$schema", "The path or URL of this schema, for editors"},
    [TOP_TITLE] = {"title", "The heading of tables and reports"},
    [TOP_DESCRIPTION] = {"description", "Free text: what this config is for"},
    [TOP_MEASURE] = {"measure", "How long each case is measured"},
    [TOP_BENCHMARKS] = {"benchmarks", "The benchmarks to run"},
};

const struct key benchmark_keys[] = {
    [BENCHMARK_NAME] = {"name", "The first part of its row ids; the suite's name by default"},
    [BENCHMARK_TITLE] = {"title", "The heading of its tables and figures; its name by default"},
    [BENCHMARK_DESCRIPTION] = {"description", "Free text: what this benchmark is for"},
    [BENCHMARK_SUITE] = {"suite",
                         "The suite, which decides the job, its parameters and its strategies"},
    [BENCHMARK_STRATEGIES] = {"strategies",
                              "The strategies to compare; by default all that are not opt-in"},
    [BENCHMARK_BASELINE] =
        {"baseline", "The strategy that speed-ups are relative to; by default the first that ran"},
    [BENCHMARK_RANK_BY] =
        {"rank_by",
         "The metric or phase that is ranked, plotted and compared in CI, or reserved_bytes"},
    [BENCHMARK_MEASURE] = {"measure", "Overrides the top-level measure for this benchmark"},
    [BENCHMARK_PARAMS] =
        {"params",
         "Parameter values; a list or a range is swept. Or a list of several such objects"},
    [BENCHMARK_SITE] = {"site", "The call site that this benchmark was imported from"},
    [BENCHMARK_TRACED] =
        {"traced",
         "What the call site cost in the trace, as written by import; used to estimate savings"},
};

const struct key range_keys[] = {
    [RANGE_FROM] = {"from", "The first value"},
    [RANGE_TO] = {"to", "The upper limit, inclusive"},
    [RANGE_TIMES] = {"times", "The factor from one value to the next"},
    [RANGE_STEP] = {"step", "The increment from one value to the next"},
};

const struct param measure_params[] = {
    [MEASURE_PRECISION] =
        {"precision", PARAM_SHARE, "2%",
         "Stop when the 95% confidence interval is within this percentage of the median", 0,
         SHARE_WHOLE},
    [MEASURE_MAX_TIME] = {"max_time", PARAM_TIME, "2s",
                          "Stop when a case has been measured for this long", 0, 86400000000000},
    [MEASURE_ROUNDS] = {"rounds", PARAM_COUNT, NULL,
                        "Run exactly this many rounds instead; a round measures each strategy once",
                        1, 100000},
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
