#include "plan/traced.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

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
    [TRACED_LANGUAGE] = {"language", PARAM_WORD, NULL, "The language of the call site",
                         .words = languages},
    [TRACED_PATTERN] = {"pattern", PARAM_WORD, NULL, "What the call site does", .words = patterns},
    [TRACED_HOST_ASSUMED] =
        {"host_assumed", PARAM_WORD, NULL,
         "Whether the kind of host memory was assumed, because the trace does not record it",
         .words = answers},
    [TRACED_LENGTH] = FIGURE("length", PARAM_TIME, "The length of the trace"),
    [TRACED_CALLS] =
        FIGURE("calls", PARAM_COUNT, "The number of copies or allocations at the call site"),
    [TRACED_BURSTS] =
        FIGURE("bursts", PARAM_COUNT,
               "The number of bursts: runs of consecutive calls that could be made as one"),
    [TRACED_BYTES] = FIGURE("bytes", PARAM_BYTES, "The total bytes of those calls"),
    [TRACED_EARLIER_BYTES] =
        FIGURE("earlier_bytes", PARAM_BYTES,
               "Memory allocated before the recording began, which a replay leaves out"),
    [TRACED_HOST] =
        FIGURE("host", PARAM_TIME, "Host time in the calls, with their synchronizations and frees"),
    [TRACED_TIME] = FIGURE("time", PARAM_TIME, "How long the copies ran on the GPU"),
    [TRACED_EXPOSED] =
        FIGURE("exposed", PARAM_TIME, "The part of that time that no kernel overlapped"),
    [TRACED_IDLE] = FIGURE("idle", PARAM_TIME, "How long the GPU was idle because of the calls"),
    [TRACED_BACK_CALLS] = FIGURE("back_calls", PARAM_COUNT, "Migrations to the host"),
    [TRACED_BACK_BYTES] = FIGURE("back_bytes", PARAM_BYTES, "The bytes migrated to the host"),
    [TRACED_BACK_TIME] = FIGURE("back_time", PARAM_TIME, "The time of the migrations to the host"),
    [TRACED_STEPS] = FIGURE("steps", PARAM_COUNT, "How many steps the trace marks"),
    [TRACED_STEP_TIME] = FIGURE("step_time", PARAM_TIME, "The copy time in an average step"),
    [TRACED_STEP_EXPOSED] = FIGURE("step_exposed", PARAM_TIME,
                                   "The copy time that no kernel overlapped, in an average step"),
    [TRACED_STEP_IDLE] = FIGURE("step_idle", PARAM_TIME, "The GPU idle time in an average step"),
    [TRACED_PLAIN_LENGTH] =
        FIGURE("plain_length", PARAM_TIME,
               "The length of the trace without profiler overhead and CUDA initialization"),
    [TRACED_OWN] = FIGURE("own", PARAM_TIME,
                          "The time of the calls and their copies, without waiting for other work"),
    [TRACED_GAIN] =
        FIGURE("gain", PARAM_TIME, "The time saved if the calls and their copies took no time"),
    [TRACED_GAIN_AS_ONE] =
        FIGURE("gain_as_one", PARAM_TIME, "The same, if each burst were also made as one call"),
    [TRACED_GAIN_ASYNC] =
        FIGURE("gain_async", PARAM_TIME, "The time saved if the calls did not block the host"),
    [TRACED_GAIN_ASYNC_MOST] =
        FIGURE("gain_async_most", PARAM_TIME, "The same, if the calls also took no time"),
    [TRACED_WITH_OTHERS] =
        {"with_others", PARAM_WORD, NULL,
         "Whether these savings appear only if the other call sites are changed too",
         .words = answers},
    [TRACED_DOUBT] = {"doubt", PARAM_SHARE, NULL,
                      "The uncertainty of the savings, from what the trace does not record", 0,
                      SHARE_WHOLE},
    [TRACED_TOGETHER] =
        {"together", PARAM_SHARE, NULL,
         "The saving from changing all call sites, divided by the sum of their separate savings", 0,
         10 * (int64_t)SHARE_WHOLE},
    [TRACED_FINGERPRINT] = {"fingerprint", PARAM_COUNT, NULL,
                            "A hash of the imported parameters, except the layouts; if they are "
                            "edited, no savings are estimated",
                            1, INT32_MAX},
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

/* Most traces do not show a layout, and the user may know it. A limit asks whether the job would
 * fit a smaller GPU, unless it is the one at which the program ran out of memory. */
bool traced_depends_on(const struct traced *traced, const char *param)
{
    if (text_equal(param, "limit"))
        return traced->figures[TRACED_PATTERN] == PATTERN_OUT_OF_MEMORY;
    return !text_ends_with(param, "_layout");
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = random_at(hash, (unsigned char)*text);
    return hash;
}

/* Stored configs hold fingerprints, so the hash must never change. It is never 0. */
static void add_hash(struct traced *traced, const char *param, uint64_t hash)
{
    int64_t *sum = &traced->figures[TRACED_FINGERPRINT];
    if (traced_depends_on(traced, param))
        *sum = (*sum + (int64_t)(hash_text(hash, param) >> 32)) % INT32_MAX + 1;
}

void traced_add_numbers(struct traced *traced, const char *param, const int64_t *numbers,
                        size_t count)
{
    uint64_t hash = 0;
    FOR_EACH (number, numbers, count)
        hash = random_at(hash, (uint64_t)*number);
    add_hash(traced, param, hash);
}

void traced_add_word(struct traced *traced, const char *param, const char *word)
{
    add_hash(traced, param, hash_text(0, word));
}
