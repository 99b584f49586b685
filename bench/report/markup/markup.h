/* The three places where text is shown, and how each marks what matters. */
#pragma once

#include <stdio.h>

enum markup { MARKUP_TERMINAL, MARKUP_MARKDOWN, MARKUP_HTML };

enum { TERMINAL_COLUMNS = 100 };

enum tone { TONE_PLAIN, TONE_STRONG, TONE_GOOD, TONE_BAD, TONE_WARNING, TONE_FAINT };

/* Writes the text, escaped. There is colour only if the stream is a terminal and NO_COLOR is unset.
 */
void markup_write(FILE *stream, enum markup markup, enum tone tone, const char *text);

/* A tone as an HTML class: plain, strong, good, bad, warning or faint. */
const char *markup_class(enum tone tone);
