#include "options.h"

#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_THREADS = 16, MOST_THREADS = 1024, MOST_OPTIONS_BYTES = 4096 };

static const size_t largest_size = (size_t)1 << 48;

static const struct threshold {
    const char *name;
    size_t offset, otherwise, most;
} thresholds[] = {
#define THRESHOLD(member) #member, offsetof(struct gpucopy_options, member)
    {THRESHOLD(engine_bytes), 256 * KIB, (size_t)1 << 48},
    {THRESHOLD(staged_bytes), 16 * KIB, (size_t)1 << 48},
    {THRESHOLD(gentle_blocks), 2, 1024},
#undef THRESHOLD
};

enum { THRESHOLDS = sizeof thresholds / sizeof *thresholds };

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
static const char *read_setting(const char *text, size_t values[THRESHOLDS])
{
    size_t i = 0;
    while (i < THRESHOLDS && !take_word(&text, thresholds[i].name))
        i++;
    if (i == THRESHOLDS || !take_word(&text, "=") || !take_word(&text, "") ||
        !isdigit((unsigned char)*text))
        return NULL;
    char *end;
    const size_t number = strtoull(text, &end, 10);
    text = end;
    const size_t unit = take_word(&text, "KiB") ? KIB : take_word(&text, "MiB") ? MIB : 1;
    return __builtin_mul_overflow(number, unit, &values[i]) ? NULL : text;
}

static bool read_tuning(const char *text, size_t values[THRESHOLDS])
{
    static const char separators[] = " \t\r\n,";
    while (text && *(text += strspn(text, separators))) {
        text = read_setting(text, values);
        if (!text || !strchr(separators, *text))
            return false;
    }
    return true;
}

static bool resolve_thresholds(struct gpucopy_options *options)
{
    size_t given[THRESHOLDS] = {0}, inherited[THRESHOLDS] = {0};
    if (!read_tuning(options->tuning, given) || !read_tuning(getenv("GPUCOPY_TUNING"), inherited))
        return false;
    options->tuning = NULL;

    for (size_t i = 0; i < THRESHOLDS; i++) {
        size_t *value = (size_t *)((char *)options + thresholds[i].offset);
        if (!*value)
            *value = given[i] ? given[i] : inherited[i] ? inherited[i] : thresholds[i].otherwise;
        if (*value > thresholds[i].most)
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

static int default_threads(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) > DEFAULT_THREADS)
        return DEFAULT_THREADS;
    return CPU_COUNT(&allowed);
}

static bool resolve_size(size_t *size, size_t otherwise, size_t least)
{
    if (!*size)
        *size = otherwise;
    return *size >= least && *size <= largest_size;
}

cudaError_t gcp_options_resolve(struct gpucopy_options *options,
                                const struct gpucopy_options *given)
{
    *options = (struct gpucopy_options){0};
    if (given && !take_given(options, given))
        return cudaErrorInvalidValue;
    if (!options->threads)
        options->threads = default_threads();

    const bool valid =
        (unsigned)options->aim <= GPUCOPY_GENTLE && (unsigned)options->method <= GPUCOPY_STAGED &&
        (unsigned)options->threads <= MOST_THREADS &&
        resolve_size(&options->table_bytes, 16 * MIB, 64 * KIB) &&
        resolve_size(&options->staging_bytes, 32 * MIB, 256 * KIB) && resolve_thresholds(options);
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}
