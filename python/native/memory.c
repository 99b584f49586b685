#include "memory.h"

#include "../../lib/src/compat.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* The driver carves small pinned blocks from mappings of this size. */
enum { MAPPING_BYTES = 2 << 20 };

/* The runtime's own question takes longer, and does not say how far the answer reaches. */
static cudaError_t find_query(PFN_cuPointerGetAttributes_v7000 *query)
{
    static void *_Atomic found;
    void *entry = found;
    if (!entry) {
        const cudaError_t error = compat_driver_function("cuPointerGetAttributes", &entry);
        if (error || !entry)
            return error ? error : cudaErrorCallRequiresNewerDriver;
        found = entry;
    }
    *query = (PFN_cuPointerGetAttributes_v7000)entry;
    return cudaSuccess;
}

/* Leaves `range` alone if the address is not pinned. */
static cudaError_t ask(uintptr_t address, struct memory_range *range)
{
    PFN_cuPointerGetAttributes_v7000 query;
    cudaError_t error = find_query(&query);
    if (error)
        return error;
    unsigned type = 0;
    struct memory_range block = {0}, mapping = {0};
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
        CU_POINTER_ATTRIBUTE_MAPPING_SIZE};
    void *values[] = {&type, &block.start, &block.bytes, &mapping.start, &mapping.bytes};
    error = (cudaError_t)query(sizeof names / sizeof *names, names, values, address);

    /* Whatever lives in a mapping of small blocks is one of them. The mapping of a registered
     * range is only that range rounded to pages, which it shares with memory that is not. */
    if (!error && type == CU_MEMORYTYPE_HOST)
        *range = mapping.bytes >= block.bytes + MAPPING_BYTES / 2 ? mapping : block;
    return error;
}

static bool holds(const struct memory_range *range, uintptr_t address)
{
    return address - range->start < range->bytes;
}

cudaError_t memory_kind(struct memory_map *map, struct memory_range bytes,
                        enum gpucopy_memory *kind)
{
    /* A large pool is sometimes registered in several parts. */
    for (uintptr_t address = bytes.start; holds(&bytes, address);) {
        struct memory_range *range = &map->pinned[address / MAPPING_BYTES % MEMORY_RANGES];
        const cudaError_t error = holds(range, address) ? cudaSuccess : ask(address, range);
        if (!holds(range, address)) {
            *kind = GPUCOPY_PAGEABLE;
            return error;
        }
        address = range->start + range->bytes;
    }
    *kind = GPUCOPY_PINNED;
    return cudaSuccess;
}
