/* Running gnuplot. Scripts go in and pictures come out through memory, so that a full disk or
 * another writer in the folder cannot spoil one. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* A picture to be drawn. The last three members are the outcome. */
struct picture {
    const char *script, *data;
    const char *format; /* "svg", "png" or "pdf" */
    char *bytes;        /* with a NUL after them, for the caller to free; null if it failed */
    size_t length;
    char *failure; /* then its cause, likewise */
};

/* Whether gnuplot can be run. If not, the error says what to install. */
bool gnuplot_available(struct error *error);

void gnuplot_draw(struct picture *pictures, size_t count);
