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

enum { FAULT_BYTES = 256 };

/* Whether the handle, or any idle one, has a bad index to report. It is then described, once. */
bool copier_met_bad_index(struct gpucopy *handle, char fault[FAULT_BYTES]);
bool copiers_met_bad_index(char fault[FAULT_BYTES]);

/* Destroys the idle ones. */
void copiers_destroy(void);
