#include "suites/copy/in_place.h"

#include "measure/host.h"

#include <stdlib.h>

static int by_address(const void *a, const void *b)
{
    const uintptr_t first = (uintptr_t)((const struct block *)a)->base;
    const uintptr_t second = (uintptr_t)((const struct block *)b)->base;
    return (first > second) - (first < second);
}

/* No page may be registered twice, so blocks that share one are registered together. */
static bool register_blocks(struct trial *t, const struct copy_side *side)
{
    const uintptr_t page = host_page_bytes();
    struct block *sorted = trial_memory(t, side->block_count, sizeof *sorted);
    memcpy(sorted, side->blocks, side->block_count * sizeof *sorted);
    qsort(sorted, side->block_count, sizeof *sorted, by_address);

    for (size_t i = 0; i < side->block_count;) {
        char *first = sorted[i].base;
        uintptr_t last = (uintptr_t)first;
        for (; i < side->block_count && (uintptr_t)sorted[i].base / page <= last / page; i++)
            last = (uintptr_t)sorted[i].base + size_max(sorted[i].bytes, 1) - 1;
        CHECK(cudaHostRegister(first, last - (uintptr_t)first + 1, cudaHostRegisterMapped));
        trial_defer(t, cudaHostUnregister, first);
    }
    return true;
}

static bool translate(struct trial *t, const struct copy_job *job, struct piece *pieces)
{
    const struct copy_side *side = copy_host_side(job);
    char **mapped = trial_memory(t, side->block_count, sizeof *mapped);
    for (size_t i = 0; i < side->block_count; i++)
        CHECK(cudaHostGetDevicePointer((void **)&mapped[i], side->blocks[i].base, 0));

    for (size_t i = 0; i < job->count; i++) {
        struct piece *piece = &pieces[i];
        *piece = job->pieces[i];
        if (copy_is_upload(job))
            piece->from =
                mapped[piece->from_block] + (piece->from - side->blocks[piece->from_block].base);
        else
            piece->to = mapped[piece->to_block] + (piece->to - side->blocks[piece->to_block].base);
    }
    return true;
}

const struct piece *in_place_register(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    struct piece *pieces = trial_memory(t, job->count, sizeof *pieces);
    return register_blocks(t, copy_host_side(job)) && translate(t, job, pieces) ? pieces : NULL;
}
