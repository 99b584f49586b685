/* A user's routine whose builds differ: with -DEXTRA=10 it copies 10% of the pieces twice. */
#include <gpubench/plugin.h>

#ifndef EXTRA
#define EXTRA 0
#endif

static cudaError_t copy(void *state, const struct gpubench_piece *pieces, size_t count,
                        cudaStream_t stream)
{
    (void)state;
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < count + count * EXTRA / 100 && !status; i++) {
        /* Repeats come from the middle: those near an end would be found in the cache. */
        const struct gpubench_piece *piece = &pieces[i < count ? i : (i + count / 2) % count];
        status = cudaMemcpyAsync(piece->to, piece->from, piece->bytes, cudaMemcpyDefault, stream);
    }
    return status;
}

static const struct gpubench_copy_strategy copies[] = {{.name = "mine", .copy = copy}};

GPUBENCH_PLUGIN(.copies = copies, .copy_count = 1);
