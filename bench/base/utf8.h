/* UTF-8 as JSON requires it: shortest forms only, no surrogates, nothing above U+10FFFF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The bytes in the character that starts here; 0 if it is not valid. */
size_t utf8_length(const char *at);

/* How many bytes at the start of the text are valid. */
size_t utf8_span(const char *text);
