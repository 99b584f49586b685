/* Whose code a frame is. */
#pragma once

#include "trace/stacks.h"

#include <stdbool.h>

enum ownership {
    OWNED_BY_PLATFORM, /* CUDA, the system, a standard library, or a framework such as PyTorch */
    OWNED_BY_LAUNCHER, /* what only starts a Python program: `python -c`, or a package's command */
    OWNED_BY_PACKAGE,  /* something else that is installed */
    OWNED_BY_USER,
};

enum ownership ownership_of(struct stack_frame frame);
bool ownership_is_pytorch(struct stack_frame frame);
