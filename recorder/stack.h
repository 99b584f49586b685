/* The calling thread's stack, native and Python, as an id. */
#pragma once

#include <stdint.h>

/* Defines the stack, and the modules that it passes through, if they are new. */
uint64_t stack_log(void);
