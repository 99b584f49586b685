#include "kernels/array.cuh"

struct extent {
    size_t width, height, rows;
};

/* `count` columns of `strip` rows. Each row is loaded once and serves the rows beside it too. */
template <unsigned count, unsigned strip, bool flat, typename Rows>
static __device__ void stencil_at(Rows a, Rows out, extent size, size_t x, size_t top)
{
    using T = typename Rows::element;
    pack<T, count> column[strip + 2];
    T left[strip], right[strip];
#pragma unroll
    for (unsigned k = 0; k < strip + 2; k++) {
        const size_t wanted = top + k > 0 ? top + k - 1 : 0;
        T *line = a[wanted < size.rows ? wanted : size.rows - 1];
        column[k] = pack_at<count>(line + x);
        if (k > 0 && k <= strip) {
            left[k - 1] = x > 0 ? line[x - 1] : column[k].item[0];
            right[k - 1] = x + count < size.width ? line[x + count] : column[k].item[count - 1];
        }
    }

    size_t y = flat ? top : top % size.height;
#pragma unroll
    for (unsigned k = 0; k < strip; k++, y = y + 1 < size.height ? y + 1 : 0) {
        const size_t row = top + k;
        if (row >= size.rows)
            return;
        const pack<T, count> centre = column[k + 1];
        pack<T, count> sum = centre, before, after;
#pragma unroll
        for (unsigned i = 0; i < count; i++) {
            before.item[i] = i > 0 ? centre.item[i - 1] : left[k];
            after.item[i] = i + 1 < count ? centre.item[i + 1] : right[k];
        }
        sum = sum + before + after + (y > 0 ? column[k] : centre) +
              (y + 1 < size.height ? column[k + 2] : centre);
        if (!flat)
            sum = sum + pack_at<count>(a[row >= size.height ? row - size.height : row] + x) +
                  pack_at<count>(a[row + size.height < size.rows ? row + size.height : row] + x);
        pack_at<count>(out[row] + x) = sum;
    }
}

template <typename Rows, unsigned count, unsigned strip, bool flat>
static __global__ void __launch_bounds__(block_threads, 4)
    stencil(Rows a, Rows out, extent size, cover area)
{
    const place at = area.here();
    const size_t x = at.x * count, top = at.y * strip;
    if (top >= size.rows)
        return;
    if (x + count <= size.width)
        stencil_at<count, strip, flat>(a, out, size, x, top);
    else if (count > 1)
        for (size_t i = x; i < size.width; i++)
            stencil_at<1, strip, flat>(a, out, size, i, top);
}

cudaError_t launch_stencil(const array_call *call, cudaStream_t stream)
{
    /* A block several rows tall finds most neighbours in its own L1. */
    constexpr unsigned widest = 2 * warp_threads;

    const extent size = {call->width, call->height, call->height * call->depth};
    return with_variant(*call, [&](auto rows, auto count, auto strip) {
        using Rows = decltype(rows);
        const cover area =
            cover_for(call->code, parts(size.width, count), parts(size.rows, strip), widest);
        const auto kernel = call->depth == 1 ? stencil<Rows, count, strip, true>
                                             : stencil<Rows, count, strip, false>;
        return launch(kernel, grid_of(area.blocks), area.block, stream, Rows{call->a},
                      Rows{call->out}, size, area);
    });
}
