/* What is said of a figure, in plain text. What is returned is the caller's to free. */
#pragma once

#include "report/figures/frame.h"

/* A caption that can stand in a paper: what the figure shows, the GPU and the rounds, then `key`,
 * then what is left out. */
char *caption_of(const struct subject *subject, struct panels panels, const char *what,
                 const char *key);

/* "Not measured: a, b", of the strategies that the panels' cases name and have no figure for. It
 * is empty if there are none. */
char *caption_absent(const struct sweep *sweep, struct panels panels);

/* Adds to a key what the error bars mean, or why there are none. */
void caption_error_bars(char **key, const struct sweep *sweep, struct panels panels);
