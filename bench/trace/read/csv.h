/* Rows of text with a separator between the cells, as programs and spreadsheets write them, or with
 * the cells aligned under a rule of dashes. */
#pragma once

#include "trace/read/source.h"

enum { CSV_MAX_CELLS = 256 };
enum { CSV_ALIGNED = ' ' }; /* in place of a separator */

struct csv {
    struct source *source;
    char *row, *cell_text; /* the row as it was read, and what `cells` point into */
    size_t line;           /* where the row starts */
    bool unended;          /* the file stops in it, without a line end */
    const char *cells[CSV_MAX_CELLS];
    size_t cell_count;
};

struct csv csv_new(struct source *source);
void csv_free(struct csv *csv);

/* Reads the next row. With a `separator`, a quoted cell may hold line ends; with 0 or
 * CSV_ALIGNED, a row is a line. */
bool csv_read(struct csv *csv, char separator, struct error *error);

/* Sets the cells, without their quotes and the spaces around them. False if there are too many. */
bool csv_split(struct csv *csv, char separator);

/* Where each column of aligned text starts. */
struct rule {
    size_t starts[CSV_MAX_CELLS];
    size_t count;
};

/* False unless the row is several runs of dashes and nothing else. */
bool csv_read_rule(const struct csv *csv, struct rule *rule);

/* Sets the cells from a row under that rule. False if its text runs from one into the next. */
bool csv_cut(struct csv *csv, const struct rule *rule);

/* Sets the cells from headings with two spaces or more between them. */
void csv_cut_headings(struct csv *csv, const char *headings);
