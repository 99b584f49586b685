/* One row of a plug-in's tables, with null for the members that its build did not know. */
#pragma once

#include <gpubench/plugin.h>
#include <stdbool.h>

enum plugged_kind { PLUGGED_COPY, PLUGGED_ALLOC, PLUGGED_KERNEL, PLUGGED_TASK, PLUGGED_KINDS };

struct plugged {
    enum plugged_kind kind;
    const char *file;   /* as the command line gives it */
    bool holds_runtime; /* that file has the CUDA runtime linked in */

    /* Its functions are null in a process that has not loaded it. */
    union {
        struct {
            const char *name, *summary; /* how each of the others begins */
        };
        struct gpubench_copy_strategy copy;
        struct gpubench_alloc_strategy alloc;
        struct gpubench_kernel kernel;
        struct gpubench_task task;
    };
};

/* What messages call it. */
static inline const char *plugged_noun(const struct plugged *plugged)
{
    if (plugged->kind == PLUGGED_KERNEL)
        return "kernel";
    return plugged->kind == PLUGGED_TASK ? "task" : "strategy";
}
