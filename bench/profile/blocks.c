#include "profile/blocks.h"

#include "base/memory.h"

#include <search.h>
#include <stdlib.h>

struct block {
    uint64_t start, end;
    enum recorded_memory memory;
};

/* Blocks that overlap are equal. */
static int by_place(const void *a, const void *b)
{
    const struct block *x = a, *y = b;
    return (x->start >= y->end) - (x->end <= y->start);
}

static struct block *block_over(const struct blocks *blocks, uint64_t start, uint64_t bytes)
{
    const struct block wanted = {start, size_add(start, size_max(bytes, 1))};
    struct block *const *found = tfind(&wanted, &blocks->tree, by_place);
    return found ? *found : NULL;
}

void blocks_follow(struct blocks *blocks, const struct call_record *call)
{
    if (call->kind > RECORDED_FREE || call->flags & RECORDED_HANDLE)
        return;
    /* Any block that a new one overlaps was released without a free, when its context was
     * destroyed. */
    const struct recorded_piece *piece = &call->piece;
    for (struct block *old; (old = block_over(blocks, piece->to, piece->bytes));) {
        tdelete(old, &blocks->tree, by_place);
        free(old);
    }
    const struct block added = {piece->to, size_add(piece->to, piece->bytes), call->to_memory};
    if (call->kind == RECORDED_ALLOCATE && added.end > added.start) {
        struct block *block = memory_new(1, sizeof *block);
        *block = added;
        memory_require(tsearch(block, &blocks->tree, by_place));
    }
}

enum recorded_memory blocks_memory(const struct blocks *blocks, uint64_t address,
                                   enum recorded_memory said)
{
    const struct block *block = block_over(blocks, address, 1);
    return block ? block->memory : said == MEMORY_HOST ? MEMORY_PAGEABLE : said;
}

void blocks_free(struct blocks *blocks)
{
    tdestroy(blocks->tree, free);
    blocks->tree = NULL;
}
