/* Telling pinned memory from pageable, which DLPack does not, with few questions to the driver. */
#pragma once

#include <gpucopy.h>
#include <stdint.h>

enum { MEMORY_RANGES = 64 };

/* What one call has learnt, which holds while its arrays live. It starts as zeros. */
struct memory_map {
    struct memory_range {
        uintptr_t start, bytes;
    } pinned[MEMORY_RANGES];
};

/* Host bytes are pinned only if all of them are. */
cudaError_t memory_kind(struct memory_map *map, const void *start, size_t bytes,
                        enum gpucopy_memory *kind);
