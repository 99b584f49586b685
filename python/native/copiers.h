/* The library's handles. One serves one thread at a time, so each call borrows one that is idle.
 * None of this needs the GIL. */
#pragma once

#include <gpucopy.h>
#include <stdbool.h>

struct copier {
    struct copier *next;
    struct gpucopy *handle;
    int device;
};

/* `device` is the current one. */
cudaError_t copier_take(int device, struct copier **copier);
void copier_give_back(struct copier *copier);

/* Wakes the threads of the one that the next call is likely to take. */
void copiers_wake(void);

/* Whether an idle handle has a row to report that it left out. */
bool copiers_skipped_rows(void);

/* Destroys the idle ones. */
void copiers_destroy(void);
