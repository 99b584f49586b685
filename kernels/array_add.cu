#include "kernels/array.cuh"

/* Rows have `width` elements, but for the last, which ends with the array's `elements`.
 * A thread takes `strip` packs of a row, `step` elements apart. */
template <typename Rows, unsigned count, unsigned strip>
static __global__ void add(Rows a, Rows b, Rows out, size_t width, size_t elements, cover area)
{
    using T = typename Rows::element;
    const place at = area.here();
    const size_t x = (at.x * strip - (strip - 1) * size_t{threadIdx.x}) * count;
    const size_t step = size_t{blockDim.x} * count;
    if (x >= width || at.y * width + x >= elements)
        return;
    const size_t rest = elements - at.y * width, end = rest < width ? rest : width;
    T *left = a[at.y], *right = b[at.y], *sum = out[at.y];

    pack<T, count> sums[strip] = {};
#pragma unroll
    for (unsigned k = 0; k < strip; k++)
        if (const size_t first = x + k * step; first + count <= end)
            sums[k] = pack_at<count>(left + first) + pack_at<count>(right + first);
#pragma unroll
    for (unsigned k = 0; k < strip; k++)
        if (const size_t first = x + k * step; first + count <= end)
            pack_at<count>(sum + first) = sums[k];
        else if (count > 1)
            for (size_t i = first; i < end; i++)
                sum[i] = static_cast<T>(left[i] + right[i]);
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
    return with_variant(call, [&](auto rows, auto count, auto strip) {
        using Rows = decltype(rows);
        const cover area = cover_for(call.code, parts(call.width, size_t{count} * strip),
                                     parts(elements, call.width), block_threads);
        return launch(add<Rows, count, strip>, grid_of(area.blocks), area.block, stream,
                      Rows{call.a}, Rows{call.b}, Rows{call.out}, call.width, elements, area);
    });
}
