/* An allocator with state: buffers of one size come from a list of free slots in one block. */
#include <gpubench/plugin.h>
#include <stdlib.h>

struct slab {
    void *block;
    size_t free_count;
    void *free[];
};

static cudaError_t open_slab(void **state, struct gpubench_case *job)
{
    if (job->to != GPUBENCH_DEVICE)
        return gpubench_decline(job, "only for device memory");
    if (gpubench_param(job, "sizes") || gpubench_param(job, "replay"))
        return gpubench_decline(job, "only for buffers of one size");
    if (strcmp(gpubench_param(job, "threads"), "1") != 0)
        return gpubench_decline(job, "its list has no lock");
    if (strcmp(gpubench_param(job, "streams"), "1") != 0)
        return gpubench_decline(job, "it would give a slot to one stream while another uses it");

    const size_t slot_bytes = (strtoull(gpubench_param(job, "size"), NULL, 10) + 255) / 256 * 256;
    struct slab *slab = malloc(sizeof *slab + job->count * sizeof(void *));
    const cudaError_t status =
        slab ? cudaMalloc(&slab->block, job->count * slot_bytes) : cudaErrorMemoryAllocation;
    if (status) {
        free(slab);
        return status;
    }
    for (slab->free_count = 0; slab->free_count < job->count; slab->free_count++)
        slab->free[slab->free_count] = (char *)slab->block + slab->free_count * slot_bytes;
    *state = slab;
    return cudaSuccess;
}

static cudaError_t allocate(void *state, void **memory, size_t bytes, cudaStream_t stream)
{
    (void)bytes, (void)stream;
    struct slab *slab = state;
    if (slab->free_count == 0)
        return cudaErrorMemoryAllocation;
    *memory = slab->free[--slab->free_count];
    return cudaSuccess;
}

static cudaError_t release(void *state, void *memory, size_t bytes, cudaStream_t stream)
{
    (void)bytes, (void)stream;
    struct slab *slab = state;
    slab->free[slab->free_count++] = memory;
    return cudaSuccess;
}

static cudaError_t close_slab(void *state)
{
    struct slab *slab = state;
    const cudaError_t status = cudaFree(slab->block);
    free(slab);
    return status;
}

static const struct gpubench_alloc_strategy allocs[] = {{
    .name = "slab",
    .summary = "Free slots of one size in one block",
    .open = open_slab,
    .allocate = allocate,
    .release = release,
    .close = close_slab,
}};

GPUBENCH_PLUGIN(.allocs = allocs, .alloc_count = 1);
