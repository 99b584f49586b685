/* Plug-ins that are loaded together must each run their own code. The loader gives a process one
 * copy of each library name and of each C++ unique symbol, so two builds of a routine can silently
 * turn into one, and would then always tie. */
#pragma once

#include "plugin/library.h"

/* For libraries that are found, but not yet loaded. The files that two builds share that are not
 * clearly a mistake are listed in `*shared`, which may be null at first. */
bool sharing_check(const struct library *libraries, size_t count, char **shared,
                   struct error *error);
