#include "kernels/array.cuh"

template <unsigned count, typename T>
static __device__ void add_at(T *out, T *a, T *b)
{
    const pack<T, count> left = pack_at<count>(a), right = pack_at<count>(b);
    pack<T, count> sum;
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        sum.item[i] = static_cast<T>(left.item[i] + right.item[i]);
    pack_at<count>(out) = sum;
}

/* Rows have `width` elements, but for the last, which ends with the array's `elements`. */
template <typename Rows, unsigned count>
static __global__ void add(Rows a, Rows b, Rows out, size_t width, size_t elements, cover area)
{
    const place at = area.here();
    const size_t x = at.x * count;
    if (x >= width || at.y * width + x >= elements)
        return;
    const size_t left = elements - at.y * width, end = left < width ? left : width;
    if (x + count <= end)
        add_at<count>(out[at.y] + x, a[at.y] + x, b[at.y] + x);
    else
        for (size_t i = x; i < end; i++)
            add_at<1>(out[at.y] + i, a[at.y] + i, b[at.y] + i);
}

cudaError_t launch_add(const array_call *given, cudaStream_t stream)
{
    array_call call = *given;
    const size_t elements = call.width * call.height * call.depth;

    /* Without padding, tuned code takes the whole array, or each chunk, as one long row. */
    if (call.code == CODE_TUNED && call.packed) {
        const bool chunked = call.finder == ROWS_BY_CHUNK;
        call.width = chunked ? call.width * call.a.chunk_rows : elements;
        call.finder = chunked ? ROWS_BY_TABLE : call.finder;
        call.aligned = true;
    }
    return with_rows_and_packs(call, [&](auto rows, auto count) {
        using Rows = decltype(rows);
        const cover area = cover_for(call.code, parts(call.width, count),
                                     parts(elements, call.width), block_threads);
        return launch(add<Rows, count>, grid_of(area.blocks), area.block, stream, Rows{call.a},
                      Rows{call.b}, Rows{call.out}, call.width, elements, area);
    });
}
