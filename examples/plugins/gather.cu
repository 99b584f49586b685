/* A kernel as a plug-in: a block for each piece, which reads its list from pinned memory. */
#include <cstdint>
#include <gpubench/plugin.h>

static __global__ void gather(const gpubench_piece *pieces)
{
    const gpubench_piece piece = pieces[blockIdx.x];
    const bool aligned = ((uintptr_t)piece.to | (uintptr_t)piece.from) % sizeof(uint4) == 0;
    const size_t words = aligned ? piece.bytes / sizeof(uint4) : 0;
    for (size_t i = threadIdx.x; i < words; i += blockDim.x)
        ((uint4 *)piece.to)[i] = ((const uint4 *)piece.from)[i];
    for (size_t i = words * sizeof(uint4) + threadIdx.x; i < piece.bytes; i += blockDim.x)
        ((char *)piece.to)[i] = ((const char *)piece.from)[i];
}

static cudaError_t open_list(void **list, gpubench_case *job)
{
    if (job->from == GPUBENCH_PAGEABLE || job->to == GPUBENCH_PAGEABLE)
        return gpubench_decline(job, "a kernel cannot access pageable memory");
    return cudaMallocHost(list, job->count * sizeof(gpubench_piece));
}

static cudaError_t copy(void *list, const gpubench_piece *pieces, size_t count, cudaStream_t stream)
{
    memcpy(list, pieces, count * sizeof *pieces);
    gather<<<(unsigned)count, 256, 0, stream>>>((const gpubench_piece *)list);
    return cudaGetLastError();
}

static const gpubench_copy_strategy copies[] = {{
    .name = "gather",
    .summary = "One kernel, with a block for each piece",
    .open = open_list,
    .copy = copy,
    .close = cudaFreeHost,
}};

GPUBENCH_PLUGIN(.copies = copies, .copy_count = 1);
