#include "kernels/basics.h"

#include "kernels/grid.cuh"

static __global__ void spin(uint64_t ns)
{
    const unsigned long long began = device_clock_ns();
    while (device_clock_ns() - began < ns) {
    }
}

cudaError_t launch_spin(uint64_t ns, cudaStream_t stream)
{
    return launch(spin, 1, 1, stream, ns);
}

static __global__ void read_all(uint4 *zeros, size_t count)
{
    /* The store never happens, but the compiler cannot know that and must keep the loads. */
    for (size_t i = grid_thread(); i < count; i += grid_threads()) {
        const uint4 found = zeros[i];
        if (found.x | found.y | found.z | found.w)
            zeros[i].x = 0;
    }
}

cudaError_t launch_read(void *zeros, size_t bytes, cudaStream_t stream)
{
    const size_t count = bytes / sizeof(uint4);
    return launch(read_all, looping_blocks(count), block_threads, stream,
                  static_cast<uint4 *>(zeros), count);
}

static __global__ void accumulate(uint32_t *sum, const uint32_t *addend, size_t count)
{
    for (size_t i = grid_thread(); i < count; i += grid_threads())
        sum[i] += addend[i];
}

cudaError_t launch_accumulate(uint32_t *sum, const uint32_t *addend, size_t count,
                              cudaStream_t stream)
{
    return launch(accumulate, looping_blocks(count), block_threads, stream, sum, addend, count);
}
