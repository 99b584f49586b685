/* UTF-8 as JSON requires it: shortest forms only, no surrogates, nothing above U+10FFFF. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct character {
    int32_t code;  /* negative if no valid character starts here */
    size_t length; /* in bytes; then 1 */
};

struct character utf8_at(const char *at);

/* How many bytes at the start of the text are valid. */
size_t utf8_span(const char *text);
