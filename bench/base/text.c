#include "base/text.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

char *text_copy(const char *text)
{
    return memory_require(strdup(text));
}

char *text_format_list(const char *format, va_list arguments)
{
    char *text;
    return memory_require(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = text_format_list(format, arguments);
    va_end(arguments);

    char *whole = text_format("%s%s", *text ? *text : "", tail);
    free(tail);
    free(*text);
    *text = whole;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *text_repeated(const char **texts, size_t count)
{
    qsort(texts, count, sizeof *texts, compare_texts);
    for (size_t i = 1; i < count; i++)
        if (text_equal(texts[i - 1], texts[i]))
            return texts[i];
    return NULL;
}

void text_print(FILE *stream, const char *text)
{
    for (struct character next; *text; text += next.length) {
        next = utf8_at(text);
        if (next.code >= 0 && utf8proc_category(next.code) == UTF8PROC_CATEGORY_CC)
            fputc(' ', stream);
        else
            fwrite(text, 1, next.length, stream);
    }
}

enum { COMPARED_LETTERS = 40 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, COMPARED_LETTERS), columns = strnlen(b, COMPARED_LETTERS);
    size_t cost[COMPARED_LETTERS + 1][COMPARED_LETTERS + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = size_min(size_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = size_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

/* A slip of one letter in three, or a word with something added or left off. */
static bool could_mean(const char *typed, const char *candidate, size_t distance)
{
    const size_t shorter = size_min(strlen(typed), strlen(candidate));
    return (distance <= size_max(shorter / 3, 1) && distance < shorter) ||
           (shorter >= 3 && strcasestr(candidate, typed)) ||
           (shorter >= 4 && strcasestr(typed, candidate));
}

static void list_choice(struct nearest *nearest, const char *candidate)
{
    static const char more[] = ", ...";
    char *choices = nearest->choices;
    const size_t used = strlen(choices), length = strlen(candidate);
    for (const char *at = choices; length && (at = strstr(at, candidate)); at++)
        if ((at == choices || at[-1] == ' ') && (at[length] == ',' || !at[length]))
            return;
    if (strstr(choices, more))
        return;
    if (used + length + 2 + sizeof more <= sizeof nearest->choices)
        snprintf(choices + used, length + 3, "%s%s", used ? ", " : "", candidate);
    else if (used)
        memcpy(choices + used, more, sizeof more);
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    const size_t distance = edit_distance(nearest->typed, candidate);
    list_choice(nearest, candidate);
    if (could_mean(nearest->typed, candidate, distance) &&
        (!nearest->word || distance < nearest->distance)) {
        nearest->word = candidate;
        nearest->distance = distance;
    }
}

bool nearest_reject(const struct nearest *nearest, const char *what, struct error *error)
{
    if (nearest->word)
        return error_set(error, "unknown %s \"%.200s\"; did you mean \"%s\"?", what, nearest->typed,
                         nearest->word);
    return error_set(error, "unknown %s \"%.200s\"%s%s", what, nearest->typed,
                     *nearest->choices ? "; expected one of: " : "", nearest->choices);
}
