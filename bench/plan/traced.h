/* A benchmark's "traced": what its calls cost in the trace that they came from, and what the
 * program would gain from changing them. */
#pragma once

#include "plan/reader.h"

/* The language in which a call site's advice is written. */
enum language { LANGUAGE_C, LANGUAGE_PYTHON, LANGUAGE_PYTORCH, LANGUAGES };

/* What a call site does, beyond what the benchmark's parameters say. */
enum pattern {
    PATTERN_COPIES,
    PATTERN_BOXES,     /* 2D or 3D copies, or those of a symbol */
    PATTERN_IMPLICIT,  /* copies that another operator makes by itself */
    PATTERN_SCALARS,   /* the host reads values between kernels */
    PATTERN_DECISIONS, /* a framework does, to learn a size or to branch */
    PATTERN_ALLOCATIONS,
    PATTERN_REALLOCATIONS, /* freed, and made again */
    PATTERN_MIGRATIONS,
    PATTERN_OUT_OF_MEMORY, /* a replay that ends with an allocation that failed */
};

enum {
    TRACED_LANGUAGE,
    TRACED_PATTERN,
    TRACED_HOST_ASSUMED,
    TRACED_LENGTH,
    TRACED_CALLS,
    TRACED_BURSTS,
    TRACED_BYTES,
    TRACED_EARLIER_BYTES,
    TRACED_HOST,
    TRACED_TIME,
    TRACED_EXPOSED,
    TRACED_IDLE,
    TRACED_BACK_CALLS,
    TRACED_BACK_BYTES,
    TRACED_BACK_TIME,
    TRACED_STEPS,
    TRACED_STEP_TIME,
    TRACED_STEP_EXPOSED,
    TRACED_STEP_IDLE,
    TRACED_PLAIN_LENGTH,
    TRACED_OWN,
    TRACED_GAIN,
    TRACED_GAIN_AS_ONE,
    TRACED_GAIN_ASYNC,
    TRACED_GAIN_ASYNC_MOST,
    TRACED_WITH_OTHERS,
    TRACED_DOUBT,
    TRACED_TOGETHER,
    TRACED_FINGERPRINT,
    TRACED_KEYS,
};
extern const struct param traced_params[TRACED_KEYS + 1];

struct traced {
    bool given;
    int64_t figures[TRACED_KEYS]; /* 0 where it is not known */
};

/* `object` may be null. */
bool traced_read(const struct reader *reader, const cJSON *object, struct traced *traced);

/* Whether a change to the parameter makes the benchmark another job than the traced one. */
bool traced_depends_on(const struct traced *traced, const char *param);

/* Adds a parameter to the fingerprint, in any order: its numbers, or one of its words. */
void traced_add_numbers(struct traced *traced, const char *param, const int64_t *numbers,
                        size_t count);
void traced_add_word(struct traced *traced, const char *param, const char *word);

static inline double traced_us(const struct traced *traced, size_t key)
{
    return (double)traced->figures[key] / 1e3;
}
