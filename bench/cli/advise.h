/* From a trace to advice in one go: `import`, a run, and the end of `show`. */
#pragma once

#include "trace/trace.h"

/* Writes to standard error. `title` names the program for people, and `name` for the result's file.
 * The process must not have called CUDA. */
void advise(const struct trace *trace, const char *title, const char *name);
