/* Saves the trace from a process of its own, beside the work on its sites. That process outlasts a
 * Ctrl-C, so the recording of a long run is not lost to one. */
#pragma once

#include "profile/convert.h"

#include <sys/types.h>

struct saver {
    pid_t process; /* 0 once it has ended */
    bool saved;
    void (*complain)(const struct error *error);
};

/* The file is gzipped if its name ends in .gz. */
struct saver saver_start(const struct processes *processes, const char *incomplete,
                         const char *path, void (*complain)(const struct error *error));

/* Returns whether the trace is saved. */
bool saver_finish(struct saver *saver);
