#include "plan/traced.h"

const struct param traced_params[] = {
    [TRACED_LENGTH] = {"length", PARAM_TIME, NULL, "The length of the trace", 0, INT64_MAX},
    [TRACED_BYTES] = {"bytes", PARAM_BYTES, NULL,
                      "What the copies moved, with those beyond the benchmark's budget", 0,
                      INT64_MAX},
    [TRACED_TIME] = {"time", PARAM_TIME, NULL, "How long they ran on the GPU", 0, INT64_MAX},
    [TRACED_EXPOSED] = {"exposed", PARAM_TIME, NULL, "The part of that time that no kernel hid", 0,
                        INT64_MAX},
    [TRACED_IDLE] = {"idle", PARAM_TIME, NULL,
                     "How long the GPU did nothing while the host issued them", 0, INT64_MAX},
    [TRACED_STEPS] = {"steps", PARAM_COUNT, NULL, "How many steps the trace marks", 0, INT64_MAX},
    [TRACED_STEP_TIME] = {"step_time", PARAM_TIME, NULL, "The time in the mean step", 0, INT64_MAX},
    [TRACED_STEP_EXPOSED] = {"step_exposed", PARAM_TIME, NULL, "The exposed time in the mean step",
                             0, INT64_MAX},
    [TRACED_STEP_IDLE] = {"step_idle", PARAM_TIME, NULL, "The idle time in the mean step", 0,
                          INT64_MAX},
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
