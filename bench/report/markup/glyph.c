#include "report/markup/glyph.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

static const struct glyph space = {" ", 1, 1}, replacement = {"\xEF\xBF\xBD", 3, 1};

/* Controls, ends of lines, and marks that would show the text after them backwards. */
static bool upsets_layout(int32_t code)
{
    const utf8proc_property_t *of = utf8proc_get_property(code);
    return of->category == UTF8PROC_CATEGORY_CC || of->category == UTF8PROC_CATEGORY_ZL ||
           of->category == UTF8PROC_CATEGORY_ZP || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

struct glyph glyph_next(const char **text)
{
    const char *start = *text;
    const struct character next = utf8_at(start);
    *text += next.length;
    /* XML has no place for U+FFFE and U+FFFF. */
    if (next.code < 0 || next.code == 0xFFFE || next.code == 0xFFFF)
        return replacement;
    if (upsets_layout(next.code))
        return space;
    return (struct glyph){start, next.length, (size_t)utf8proc_charwidth(next.code)};
}

size_t glyph_columns(const char *text)
{
    size_t columns = 0;
    while (*text)
        columns += glyph_next(&text).columns;
    return columns;
}

char *glyph_line(const char **text, size_t columns)
{
    const char *start = *text, *end = start, *last_space = NULL, *after_slash = NULL;
    for (size_t used = 0; *end;) {
        const char *next = end;
        const struct glyph glyph = glyph_next(&next);
        if (end != start && *glyph.bytes == ' ')
            last_space = end;
        used += glyph.columns;
        if (end != start && used > columns) {
            end = last_space ? last_space : after_slash ? after_slash : end;
            break;
        }
        if (*glyph.bytes == '/' && end != start)
            after_slash = next;
        end = next;
    }
    *text = end + strspn(end, " ");
    return memory_require(strndup(start, (size_t)(end - start)));
}
