/* Patterns over ids and names, which may themselves hold brackets and backslashes. */
#pragma once

#include <stdbool.h>

/* Whether the text matches with those characters read as a glob reads them, or as themselves.
 * `flags` are fnmatch's. */
bool glob_matches(const char *glob, const char *text, int flags);
