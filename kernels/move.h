/* The gather/scatter kernel: many copies of any size and alignment in one launch. */
#pragma once

#include "kernels/api.h"

enum { MOVE_MAX_BYTES = 16384, MOVE_ADDRESS_BITS = 56 };

/* One copy. The table crosses the link too, so the size rides in the addresses' unused top bytes.
 */
struct move {
    uint64_t to, from;
};

static inline struct move move_make(void *to, const void *from, uint64_t bytes)
{
    const struct move move = {(uintptr_t)to | bytes << MOVE_ADDRESS_BITS,
                              (uintptr_t)from | bytes >> 8 << MOVE_ADDRESS_BITS};
    return move;
}

/* `table` is aligned to 16 bytes, and `bytes` is its moves' total. A warp's accesses are lined up
 * with the source if `reads_host`, and otherwise with the destination. If it `overlaps`, the
 * stream's last work is another such launch, which it need not wait for. */
LAUNCHER launch_moves(const struct move *table, size_t count, size_t bytes, bool reads_host,
                      bool overlaps, cudaStream_t stream);
