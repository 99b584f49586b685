/* The smallest plug-in: one cudaMemcpyAsync per piece. */
#include <gpubench/plugin.h>

static cudaError_t copy(void *state, const struct gpubench_piece *pieces, size_t count,
                        cudaStream_t stream)
{
    (void)state;
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < count && !status; i++)
        status = cudaMemcpyAsync(pieces[i].to, pieces[i].from, pieces[i].bytes, cudaMemcpyDefault,
                                 stream);
    return status;
}

static const struct gpubench_copy_strategy copies[] = {
    {.name = "loop", .summary = "One cudaMemcpyAsync per piece", .copy = copy}};

GPUBENCH_PLUGIN(.copies = copies, .copy_count = 1);
