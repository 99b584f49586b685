/* Cells that the tables of cases and of sweeps share. An unknown figure gives an empty cell. */
#pragma once

#include "analysis/ranking.h"
#include "report/markup/page.h"
#include "report/prose/phrase.h"

/* `form` is one of the functions in units.h or phrase.h. */
void cells_figure(struct table *table, enum tone tone, struct label (*form)(double), double figure);

/* A column for a metric or a phase, and one for reserved memory. `spare` is as for table_column. */
void cells_metric_column(struct table *table, const char *metric, unsigned spare);
void cells_reserved_column(struct table *table, unsigned spare);

/* A column for what the case is ranked on, and one for its interval. */
void cells_time_columns(struct table *table, const struct result_case *c);
void cells_time(struct table *table, enum tone tone, const struct result_case *c,
                const struct row *row);

/* Two columns: the stall, unless the case is ranked on it, and the cores where they are many. */
void cells_side_effect_columns(struct table *table);
void cells_side_effects(struct table *table, enum tone stall_tone, const struct result_case *c,
                        const struct row *row);

/* Three columns: the speed-up over the baseline, which may be null if it has no one name, GB/s, and
 * the percentage of the ceiling. */
void cells_merit_columns(struct table *table, const char *baseline);
void cells_merit(struct table *table, const struct result_case *c, const struct row *row);

/* Writes and frees a table that has those, with a footnote if any ratio is marked. */
void cells_write(struct page page, struct table *table);
