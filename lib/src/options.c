#include "options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024, MOST_BLOCKS = 1024, MOST_OPTIONS_BYTES = 4096 };

static const size_t largest_size = (size_t)1 << 48;

/* The options that tuning text can set. */
enum setting { ENGINE_BYTES, STAGED_BYTES, GENTLE_BLOCKS, THREADS, NO_MANAGED, SETTINGS };

static const char *const setting_names[SETTINGS] = {"engine_bytes", "staged_bytes", "gentle_blocks",
                                                    "threads", "no_managed"};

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
static const char *read_setting(const char *text, size_t values[SETTINGS])
{
    size_t i = 0;
    while (i < SETTINGS && !take_word(&text, setting_names[i]))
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
    values[i] = number ? number : values[i];
    return text;
}

static bool read_tuning(const char *text, size_t values[SETTINGS])
{
    static const char separators[] = " \t\r\n,";
    while (text && *(text += strspn(text, separators))) {
        text = read_setting(text, values);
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

static bool resolve(size_t *value, size_t otherwise, size_t least, size_t most)
{
    if (!*value)
        *value = otherwise;
    return *value >= least && *value <= most;
}

cudaError_t gcp_options_resolve(struct gpucopy_options *options,
                                const struct gpucopy_options *given)
{
    *options = (struct gpucopy_options){0};
    size_t tuned[SETTINGS] = {256 * KIB, 16 * KIB, 2};
    if ((given && !take_given(options, given)) || !read_tuning(getenv("GPUCOPY_TUNING"), tuned) ||
        !read_tuning(options->tuning, tuned))
        return cudaErrorInvalidValue;
    options->tuning = NULL;

    size_t threads = (size_t)options->threads;
    const bool valid = (unsigned)options->aim <= GPUCOPY_GENTLE &&
                       (unsigned)options->method <= GPUCOPY_STAGED &&
                       resolve(&threads, tuned[THREADS], 0, MOST_THREADS) &&
                       resolve(&options->table_bytes, 16 * MIB, 64 * KIB, largest_size) &&
                       resolve(&options->staging_bytes, 32 * MIB, 256 * KIB, largest_size) &&
                       resolve(&options->engine_bytes, tuned[ENGINE_BYTES], 1, largest_size) &&
                       resolve(&options->staged_bytes, tuned[STAGED_BYTES], 1, largest_size) &&
                       resolve(&options->gentle_blocks, tuned[GENTLE_BLOCKS], 1, MOST_BLOCKS);
    options->threads = (int)threads;
    options->no_managed |= tuned[NO_MANAGED] > 0;
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}
