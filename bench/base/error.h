/* A failure's cause, in words for the user. Functions that can fail return false and fill one. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

struct error {
    char text[1024];
};

/* Both return false, so that a caller can write `return error_set(...)`. */
PRINTF_LIKE(2) bool error_set(struct error *error, const char *format, ...);

/* Puts a place in front of the cause: "PLACE: cause". */
PRINTF_LIKE(2) bool error_locate(struct error *error, const char *format, ...);
