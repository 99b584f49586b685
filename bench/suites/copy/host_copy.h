/* Copies in host memory that mind the processor's caches. Each has a portable path. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* memcpy, but past the cache where the processor can: it then does not read the lines that it is
 * about to overwrite. Call host_stream_fence before anyone else reads the bytes. */
void host_stream(char *to, const char *from, size_t bytes);
void host_stream_fence(void);

/* Starts loading the first lines, for a jump that the processor cannot foresee. */
void host_prefetch(const char *memory, size_t bytes);

/* A moment's rest for a thread that spins. */
void host_relax(void);

/* Drops the memory from every cache. */
bool host_can_evict(void);
void host_evict(const char *memory, size_t bytes);
