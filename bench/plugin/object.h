/* What a shared object's file says of it, read without loading it. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct object {
    char sha256[65];
    long interface;        /* the highest N of its symbols gpubench_plugin_vN, or 0 */
    bool calls_runtime;    /* it leaves functions of the CUDA runtime undefined */
    bool holds_runtime;    /* it has a copy of that runtime linked in */
    char **unique_symbols; /* C++ objects that exist once in a process, whoever defines them */
    size_t unique_count;
};

/* The error names the path. The object is the caller's to free even on failure. */
bool object_read(struct object *object, const char *path, struct error *error);
void object_free(struct object *object);

/* Only the members that come from its symbols, into a zeroed object. A plug-in's libraries can have
 * gigabytes, and this reads little of them. */
bool object_read_symbols(struct object *object, const char *path, struct error *error);

bool object_files_equal(const char *path, const char *other);
