/* Where a run's result goes. */
#pragma once

#include "base/error.h"

struct destination {
    char *path;
    char *claim;     /* or null: the hidden file that keeps other runs off a default path */
    bool rewritable; /* a plain file, which can take a checkpoint; not a pipe or a device */
};

/* `pattern` may hold %h for the host, %d for the device and %% for itself. If it is null, the
 * destination is a new file under results/ named after `config`, which no other run will take.
 * Fails if the result could not be written there. */
bool destination_open(struct destination *destination, const char *pattern, const char *config,
                      int device, struct error *error);

void destination_close(struct destination *destination);
