/* Telling pinned memory from pageable, which DLPack does not, with few questions to the driver. */
#pragma once

#include <gpucopy.h>
#include <stdbool.h>
#include <stdint.h>

enum { MEMORY_RANGES = 64 };

struct memory_range {
    uintptr_t start, bytes;
};

static inline bool ranges_meet(struct memory_range a, struct memory_range b)
{
    return a.start < b.start + b.bytes && b.start < a.start + a.bytes;
}

/* What one call has learnt, which holds while its arrays live. It starts as zeros. */
struct memory_map {
    struct memory_range pinned[MEMORY_RANGES];
};

/* Host bytes are pinned only if all of them are. */
cudaError_t memory_kind(struct memory_map *map, struct memory_range bytes,
                        enum gpucopy_memory *kind);
