/* A benchmark's "traced": what its copies or allocations cost in the trace that they came from. */
#pragma once

#include "plan/reader.h"

enum {
    TRACED_LENGTH,
    TRACED_BYTES,
    TRACED_TIME,
    TRACED_EXPOSED,
    TRACED_IDLE,
    TRACED_STEPS,
    TRACED_STEP_TIME,
    TRACED_STEP_EXPOSED,
    TRACED_STEP_IDLE,
    TRACED_KEYS,
};
extern const struct param traced_params[TRACED_KEYS + 1];

struct traced {
    bool given;
    int64_t figures[TRACED_KEYS]; /* 0 where it is not known */
};

/* `object` may be null. */
bool traced_read(const struct reader *reader, const cJSON *object, struct traced *traced);
