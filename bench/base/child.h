/* A forked process for code that may crash, exit or hang. It sends texts to its parent, and waits
 * after each until the parent has dealt with it, so that the two never work at the same time.
 *
 * It has a process group of its own, which is killed when it ends, and it dies with its parent.
 * What it prints goes to standard error. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <sys/types.h>

struct child {
    pid_t pid; /* 0 in the child itself */
    int socket;
    char *received; /* the text so far */
    size_t received_bytes;
};

/* Returns in both processes, as fork does. The child must end with exit. */
bool child_start(struct child *child, struct error *error);

/* In the child. */
void child_send(const struct child *child, const char *text);

enum child_event {
    CHILD_SILENT, /* for a tenth of a second, or until a signal came */
    CHILD_SENT,   /* `received` is a whole text, until child_resume */
    CHILD_ENDED,
};
enum child_event child_wait(struct child *child);
void child_resume(struct child *child);

/* Kills what is left of it. False unless it had exited with 0. `how` is set either way, to words
 * such as "crashed (Segmentation fault)" or "exited with status 0". */
bool child_end(struct child *child, struct error *how);
