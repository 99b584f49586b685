/* One plug-in's file, and the strategies that it brings. Code once loaded is never unloaded: a
 * CUDA runtime inside it has work to do when the process ends. */
#pragma once

#include "plugin/object.h"

#include <gpubench/plugin.h>

struct library;

/* One strategy, with null for the members that its build did not know. */
struct plugged {
    const struct library *library;
    struct gpubench_copy_strategy copy; /* one of these two has a name */
    struct gpubench_alloc_strategy alloc;
};

struct library {
    const char *given; /* on the command line */
    char *path;        /* absolute, with no link in it */
    bool is_base;      /* given with --against */
    struct object object;
    struct plugged *strategies;
    size_t strategy_count;
};

/* Finds the file, or a shipped plug-in of that name, and reads it. None of its code runs yet. The
 * library is the caller's to free even on failure. */
bool library_find(struct library *library, const char *given, bool is_base, struct error *error);

/* Null on failure, with the cause in dlerror. */
void *library_map(const struct library *library);

/* Maps it and reads its tables. */
bool library_load(struct library *library, struct error *error);

void library_free(struct library *library);

static inline const char *plugged_name(const struct plugged *plugged)
{
    return plugged->copy.name ? plugged->copy.name : plugged->alloc.name;
}
