/* Where a run's result goes. */
#pragma once

#include "base/error.h"

struct destination {
    char *path;
    bool claimed;    /* the path is a default one, held by an empty file until the first save */
    bool rewritable; /* a plain file, which can take a checkpoint; not a pipe or a device */
};

/* `pattern` may hold %h for the host, %d for the device and %% for itself. If it is null, the
 * destination is a new file under results/ named after `config`, which no other run will take.
 * Fails if the result could not be written there. */
bool destination_open(struct destination *destination, const char *pattern, const char *config,
                      int device, struct error *error);

/* Removes a claimed file to which nothing was saved. */
void destination_close(struct destination *destination);
