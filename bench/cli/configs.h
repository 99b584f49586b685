/* The files that the values of -c stand for. A file of that name comes before a shipped config. */
#pragma once

#include "base/error.h"

/* Both lists end with null. Null if a name is neither a file nor a shipped config. */
char **configs_find(const char *const *names, struct error *error);

/* `paths` may be null. */
void configs_free(char **paths);
