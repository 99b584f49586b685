/* A process's numbers for its GPUs depend on its own CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER. A
 * trace has one number for each GPU, whichever process used it. Start from {0}. */
#pragma once

#include "profile/records.h"
#include "trace/trace.h"

struct gpus {
    /* By the trace's number, as CUDA_VISIBLE_DEVICES takes them; empty where none is known. */
    char uuids[TRACE_MAX_DEVICES][RECORDED_UUID_BYTES];
};

/* Gives the trace's number for each of the process's. A GPU keeps the number that it has in the
 * first process that sees it, unless another GPU has that already. */
void gpus_add(struct gpus *gpus, const struct records *records,
              uint16_t numbers[TRACE_MAX_DEVICES]);
