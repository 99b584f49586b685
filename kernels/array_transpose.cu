#include "kernels/array.cuh"

constexpr unsigned tile_side = 64, tile_step = block_threads / tile_side;

template <typename Rows>
static __global__ void transpose(Rows a, Rows out, size_t width, size_t height, size_t rows,
                                 cover area)
{
    const place at = area.here();
    if (at.x >= width || at.y >= rows)
        return;
    const size_t slice = rows == height ? 0 : at.y / height;
    out[slice * width + at.x][at.y - slice * height] = a[at.y][at.x];
}

/* Through shared memory, so that both the reads and the writes run along rows. */
template <typename Rows>
static __global__ void __launch_bounds__(block_threads)
    transpose_tiles(Rows a, Rows out, size_t width, size_t height, unsigned across, unsigned down)
{
    using T = typename Rows::element;
    constexpr unsigned steps = tile_side / tile_step;

    /* The extra column puts a column's elements in different banks. */
    __shared__ T tile[tile_side][tile_side + 1];
    const size_t top = size_t{blockIdx.x % down} * tile_side;
    const size_t left = size_t{blockIdx.x / down % across} * tile_side;
    const size_t slice = blockIdx.x / down / across;

    /* All loads are issued before the first is needed. */
    T loaded[steps] = {};
#pragma unroll
    for (unsigned k = 0; k < steps; k++) {
        const unsigned y = threadIdx.y + k * tile_step;
        if (top + y < height && left + threadIdx.x < width)
            loaded[k] = a[slice * height + top + y][left + threadIdx.x];
    }
#pragma unroll
    for (unsigned k = 0; k < steps; k++)
        tile[threadIdx.y + k * tile_step][threadIdx.x] = loaded[k];
    __syncthreads();

#pragma unroll
    for (unsigned k = 0; k < steps; k++) {
        const unsigned x = threadIdx.y + k * tile_step;
        if (left + x < width && top + threadIdx.x < height)
            out[slice * width + left + x][top + threadIdx.x] = tile[threadIdx.x][x];
    }
}

cudaError_t launch_transpose(const array_call *call, cudaStream_t stream)
{
    const size_t width = call->width, height = call->height, rows = height * call->depth;
    return with_rows(*call, [&](auto kind) {
        using Rows = decltype(kind);
        /* A sliver of an array would leave nearly all of a tile's threads idle. */
        if (call->code == CODE_TUNED && width > tile_step && height > tile_step) {
            const size_t across = parts(width, tile_side), down = parts(height, tile_side);
            return launch_together(transpose_tiles<Rows>, grid_of(across * down * call->depth),
                                   dim3(tile_side, tile_step), stream, Rows{call->a},
                                   Rows{call->out}, width, height, static_cast<unsigned>(across),
                                   static_cast<unsigned>(down));
        }
        const cover area = cover_for(call->code, width, rows, block_threads);
        return launch(transpose<Rows>, grid_of(area.blocks), area.block, stream, Rows{call->a},
                      Rows{call->out}, width, height, rows, area);
    });
}
