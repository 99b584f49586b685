#include "profile/function_name.h"

#include "base/text.h"

#include <stdlib.h>

/* The C++ runtime's, whose header is not for C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Past the bracket that closes the one at `at`. */
static const char *past_brackets(const char *at)
{
    const char open = *at, close = (char)(open == '(' ? ')' : open == '<' ? '>' : ']');
    for (size_t depth = 0; *at; at++) {
        depth += *at == open;
        if (*at == close && --depth == 0)
            return at + 1;
    }
    return at;
}

/* The length of "operator()", "operator<<" or "operator new" at `at`; 0 if none is there. */
static size_t operator_length(const char *at)
{
    const size_t word = strlen("operator");
    if (!starts_with(at, "operator"))
        return 0;
    if (starts_with(at + word, "()") || starts_with(at + word, "[]"))
        return word + 2;
    return word + (at[word] == ' ' ? strcspn(at + word, "(<") : strspn(at + word, "<>=-"));
}

/* Writes over the text, which only gets shorter. */
static void shorten(char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *end = name;
    bool past_parameters = false;
    for (const char *at = name; *at;) {
        const size_t kept = operator_length(at);
        if (kept) {
            end = (char *)memmove(end, at, kept) + kept;
            at += kept + (at[kept] == ' ');
        } else if (starts_with(at, anonymous)) {
            at += strlen(anonymous);
        } else if (strchr("(<[", *at)) {
            past_parameters |= *at == '(' && end > name;
            at = past_brackets(at);
        } else if (*at == ' ' && past_parameters) {
            at += 1 + strcspn(at + 1, ":"); /* " const", " [clone .cold]" */
        } else if (*at == ' ') {
            end = name; /* that was the return type */
            at++;
        } else {
            past_parameters = false;
            *end++ = *at++;
        }
    }
    *end = '\0';
}

char *function_name(const char *symbol)
{
    /* The compiler's variants of a function end in ".cold" or ".isra.0", and versions follow "@".
     */
    char *plain = text_copy(symbol);
    plain[strcspn(plain, ".@")] = '\0';
    int status;
    char *name = starts_with(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &status) : NULL;
    if (!name)
        return plain;
    free(plain);
    shorten(name);
    return name;
}
