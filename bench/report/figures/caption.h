/* What is said of a figure, in plain text. What is returned is the caller's to free. */
#pragma once

#include "report/figures/frame.h"

/* A caption that can stand in a paper: what the figure shows, the GPU and the rounds, then `key`,
 * then what is left out. */
char *caption_of(const struct subject *subject, struct panels panels, const char *what,
                 const char *key);

/* "Could not finish: a, b", of the strategies that failed or ran out of memory in all the panels.
 * It is empty if there are none. Those that were skipped, as most are for not applying, are in the
 * caption. */
char *caption_failed(const struct subject *subject, struct panels panels);

/* Adds to a key what the error bars mean, or why there are none. */
void caption_error_bars(char **key, const struct sweep *sweep, struct panels panels);
