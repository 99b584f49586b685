/* What `history` found. The history has at least one run. */
#pragma once

#include "compare/history.h"

void trends_text(FILE *stream, const struct history *history);
void trends_markdown(FILE *stream, const struct history *history);
void trends_json(FILE *stream, const struct history *history);

/* The GPU of all the runs, or words that say that they are not alike. */
const char *trends_gpu(const struct run_set *run_set);

/* Writes history.md into the folder, and the script of a figure for each row. If they are to be
 * `drawn`, it shows them all. */
bool trends_write(const struct history *history, const char *folder, bool drawn,
                  struct error *error);
