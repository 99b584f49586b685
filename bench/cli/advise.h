/* From a trace to advice in one go: `import`, a run, and the end of `show`, on standard error. */
#pragma once

#include "trace/import/import.h"

/* Fails, and says so, if there is nothing to measure. `title` names the program for people. */
bool advise_import(struct import *import, const struct trace *trace, const char *title);

/* `name` starts the name of the result's file. `uuid` is that of the GPU to measure on; if it is
 * empty, the trace's number is used. The process must not have called CUDA. */
void advise(const struct import *import, const char *name, const char *uuid);
