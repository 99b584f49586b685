/* What the driver takes for an allocation, for footprints. */
#pragma once

#include "base/memory.h"

#define DRIVER_PAGE_BYTES (2 * MIB)

/* The most for one block: small ones share pages in steps of 512 bytes, large ones own theirs. */
static inline size_t driver_block_bytes(size_t bytes)
{
    if (bytes > DRIVER_PAGE_BYTES / 2)
        return size_round_up(bytes, DRIVER_PAGE_BYTES);
    const size_t blocks_a_page = DRIVER_PAGE_BYTES / size_round_up(size_max(bytes, 1), 512);
    return size_divide_up(DRIVER_PAGE_BYTES, size_max(blocks_a_page, 1));
}
