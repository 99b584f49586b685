#include "plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANY_SIZE ((size_t)1 << 48)
#define ANY_COUNT ((size_t)1 << 32)

static const struct setting {
    const char *name;
    size_t offset, initial, most;
} settings[] = {
#define CONSTANT(name, initial, most) {#name, offsetof(struct tuning, name), initial, most},
#include "constants.h"
#undef CONSTANT
};

enum { SETTINGS = sizeof settings / sizeof *settings, MOST_OPTIONS_BYTES = 4096 };

static size_t *value_of(struct tuning *tuning, size_t i)
{
    return (size_t *)((char *)tuning + settings[i].offset);
}

/* Reads one NAME=NUMBER, which may end in KiB or MiB, and returns where it ends, or null. */
static const char *read_setting(const char *text, struct tuning *tuning)
{
    char name[32], digits[24], prefix[2] = "";
    int end = 0, unit_end = 0;
    if (sscanf(text, "%31[a-z_] = %23[0-9]%n", name, digits, &end) != 2)
        return NULL;
    sscanf(text + end, " %1[KM]iB%n", prefix, &unit_end);
    const size_t unit = !unit_end ? 1 : *prefix == 'K' ? KIB : MIB;
    const size_t number = size_multiply_add(strtoull(digits, NULL, 10), unit, 0);
    for (size_t i = 0; i < SETTINGS; i++)
        if (strcmp(name, settings[i].name) == 0) {
            *value_of(tuning, i) = size_or(number, *value_of(tuning, i));
            return text + end + unit_end;
        }
    return NULL;
}

static bool read_tuning(const char *text, struct tuning *tuning)
{
    static const char separators[] = " \t\r\n,";
    while (text && *(text += strspn(text, separators))) {
        text = read_setting(text, tuning);
        if (!text || !strchr(separators, *text))
            return false;
    }
    return true;
}

/* A newer caller's extra members are fine as long as it leaves them at their defaults. */
static bool take_given(struct gpucopy_options *options, const struct gpucopy_options *given)
{
    if (given->size < sizeof given->size || given->size > MOST_OPTIONS_BYTES)
        return false;
    for (size_t at = sizeof *options; at < given->size; at++)
        if (((const char *)given)[at])
            return false;
    memcpy(options, given, size_min(given->size, sizeof *options));
    return true;
}

cudaError_t gcp_options_resolve(struct gpucopy_options *options, struct tuning *tuning,
                                const struct gpucopy_options *given)
{
    *options = (struct gpucopy_options){0};
    for (size_t i = 0; i < SETTINGS; i++)
        *value_of(tuning, i) = settings[i].initial;
    if ((given && !take_given(options, given)) || !read_tuning(getenv("GPUCOPY_TUNING"), tuning) ||
        !read_tuning(options->tuning, tuning))
        return cudaErrorInvalidValue;
    options->tuning = NULL;
    options->table_bytes = size_or(options->table_bytes, 16 * MIB);
    options->staging_bytes = size_or(options->staging_bytes, 32 * MIB);
    tuning->engine_bytes = size_or(options->engine_bytes, tuning->engine_bytes);
    tuning->staged_bytes = size_or(options->staged_bytes, tuning->staged_bytes);
    tuning->gentle_blocks = size_or(options->gentle_blocks, tuning->gentle_blocks);
    tuning->device_bytes = size_or(options->device_bytes, tuning->device_bytes);
    tuning->threads = size_or((size_t)options->threads, tuning->threads);
    tuning->no_managed |= options->no_managed != 0;

    bool valid = (unsigned)options->aim <= GPUCOPY_GENTLE &&
                 (unsigned)options->method <= GPUCOPY_STAGED && options->table_bytes >= 64 * KIB &&
                 options->staging_bytes >= 256 * KIB &&
                 size_max(options->table_bytes, options->staging_bytes) <= ANY_SIZE;
    for (size_t i = 0; i < SETTINGS; i++)
        valid &= *value_of(tuning, i) <= settings[i].most;
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}
