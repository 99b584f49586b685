/* What a process has allocated or pinned at some moment, which says what kind of memory an address
 * is. Start from {0}. */
#pragma once

#include "recorder/format.h"

struct blocks {
    void *tree;
};

/* Follows an allocation or a free, and passes over any other call. */
void blocks_follow(struct blocks *blocks, const struct call_record *call);

/* `said` is what the call's arguments say. Memory of the host that is in no block is pageable. */
enum recorded_memory blocks_memory(const struct blocks *blocks, uint64_t address,
                                   enum recorded_memory said);

void blocks_free(struct blocks *blocks);
