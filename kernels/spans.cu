#include "kernels/spans.h"

#include "kernels/grid.cuh"

/* One warp per span. */
static __global__ void visit_spans(const span *spans, size_t count, span_task task, uint64_t seed,
                                   unsigned long long *first_wrong)
{
    for (size_t i = grid_thread() / warp_threads; i < count; i += grid_threads() / warp_threads) {
        const unsigned long long wrong =
            span_visit(spans[i], task, seed, threadIdx.x % warp_threads, warp_threads);
        if (wrong != SPAN_INTACT)
            atomicMin(first_wrong, wrong);
    }
}

cudaError_t launch_spans(const span *spans, size_t count, span_task task, uint64_t seed,
                         unsigned long long *first_wrong, cudaStream_t stream)
{
    return launch(visit_spans, looping_blocks(count * warp_threads), block_threads, stream, spans,
                  count, task, seed, first_wrong);
}
