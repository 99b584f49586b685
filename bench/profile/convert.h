/* From the recorder's files to a trace in memory, and to the same trace as Chrome's JSON. */
#pragma once

#include "profile/gpus.h"

#include <stdio.h>

struct processes {
    struct records *all; /* those that made a call, in the order of their first */
    size_t count;
};

/* Fails only if a file cannot be read. Either way they are to be closed. */
bool processes_open(struct processes *processes, const char *folder, struct error *error);
void processes_close(struct processes *processes);

/* Adds their events to a trace, which is then still to be settled, and their GPUs to `gpus`.
 * Returns a note for the user and for the caller to free, or null. */
char *processes_fill_trace(const struct processes *processes, struct trace *trace,
                           struct gpus *gpus);

/* Writes the same events. `incomplete` is as in a trace. */
void processes_write_json(const struct processes *processes, const char *incomplete, FILE *stream);
