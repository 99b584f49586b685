/* Turning the recorder's stacks into a trace's. Start from {.stacks = ...}. */
#pragma once

#include "profile/records.h"
#include "trace/stacks.h"

/* What has been looked up, which serves all processes of a recording. */
struct frames {
    struct stacks *stacks;
    struct numbering files, addresses;
    struct symbols **symbols; /* by the number of a file; null if it cannot be read */
    struct found_frames *found;
    char *replaced; /* a file that changed after it ran, and so gave no names; or null */
};

/* The stack of a call, from its caller outward: without the frames of the recorder, CUPTI and CUDA
 * itself, and with PyTorch's operator where there is one. */
uint32_t frames_stack(struct frames *frames, const struct records *records,
                      const struct stack_record *stack, const struct call_record *call);

void frames_free(struct frames *frames);
