/* Rows of text with a separator between the cells, as programs and spreadsheets write them. */
#pragma once

#include "trace/source.h"

enum { CSV_MAX_CELLS = 256 };

struct csv {
    struct source *source;
    char *row, *cell_text; /* the row as it was read, and what `cells` point into */
    size_t line;           /* where the row starts */
    const char *cells[CSV_MAX_CELLS];
    size_t cell_count;
};

struct csv csv_new(struct source *source);
void csv_free(struct csv *csv);

/* Reads the next row. With a `separator`, a quoted cell may hold line ends; with 0, a row is a
 * line. */
bool csv_read(struct csv *csv, char separator, struct error *error);

/* Sets the cells, without their quotes and the spaces around them. False if there are too many. */
bool csv_split(struct csv *csv, char separator);
