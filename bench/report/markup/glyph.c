#include "report/markup/glyph.h"

#include "base/memory.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static const struct glyph space = {" ", 1, 1}, replacement = {"\xEF\xBF\xBD", 3, 1};

static locale_t utf8_locale(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "C"};
    static locale_t locale;
    for (size_t i = 0; !locale && i < COUNT_OF(names); i++)
        locale = newlocale(LC_CTYPE_MASK, names[i], NULL);
    return locale;
}

/* These would show the text after them backwards. */
static bool turns_direction(wchar_t code)
{
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

static struct glyph decode(const char **text)
{
    const char *start = *text;
    mbstate_t state = {0};
    wchar_t code = 0;
    const size_t length = mbrtowc(&code, start, strnlen(start, 4), &state);
    *text += length > 4 ? 1 : length;
    /* XML has no place for U+FFFE and U+FFFF. */
    if (length > 4 || code > 0x10FFFF || code == 0xFFFE || code == 0xFFFF)
        return replacement;
    if (iswcntrl((wint_t)code) || turns_direction(code))
        return space;
    const int columns = wcwidth(code);
    return (struct glyph){start, length, columns < 0 ? 1 : (size_t)columns};
}

struct glyph glyph_next(const char **text)
{
    if (**text >= ' ' && **text <= '~')
        return (struct glyph){(*text)++, 1, 1};
    locale_t usual = uselocale(utf8_locale());
    const struct glyph glyph = decode(text);
    uselocale(usual);
    return glyph;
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
