/* Which arrays a call that has not waited must keep alive, so that dropping them is safe. */
#pragma once

#include "array.h"

#include <gpucopy.h>

struct keeper {
    PyObject *kept, *kept_tensors, *recorded; /* lists */
};

/* Close it even if this fails. */
bool keeper_open(struct keeper *keeper);
void keeper_close(struct keeper *keeper);

bool keeper_add(struct keeper *keeper, PyObject *array, struct origin origin,
                enum gpucopy_memory memory);

/* Leaves in the list `held` only what must stay. */
bool keeper_apply(struct keeper *keeper, PyObject *held, int device, cudaStream_t stream,
                  bool capturing);
