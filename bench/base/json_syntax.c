#include "base/json_syntax.h"

#include "base/units.h"
#include "base/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 63 }; /* what cJSON has room for */

struct scanner {
    char *start, *at, *end;
    char closers[JSON_MAX_DEPTH]; /* the bracket that each open list or object waits for */
    size_t depth;
    struct json_budget budget;
    bool erases, found_extras;
    struct error *error;
};

static bool reject(const struct scanner *s, const char *cause)
{
    size_t line = 1, column = 1;
    for (const char *at = s->start; at < s->at; at += utf8_at(at).length) {
        const bool line_ends = *at == '\n' || (*at == '\r' && at[1] != '\n');
        line += line_ends;
        column = line_ends ? 1 : column + 1;
    }
    if (!*s->at)
        cause = s->at < s->end ? "a NUL byte" : "the text ends too early";
    return error_set(s->error, "line %zu, column %zu: %s", line, column, cause);
}

static void erase(struct scanner *s, char *from, const char *to)
{
    s->found_extras = true;
    if (s->erases)
        memset(from, ' ', (size_t)(to - from));
}

static bool skip_space(struct scanner *s)
{
    for (;;) {
        while (*s->at == ' ' || *s->at == '\n' || *s->at == '\t' || *s->at == '\r')
            s->at++;
        char *comment = s->at;
        if (comment[0] != '/')
            return true;
        if (comment[1] == '/') {
            s->at += strcspn(comment, "\r\n");
        } else if (comment[1] == '*') {
            char *close = strstr(comment + 2, "*/");
            if (!close)
                return reject(s, "this comment is not closed");
            s->at = close + 2;
        } else {
            return true;
        }
        erase(s, comment, s->at);
    }
}

/* The number in a \uXXXX, or 0. */
static long escaped_code(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    char digits[5] = {0};
    for (size_t i = 0; i < 4; i++) {
        digits[i] = at[2 + i];
        if (!isxdigit((unsigned char)digits[i]))
            return 0;
    }
    return strtol(digits, NULL, 16);
}

enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATES_OF_A_KIND = 0x400 };

static bool is_surrogate(long code, long first)
{
    return code >= first && code < first + SURROGATES_OF_A_KIND;
}

/* 0 if the escape is not valid, stands for NUL, or is half a surrogate pair. */
static size_t escape_length(const char *at)
{
    if (at[1] && strchr("\"\\/bfnrt", at[1]))
        return 2;
    const long code = escaped_code(at);
    if (is_surrogate(code, HIGH_SURROGATES))
        return is_surrogate(escaped_code(at + 6), LOW_SURROGATES) ? 12 : 0;
    return code == 0 || is_surrogate(code, LOW_SURROGATES) ? 0 : 6;
}

static bool scan_string(struct scanner *s)
{
    for (s->at++; *s->at != '"';) {
        const unsigned char byte = (unsigned char)*s->at;
        if (byte == '\n' || byte == '\r')
            return reject(s, "the line ends inside quotes");
        if (byte < ' ')
            return reject(s, "a control character inside quotes");
        const struct character next = utf8_at(s->at);
        if (next.code < 0)
            return reject(s, "not valid UTF-8");
        const size_t length = byte == '\\' ? escape_length(s->at) : next.length;
        if (length == 0)
            return reject(s, strncmp(s->at, "\\u0000", 6) == 0
                                 ? "an escaped NUL"
                                 : "not a valid escape; a backslash is written \\\\");
        s->at += length;
    }
    s->at++;
    return true;
}

static bool skip_digits(char **at)
{
    const char *first = *at;
    while (**at >= '0' && **at <= '9')
        ++*at;
    return *at > first;
}

static bool scan_number(struct scanner *s)
{
    char *end = s->at + (*s->at == '-');
    if (end[0] == '0' && isdigit((unsigned char)end[1]))
        return reject(s, "a number starts with a zero; use no thousands separator");
    bool valid = skip_digits(&end);
    if (valid && *end == '.') {
        end++;
        valid = skip_digits(&end);
    }
    if (valid && (*end == 'e' || *end == 'E') && !isalpha((unsigned char)end[1])) {
        end += end[1] == '+' || end[1] == '-' ? 2 : 1;
        valid = skip_digits(&end);
        errno = 0;
        const double number = strtod(s->at, NULL);
        if (errno && (isinf(number) || number == 0))
            return reject(s, "this number is out of range");
    }
    if (!valid || *end == '.')
        return reject(s, "not a valid number");
    if (isalpha((unsigned char)*end) || *end == '%')
        return reject(s, "a number with a unit goes in double quotes");
    if (end - s->at > LONGEST_NUMBER)
        return reject(s, "this number has too many digits");
    s->at = end;
    return true;
}

