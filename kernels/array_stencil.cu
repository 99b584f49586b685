#include "kernels/array.cuh"

struct extent {
    size_t width, height, rows;
};

template <unsigned count, typename T>
static __device__ void add_pack(pack<T, count> &sum, T *first)
{
    const pack<T, count> addend = pack_at<count>(first);
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        sum.item[i] = static_cast<T>(sum.item[i] + addend.item[i]);
}

template <unsigned count, typename Rows>
static __device__ void stencil_at(Rows a, Rows out, extent size, size_t x, size_t row)
{
    using T = typename Rows::element;
    const bool flat = size.rows == size.height;
    const size_t y = flat ? row : row % size.height;
    T *middle = a[row];

    const pack<T, count> centre = pack_at<count>(middle + x);
    T line[count + 2];
    line[0] = middle[x > 0 ? x - 1 : x];
    line[count + 1] = middle[x + count < size.width ? x + count : x + count - 1];
    pack<T, count> sum = pack_at<count>(a[y > 0 ? row - 1 : row] + x);
    add_pack(sum, a[y + 1 < size.height ? row + 1 : row] + x);
    if (!flat) {
        add_pack(sum, a[row >= size.height ? row - size.height : row] + x);
        add_pack(sum, a[row + size.height < size.rows ? row + size.height : row] + x);
    }

#pragma unroll
    for (unsigned i = 0; i < count; i++)
        line[i + 1] = centre.item[i];
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        sum.item[i] = static_cast<T>(sum.item[i] + line[i] + line[i + 1] + line[i + 2]);
    pack_at<count>(out[row] + x) = sum;
}

template <typename Rows, unsigned count>
static __global__ void stencil(Rows a, Rows out, extent size, cover area)
{
    const place at = area.here();
    const size_t x = at.x * count;
    if (at.y >= size.rows)
        return;
    if (x + count <= size.width)
        stencil_at<count>(a, out, size, x, at.y);
    else
        for (size_t i = x; i < size.width; i++)
            stencil_at<1>(a, out, size, i, at.y);
}

cudaError_t launch_stencil(const array_call *call, cudaStream_t stream)
{
    /* A block several rows tall finds most neighbours in its own L1. */
    constexpr unsigned widest = 2 * warp_threads;

    const extent size = {call->width, call->height, call->height * call->depth};
    return with_rows_and_packs(*call, [&](auto rows, auto count) {
        using Rows = decltype(rows);
        const cover area = cover_for(call->code, parts(size.width, count), size.rows, widest);
        return launch(stencil<Rows, count>, grid_of(area.blocks), area.block, stream, Rows{call->a},
                      Rows{call->out}, size, area);
    });
}
