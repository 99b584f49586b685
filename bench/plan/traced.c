#include "plan/traced.h"

static const char *const languages[] = {
    [LANGUAGE_C] = "c", [LANGUAGE_PYTHON] = "python", [LANGUAGE_PYTORCH] = "pytorch", NULL};
static const char *const patterns[] = {[PATTERN_COPIES] = "copies",
                                       [PATTERN_BOXES] = "boxes",
                                       [PATTERN_IMPLICIT] = "implicit",
                                       [PATTERN_SCALARS] = "scalars",
                                       [PATTERN_DECISIONS] = "decisions",
                                       [PATTERN_ALLOCATIONS] = "allocations",
                                       [PATTERN_REALLOCATIONS] = "reallocations",
                                       [PATTERN_MIGRATIONS] = "migrations",
                                       [PATTERN_OUT_OF_MEMORY] = "out-of-memory",
                                       NULL};
static const char *const answers[] = {"no", "yes", NULL};

#define FIGURE(name, kind, help)                                                                   \
    {                                                                                              \
        name, kind, NULL, help, 0, INT64_MAX                                                       \
    }

const struct param traced_params[] = {
    [TRACED_LANGUAGE] = {"language", PARAM_WORD, NULL, "What the site is written in",
                         .words = languages},
    [TRACED_PATTERN] = {"pattern", PARAM_WORD, NULL, "What the site does", .words = patterns},
    [TRACED_HOST_ASSUMED] = {"host_assumed", PARAM_WORD, NULL,
                             "Whether the trace leaves open if the host's memory is pinned",
                             .words = answers},
    [TRACED_LENGTH] = FIGURE("length", PARAM_TIME, "The length of the trace"),
    [TRACED_CALLS] = FIGURE("calls", PARAM_COUNT, "The site's copies or allocations"),
    [TRACED_BURSTS] = FIGURE("bursts", PARAM_COUNT, "The bursts that they form"),
    [TRACED_BYTES] = FIGURE("bytes", PARAM_BYTES, "Their bytes, in all the bursts"),
    [TRACED_EARLIER_BYTES] =
        FIGURE("earlier_bytes", PARAM_BYTES,
               "What was allocated before the recording, and is not in a replay"),
    [TRACED_HOST] =
        FIGURE("host", PARAM_TIME, "The time in the calls, and in their waits and frees"),
    [TRACED_TIME] = FIGURE("time", PARAM_TIME, "How long the copies ran on the GPU"),
    [TRACED_EXPOSED] = FIGURE("exposed", PARAM_TIME, "The part of that time that no kernel hid"),
    [TRACED_IDLE] = FIGURE("idle", PARAM_TIME, "How long the GPU had no work because of the calls"),
    [TRACED_BACK_CALLS] = FIGURE("back_calls", PARAM_COUNT, "Migrations to the host"),
    [TRACED_BACK_BYTES] = FIGURE("back_bytes", PARAM_BYTES, "Their bytes"),
    [TRACED_BACK_TIME] = FIGURE("back_time", PARAM_TIME, "Their time"),
    [TRACED_STEPS] = FIGURE("steps", PARAM_COUNT, "How many steps the trace marks"),
    [TRACED_STEP_TIME] = FIGURE("step_time", PARAM_TIME, "The time in the mean step"),
    [TRACED_STEP_EXPOSED] = FIGURE("step_exposed", PARAM_TIME, "The exposed time in the mean step"),
    [TRACED_STEP_IDLE] = FIGURE("step_idle", PARAM_TIME, "The idle time in the mean step"),
    [TRACED_PLAIN_LENGTH] =
        FIGURE("plain_length", PARAM_TIME, "The length without the profiler or the start of CUDA"),
    [TRACED_OWN] = FIGURE("own", PARAM_TIME,
                          "What the calls and their copies take, but for waiting on other work"),
    [TRACED_GAIN] = FIGURE("gain", PARAM_TIME, "What the program gains if that took no time"),
    [TRACED_GAIN_AS_ONE] =
        FIGURE("gain_as_one", PARAM_TIME, "The same, with one call for each burst"),
    [TRACED_GAIN_ASYNC] =
        FIGURE("gain_async", PARAM_TIME, "What it gains if the host did not wait in the calls"),
    [TRACED_GAIN_ASYNC_MOST] =
        FIGURE("gain_async_most", PARAM_TIME, "The same, if they took no time either"),
    [TRACED_WITH_OTHERS] = {"with_others", PARAM_WORD, NULL,
                            "Whether these gains need the other sites changed too",
                            .words = answers},
    [TRACED_DOUBT] = {"doubt", PARAM_SHARE, NULL,
                      "How far the gains depend on what the trace does not say", 0, SHARE_WHOLE},
    [TRACED_TOGETHER] = {"together", PARAM_SHARE, NULL,
                         "The gain from changing all the sites, over the sum of their gains", 0,
                         10 * (int64_t)SHARE_WHOLE},
};

bool traced_read(const struct reader *reader, const cJSON *object, struct traced *traced)
{
    *traced = (struct traced){.given = object != NULL};
    const cJSON *members[TRACED_KEYS] = {0};
    if (object && !reader_members(reader, object, KEYWORDS(traced_params), members))
        return false;
    for (size_t i = 0; i < TRACED_KEYS; i++)
        if (members[i] && !reader_value(reader, members[i], &traced_params[i], &traced->figures[i]))
            return false;
    return true;
}
