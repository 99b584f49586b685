/* Dropping host memory from the CPU's caches, where the CPU can. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The memory has left every cache by the next cpu_fence. */
bool cpu_can_evict(void);
void cpu_evict(const char *memory, size_t bytes);
void cpu_fence(void);
