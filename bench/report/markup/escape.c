#include "report/markup/escape.h"

#include "base/memory.h"
#include "report/markup/glyph.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static void put(FILE *stream, struct glyph glyph)
{
    fwrite(glyph.bytes, 1, glyph.length, stream);
}

void escape_plain(FILE *stream, const char *text)
{
    while (*text)
        put(stream, glyph_next(&text));
}

/* Whether the character at `at` would begin a list or a rule, were the text to begin a line. */
static bool opens_block(const char *start, const char *at)
{
    if (at == start)
        return strchr("-+=", *at) && !isdigit((unsigned char)at[1]);
    return strchr(".)", *at) && (unsigned char)at[1] <= ' ' &&
           start + strspn(start, "0123456789") == at;
}

void escape_markdown(FILE *stream, const char *text)
{
    const char *start = text;
    while (*text) {
        const char *at = text;
        const struct glyph glyph = glyph_next(&text);
        if (at == start && *glyph.bytes == ' ') {
            start = text; /* an indent would make it code */
            continue;
        }
        if (strchr("\\`*_[]<>|&~#$@", *at) || opens_block(start, at))
            fputc('\\', stream);
        put(stream, glyph);
    }
}

void escape_xml(FILE *stream, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    while (*text) {
        const struct glyph glyph = glyph_next(&text);
        const char *found = strchr(special, *glyph.bytes);
        if (found)
            fputs(entities[found - special], stream);
        else
            put(stream, glyph);
    }
}

/* gnuplot lets "]]>" into an SVG, where XML forbids it, and takes "&#x" and "\\U+" for the start of
 * a character's number. So something that cannot be seen goes in front of their last characters. */
static const char word_joiner[] = "\u2060";

static bool spoils_svg(const char *start, const char *at)
{
    static const char *const sequences[] = {"]]>", "&#x", "\\U+"};
    for (size_t i = 0; at - start >= 2 && i < COUNT_OF(sequences); i++)
        if (strncmp(at - 2, sequences[i], 3) == 0)
            return true;
    return false;
}

void escape_gnuplot(FILE *stream, const char *text)
{
    fputc('"', stream);
    const char *start = text;
    for (bool escaped = false; *text;) {
        if (spoils_svg(start, text))
            fputs(word_joiner, stream);
        const struct glyph glyph = glyph_next(&text);
        const unsigned char first = (unsigned char)*glyph.bytes;
        /* gnuplot takes a fourth digit into an octal escape that starts with 0. */
        escaped = strchr("\"'`\\@", first) || (escaped && isdigit(first));
        if (escaped)
            fprintf(stream, "\\%03o", first);
        else
            put(stream, glyph);
    }
    fputc('"', stream);
}
