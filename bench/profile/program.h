/* Running the user's program as `time` does: it keeps its input, output and signals. */
#pragma once

#include "base/error.h"

struct program_end {
    int code;     /* as a shell gives it: 126 or 127 if it could not start, 128 plus a signal */
    int signal;   /* that killed it, or 0 */
    bool stopped; /* gpubench was told to end, and so was the program */
};

/* `variables` are NAME=VALUE and end with null; only the program gets them. Fails if the program
 * cannot be started. From here on this process has no standard input or output, so that a pipe ends
 * with the program, and signals to end it wait until program_allow_signals. */
bool program_run(const char *const *words, char *const *variables, struct program_end *end,
                 struct error *error);

void program_allow_signals(void);

/* Ends this process by the program's signal, if it died of one. Otherwise returns its code. */
int program_end_likewise(const struct program_end *end);
