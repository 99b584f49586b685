/* Dropping host memory from the processor's caches, where the processor can. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The memory has left every cache by the next cpu_fence. */
bool cpu_can_evict(void);
void cpu_evict(const char *memory, size_t bytes);
void cpu_fence(void);
