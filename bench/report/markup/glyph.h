/* UTF-8 text as a terminal lays it out, whatever the user's locale. */
#pragma once

#include <stddef.h>

struct glyph {
    const char *bytes; /* what to show: a space for a control, U+FFFD for a stray byte */
    size_t length;
    size_t columns;
};

/* The character at `*text`, which is not its end. Moves `*text` past it. */
struct glyph glyph_next(const char **text);

size_t glyph_columns(const char *text);

/* The next line of at most `columns`, broken at a space or else after a slash where there is one,
 * for the caller to free. Moves `*text` to the start of the line after. */
char *glyph_line(const char **text, size_t columns);
