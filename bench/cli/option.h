/* Reading and checking the values of options, where several commands do it alike. */
#pragma once

#include "cli/command.h"

/* The place of `text` among the option's own choices, "text|json". The first if `text` is null. */
bool option_choice(const struct command_option *option, const char *text, size_t *index,
                   struct error *error);

/* Leaves `*number` alone if `text` is null. */
bool option_number(const struct command_option *option, const char *text, uint64_t max,
                   uint64_t *number, struct error *error);

/* Refuses standard output where a folder is needed. `path` may be null. */
bool option_folder(const char *path, struct error *error);

/* Refuses an output that would replace one of the inputs, each of which is `what`: "a trace".
 * `path` may be null, and `inputs` ends with null. */
bool option_spares(const char *path, const char *const *inputs, const char *what,
                   struct error *error);
