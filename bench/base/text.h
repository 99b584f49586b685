/* Strings. Those returned as `char *` are the caller's to free. */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* What follows `start` in the text, or null if the text starts otherwise. */
static inline const char *text_after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static inline bool text_ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && text_equal(text + strlen(text) - strlen(end), end);
}

char *text_copy(const char *text);
PRINTF_LIKE(1) char *text_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *text_format_list(const char *format, va_list arguments);

/* Adds to the end of `*text`, which may be null at first. */
PRINTF_LIKE(2) void text_append(char **text, const char *format, ...);

/* Sorts the texts, and returns one that is there twice, or null. */
const char *text_repeated(const char **texts, size_t count);

/* Writes a user's text for a terminal: control characters become spaces. */
void text_print(FILE *stream, const char *text);

/* Finds the valid word nearest to a mistyped one. Offer every candidate, then read `word`, which is
 * null unless one is near enough to have been meant. */
struct nearest {
    const char *typed;
    const char *word;
    size_t distance;
    char choices[400]; /* those offered, as far as they fit */
};
void nearest_offer(struct nearest *nearest, const char *candidate);

/* Sets the error to: unknown WHAT "typed"; did you mean "word"? Without a word, it lists the
 * choices. */
bool nearest_reject(const struct nearest *nearest, const char *what, struct error *error);
