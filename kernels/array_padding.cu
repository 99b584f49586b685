#include "kernels/array.cuh"

template <typename T>
using pitched = rows_of<T, ROWS_BY_PITCH>;

template <typename T>
static __global__ void repitch(pitched<T> to, pitched<T> from, size_t width, size_t rows,
                               cover area)
{
    const place at = area.here();
    if (at.x < width && at.y < rows)
        to[at.y][at.x] = from[at.y][at.x];
}

template <typename T>
static cudaError_t repitch_as(array_view to, array_view from, size_t bytes, size_t rows,
                              cudaStream_t stream)
{
    const cover area = cover_for(CODE_TUNED, bytes / sizeof(T), rows, block_threads);
    return launch(repitch<T>, grid_of(area.blocks), area.block, stream, pitched<T>{to},
                  pitched<T>{from}, bytes / sizeof(T), rows, area);
}

cudaError_t launch_repitch(array_view to, array_view from, size_t bytes, size_t rows,
                           cudaStream_t stream)
{
    const size_t sizes = bytes | to.pitch | from.pitch;
    if (sizes % sizeof(uint4) == 0)
        return repitch_as<uint4>(to, from, bytes, rows, stream);
    if (sizes % sizeof(unsigned) == 0)
        return repitch_as<unsigned>(to, from, bytes, rows, stream);
    return repitch_as<unsigned char>(to, from, bytes, rows, stream);
}

/* One warp per row. */
static __global__ void check_padding(pitched<unsigned char> array, size_t bytes, size_t rows,
                                     unsigned char filler, int *disturbed)
{
    for (size_t row = grid_thread() / warp_threads; row < rows;
         row += grid_threads() / warp_threads)
        for (size_t i = bytes + threadIdx.x % warp_threads; i < array.view.pitch; i += warp_threads)
            if (array[row][i] != filler)
                *disturbed = 1;
}

cudaError_t launch_check_padding(array_view array, size_t bytes, size_t rows, unsigned char filler,
                                 int *disturbed, cudaStream_t stream)
{
    return launch(check_padding, looping_blocks(rows * warp_threads), block_threads, stream,
                  pitched<unsigned char>{array}, bytes, rows, filler, disturbed);
}
