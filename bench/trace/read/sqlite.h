/* A SQLite file from anywhere, opened so that it can change nothing and run nothing of its own, and
 * so that no query can take longer than its size allows. */
#pragma once

#include "trace/read/source.h"

#include <sqlite3.h>

struct database {
    sqlite3 *handle;
    size_t steps_left;
};

/* The database must stay where it is, and is to be closed even on failure. */
bool database_open(struct database *database, struct source *source, struct error *error);
void database_close(struct database *database);

/* With a null `column`, whether it has the table. */
bool database_has(const struct database *database, const char *table, const char *column);

typedef bool row_reader(void *reader, sqlite3_stmt *row, struct error *error);

PRINTF_LIKE(5)
bool database_each(const struct database *database, row_reader *read, void *reader,
                   struct error *error, const char *query_format, ...);
