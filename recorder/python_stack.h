/* The calling thread's Python frames, in CPython 3.10 to 3.13. */
#pragma once

#include "recorder/format.h"

#include <stddef.h>

enum { PYTHON_MOST_FRAMES = 128 };

/* Looks for an interpreter in the process. With one that it can read, native stacks end where
 * Python's frames take over. */
void python_stack_start(void);

/* Adds the frames to the hash, which is quick. */
uint64_t python_stack_hash(uint64_t hash);

/* Innermost first, with their texts defined. Returns how many. */
size_t python_stack(struct recorded_frame frames[PYTHON_MOST_FRAMES]);
