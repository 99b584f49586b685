/* What a call of CUDA's runtime, its driver or HIP does, from its name. */
#pragma once

#include "trace/trace.h"

struct call_name {
    char text[64]; /* with no version suffix */
    enum call_kind kind;
    bool blocks;
};

struct call_name call_name_read(const char *name);
