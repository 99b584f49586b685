/* Checks on the options that say what a command writes, and where. */
#pragma once

#include "cli/command.h"

/* The place of `text` among the option's own choices, "text|json". The first if `text` is null. */
bool option_choice(const struct command_option *option, const char *text, size_t *index,
                   struct error *error);

/* Refuses an output that would replace one of the files being read. `path` may be null. */
bool option_spares_operands(const char *path, const struct arguments *arguments,
                            struct error *error);
