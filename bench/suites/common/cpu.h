/* Copies in host memory that mind the processor's caches. Each has a portable path. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* memcpy, but past the cache where the processor can: it then does not read the lines that it is
 * about to overwrite. Call cpu_fence before anyone else reads the bytes. */
void cpu_stream(char *to, const char *from, size_t bytes);
void cpu_fence(void);

/* Starts loading the first lines, for a jump that the processor cannot foresee. */
void cpu_prefetch(const char *memory, size_t bytes);

/* A moment's rest for a thread that spins. */
void cpu_relax(void);

/* Drops the memory from every cache, by the next cpu_fence. */
bool cpu_can_evict(void);
void cpu_evict(const char *memory, size_t bytes);
