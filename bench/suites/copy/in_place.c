#include "suites/copy/in_place.h"

#include "measure/host.h"

#include <stdlib.h>

static int by_address(const void *a, const void *b)
{
    const uintptr_t first = (uintptr_t)((const struct block *)a)->base;
    const uintptr_t second = (uintptr_t)((const struct block *)b)->base;
    return (first > second) - (first < second);
}

static bool register_range(struct trial *t, const struct copy_side *side, char *first, size_t bytes)
{
    const bool read_only = side->backing == SIDE_FILE;
    const cudaError_t status = cudaHostRegister(
        first, bytes, cudaHostRegisterMapped | (read_only ? cudaHostRegisterReadOnly : 0));
    if (read_only && (status == cudaErrorNotSupported || status == cudaErrorInvalidValue))
        return trial_skip(t, "the driver refuses to register a read-only file: %s (%s)",
                          cudaGetErrorString(status), cudaGetErrorName(status));
    if (status == cudaErrorHostMemoryAlreadyRegistered && side->duplex)
        return trial_skip(t,
                          "the H2D and D2H buffers share a page, which cannot be registered twice");
    if (!ACCEPT("cudaHostRegister", status))
        return false;
    trial_defer(t, cudaHostUnregister, first);
    return true;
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
        if (!register_range(t, side, first, last - (uintptr_t)first + 1))
            return false;
    }
    return true;
}

bool in_place_register(struct trial *t, struct in_place *in_place)
{
    const struct copy_job *job = trial_job(t);
    const struct copy_side *side = copy_host_side(job);
    *in_place = (struct in_place){job};
    if (!side || side->kind != MEMORY_PAGEABLE)
        return trial_skip(t, "neither side is in pageable memory");
    if (side->backing == SIDE_FRESH)
        return trial_skip(t, "pages that are new in every iteration cannot be pinned beforehand");
    if (!trial_device(t)->can_register)
        return trial_skip(t, "this device cannot register host memory");
    if (!register_blocks(t, side))
        return false;

    char **mapped = trial_memory(t, side->block_count, sizeof *mapped);
    for (size_t i = 0; i < side->block_count; i++) {
        CHECK(cudaHostGetDevicePointer((void **)&mapped[i], side->blocks[i].base, 0));
        if (mapped[i] != side->blocks[i].base)
            in_place->mapped = mapped;
    }
    if (in_place->mapped)
        in_place->pieces = trial_memory(t, job->count, sizeof *in_place->pieces);
    return true;
}

const struct piece *in_place_pieces(const struct in_place *in_place)
{
    const struct copy_job *job = in_place->job;
    const struct copy_side *side = copy_host_side(job);
    if (!in_place->mapped)
        return job->pieces;
    for (size_t i = 0; i < job->count; i++) {
        const size_t block = side->block_count > 1 ? i : 0;
        struct piece *piece = &in_place->pieces[i];
        *piece = job->pieces[i];
        if (copy_is_upload(job))
            piece->from = in_place->mapped[block] + (piece->from - side->blocks[block].base);
        else
            piece->to = in_place->mapped[block] + (piece->to - side->blocks[block].base);
    }
    return in_place->pieces;
}
