/* A table of text for any markup. Start from {0}, add every column, then the cells row by row.
 * A column whose cells are all empty is not shown. */
#pragma once

#include "base/error.h"
#include "report/markup/markup.h"

enum align { ALIGN_LEFT, ALIGN_RIGHT };

struct column {
    char *heading;
    enum align align;
    unsigned spare;
    const char *meaning; /* or null */
};

struct cell {
    char *text;
    enum tone tone;
};

struct table {
    struct column *columns;
    size_t column_count;
    struct cell *cells;
    size_t cell_count;
};

/* Where a terminal is too narrow, the column with the highest `spare` is left out first, and one
 * with 0 never. After that the widest cells are wrapped. */
void table_column(struct table *table, const char *heading, enum align align, unsigned spare);

/* Says what the column that was added last means, for a key. `meaning` is not copied. */
void table_explain(struct table *table, const char *meaning);

PRINTF_LIKE(3) void table_cell(struct table *table, enum tone tone, const char *format, ...);

/* Adds empty cells. */
void table_skip(struct table *table, size_t count);

/* False for a column that is empty, or left out of a terminal for lack of room. */
bool table_shows(const struct table *table, size_t column, enum markup markup);

/* Writes nothing for a table without rows. */
void table_write(const struct table *table, FILE *stream, enum markup markup);

void table_free(struct table *table);
