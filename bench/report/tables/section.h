/* The parts of a benchmark's section that the terminal and the report share. */
#pragma once

#include "analysis/sweep.h"
#include "report/markup/page.h"

/* The benchmark's title, name and description, and what its cases share; with `all`, defaults too.
 */
void section_heading(struct page page, int level, const char *anchor, const struct result *result,
                     const struct sweep *sweep, bool all);

/* A single case's ranking, or one line per case. */
void section_table(struct page page, const struct sweep *sweep);

/* Adds the meaning of each column that this table shows, unless the key has it already. */
void section_key(struct sentences *key, const struct sweep *sweep, enum markup markup);

/* The ranking, verdict, phases and counters of every case. */
void section_cases(struct page page, const struct sweep *sweep);

/* What follows the summary: notes, crossovers, break-even and memory overhead; at most `limit` of a
 * kind. */
void section_findings(struct sentences *sentences, const struct sweep *sweep, size_t limit);