static bool scan_scalar(struct scanner *s)
{
    if (*s->at == '"')
        return scan_string(s);
    if (*s->at == '-' || isdigit((unsigned char)*s->at))
        return scan_number(s);
    const char *word = *s->at == 't' ? "true" : *s->at == 'f' ? "false" : "null";
    if (strncmp(s->at, word, strlen(word)) != 0)
        return reject(s, "expected a value; text goes in double quotes");
    s->at += strlen(word);
    return true;
}

static bool scan_key(struct scanner *s)
{
    if (*s->at != '"')
        return reject(s, "expected a key in double quotes");
    s->budget.used++;
    if (!scan_string(s) || !skip_space(s))
        return false;
    if (*s->at != ':')
        return reject(s, "expected \":\" after the key");
    s->at++;
    return skip_space(s);
}

/* Moves from the end of a value to the start of the next, past any closing brackets. */
static bool scan_separator(struct scanner *s)
{
    while (skip_space(s)) {
        if (s->depth == 0)
            return true;
        const char closer = s->closers[s->depth - 1];
        char *comma = *s->at == ',' ? s->at++ : NULL;
        if (comma && !skip_space(s))
            return false;
        if (*s->at != closer)
            return comma ||
                   reject(s, closer == '}' ? "expected \",\" or \"}\"" : "expected \",\" or \"]\"");
        if (comma)
            erase(s, comma, comma + 1);
        s->at++;
        s->depth--;
    }
    return false;
}

static bool reject_limit(const struct scanner *s, size_t limit, const char *what)
{
    struct error cause;
    error_set(&cause, "more than the limit of %s %s", units_count((double)limit).text, what);
    return reject(s, cause.text);
}

/* Takes a scalar, or only the opening of a list or object. */
static bool scan_item(struct scanner *s)
{
    if (s->depth > 0 && s->closers[s->depth - 1] == '}' && !scan_key(s))
        return false;
    if (++s->budget.used > s->budget.limit)
        return reject_limit(s, s->budget.limit, "keys and values");
    if (*s->at != '[' && *s->at != '{')
        return scan_scalar(s) && scan_separator(s);
    if (s->depth == JSON_MAX_DEPTH)
        return reject_limit(s, JSON_MAX_DEPTH, "levels of nesting");
    const char closer = *s->at++ == '[' ? ']' : '}';
    s->closers[s->depth++] = closer;
    return skip_space(s) && (*s->at != closer || scan_separator(s));
}

static bool scan(struct scanner *s)
{
    if (strncmp(s->at, "\xEF\xBB\xBF", 3) == 0) {
        erase(s, s->at, s->at + 3);
        s->start = s->at += 3;
    }
    if (!skip_space(s))
        return false;
    if (s->at == s->end)
        return error_set(s->error, "empty: there is no JSON in it");
    do {
        if (!scan_item(s))
            return false;
    } while (s->depth > 0);
    return s->at == s->end || reject(s, "text after the end");
}

static bool looks_like_utf16(const char *text, size_t length)
{
    return length >= 4 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0 ||
                           (!text[0] && text[1] && !text[2]) || (text[0] && !text[1] && !text[3]));
}

bool json_syntax_clean(char *text, size_t length, struct json_budget *budget, struct error *error)
{
    if (looks_like_utf16(text, length))
        return error_set(error, "line 1, column 1: the text is UTF-16; save it as UTF-8");

    /* Erasing has a pass of its own, so that an error's place is counted in the text as written. */
    struct scanner checker = {text, text, text + length, .budget = *budget, .error = error};
    struct scanner eraser = checker;
    eraser.erases = true;
    if (!scan(&checker))
        return false;
    *budget = checker.budget;
    return !checker.found_extras || scan(&eraser);
}
