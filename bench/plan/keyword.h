/* Finding what a user wrote in a table of names, in any letter case and with spaces around it. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Any table whose rows start with a name, and whose last row's name is null. It may be null. */
struct keywords {
    const void *rows;
    size_t row_bytes;
};
#define KEYWORDS(table) ((struct keywords){(table), sizeof *(table)})

/* Null for the last row. */
const char *keyword_at(struct keywords keywords, size_t index);
size_t keyword_count(struct keywords keywords);

/* The row's index, or the number of rows if there is none by that name. */
size_t keyword_index(struct keywords keywords, const char *text);

/* Fails with: unknown WHAT "text"; did you mean "name"? */
bool keyword_find(struct keywords keywords, const char *text, const char *what, size_t *index,
                  struct error *error);

/* Where the text starts, and how long it is, without the white space around it. */
const char *keyword_trim(const char *text, size_t *length);
