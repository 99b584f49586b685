/* A copy of the suites, with plug-ins' strategies, kernels and tasks added to their tables. */
#pragma once

#include "plan/suite.h"
#include "plugin/library.h"

struct extension {
    const struct suite **suites; /* every one, ending with null */
    struct extended_suite *storage;
};

/* The older builds come last among the libraries, which must outlast the extension. It is the
 * caller's to free even on failure. */
bool extension_make(struct extension *extension, const struct library *libraries, size_t count,
                    struct error *error);
void extension_free(struct extension *extension);

/* The name of the suite that a strategy or a task joins. */
const char *extension_suite_of(const struct plugged *plugged);
