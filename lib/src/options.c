#include "options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS_BYTES = 4096 };

#define ANY_SIZE ((size_t)1 << 48)
#define ANY_COUNT ((size_t)1 << 32)

/* What tuning text can set: the constants, and three options. */
struct settings {
    struct tuning tuning;
    size_t threads, device_bytes, no_managed;
};

static const struct setting {
    const char *name;
    size_t offset, initial, most;
} all_settings[] = {
#define CONSTANT(name, initial, most)                                                              \
    {#name, offsetof(struct settings, tuning.name), initial, most},
#include "constants.h"
#undef CONSTANT
    {"threads", offsetof(struct settings, threads), 0, 1024},
    {"device_bytes", offsetof(struct settings, device_bytes), 64 * MIB, ANY_SIZE},
    {"no_managed", offsetof(struct settings, no_managed), 0, SIZE_MAX},
};

enum { SETTINGS = sizeof all_settings / sizeof *all_settings };

static size_t *value_of(struct settings *settings, size_t i)
{
    return (size_t *)((char *)settings + all_settings[i].offset);
}

/* Zero leaves it as it is. */
static void override(size_t *value, size_t given)
{
    *value = given ? given : *value;
}

/* Moves past the word and the blanks before it, if it is there. */
static bool take_word(const char **text, const char *word)
{
    const char *start = *text + strspn(*text, " \t");
    if (strncmp(start, word, strlen(word)) != 0)
        return false;
    *text = start + strlen(word);
    return true;
}

/* Reads one NAME=NUMBER, which may end in KiB or MiB, and returns where it ends, or null. */
static const char *read_setting(const char *text, struct settings *settings)
{
    const size_t length = strcspn(text, " \t=");
    size_t i = 0;
    while (i < SETTINGS &&
           (strlen(all_settings[i].name) != length || !take_word(&text, all_settings[i].name)))
        i++;
    if (i == SETTINGS || !take_word(&text, "=") || !take_word(&text, "") ||
        !isdigit((unsigned char)*text))
        return NULL;
    char *end;
    size_t number = strtoull(text, &end, 10);
    text = end;
    const size_t unit = take_word(&text, "KiB") ? KIB : take_word(&text, "MiB") ? MIB : 1;
    if (__builtin_mul_overflow(number, unit, &number))
        return NULL;
    override(value_of(settings, i), number);
    return text;
}

static bool read_tuning(const char *text, struct settings *settings)
{
    static const char separators[] = " \t\r\n,";
    while (text && *(text += strspn(text, separators))) {
        text = read_setting(text, settings);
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

static bool resolve_size(size_t *bytes, size_t otherwise, size_t least)
{
    *bytes = *bytes ? *bytes : otherwise;
    return *bytes >= least && *bytes <= ANY_SIZE;
}

cudaError_t gcp_options_resolve(struct gpucopy_options *options, struct tuning *tuning,
                                const struct gpucopy_options *given)
{
    *options = (struct gpucopy_options){0};
    struct settings settings;
    for (size_t i = 0; i < SETTINGS; i++)
        *value_of(&settings, i) = all_settings[i].initial;
    if ((given && !take_given(options, given)) ||
        !read_tuning(getenv("GPUCOPY_TUNING"), &settings) ||
        !read_tuning(options->tuning, &settings))
        return cudaErrorInvalidValue;
    override(&settings.tuning.engine_bytes, options->engine_bytes);
    override(&settings.tuning.staged_bytes, options->staged_bytes);
    override(&settings.tuning.gentle_blocks, options->gentle_blocks);
    override(&settings.device_bytes, options->device_bytes);
    override(&settings.threads, (size_t)options->threads);

    bool valid = (unsigned)options->aim <= GPUCOPY_GENTLE &&
                 (unsigned)options->method <= GPUCOPY_STAGED &&
                 resolve_size(&options->table_bytes, 16 * MIB, 64 * KIB) &&
                 resolve_size(&options->staging_bytes, 32 * MIB, 256 * KIB);
    for (size_t i = 0; i < SETTINGS; i++)
        valid &= *value_of(&settings, i) <= all_settings[i].most;
    *tuning = settings.tuning;
    options->tuning = NULL;
    options->threads = (int)settings.threads;
    options->device_bytes = settings.device_bytes;
    options->no_managed |= settings.no_managed > 0;
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}
