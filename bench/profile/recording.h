/* A temporary folder that the recorder writes to, and the environment variables that point it
 * there. */
#pragma once

#include "base/error.h"
#include "recorder/format.h"

#include <stddef.h>

struct recording {
    char *folder;
    char *variables[5]; /* NAME=VALUE, ending with null */
};

/* `cupti` is the library to use, or null for the recorder to find one. On failure there are no
 * variables and no folder. */
bool recording_open(struct recording *recording, const char *cupti, struct error *error);

/* What went wrong in any of the processes and what to do about it, for the caller to free. Null if
 * that kind of problem did not happen. */
char *recording_problem(const struct recording *recording, enum problem_kind kind);

/* Whether that process is alive, and has this recording open. */
bool recording_is_written_by(const struct recording *recording, uint32_t process);

/* Removes the folder. */
void recording_close(struct recording *recording);
