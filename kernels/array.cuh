/* What the array kernels share: finding a row, covering an array with threads, choosing a variant.
 */
#pragma once

#include "kernels/array.h"
#include "kernels/grid.cuh"

#include <climits>
#include <type_traits>

template <typename T, row_finder finder>
struct rows_of {
    using element = T;
    array_view view;

    __device__ T *operator[](size_t row) const
    {
        if (finder == ROWS_BY_PITCH)
            return reinterpret_cast<T *>(view.base + row * view.pitch);
        if (finder == ROWS_BY_TABLE)
            return reinterpret_cast<T *>(view.table[row]);
        return reinterpret_cast<T *>(view.table[row / view.chunk_rows] +
                                     row % view.chunk_rows * view.pitch);
    }
};

/* `count` elements that are loaded and stored in one access. */
template <typename T, unsigned count>
struct alignas(count * sizeof(T)) pack {
    T item[count];

    __device__ pack operator+(pack other) const
    {
#pragma unroll
        for (unsigned i = 0; i < count; i++)
            other.item[i] = static_cast<T>(item[i] + other.item[i]);
        return other;
    }
};

template <unsigned count, typename T>
__device__ pack<T, count> &pack_at(T *first)
{
    return *reinterpret_cast<pack<T, count> *>(first);
}

struct place {
    size_t x, y;
};

/* Covers an area with a 1D grid of blocks, since a grid's other dimensions end at 65,535. Threads
 * and blocks run along the rows, or else down the columns. */
struct cover {
    dim3 block;
    size_t blocks_along, blocks;
    bool down_columns;

    cover(size_t columns, size_t rows, unsigned threads_along, bool down)
        : block(threads_along, block_threads / threads_along),
          blocks_along(parts(down ? rows : columns, block.x)),
          blocks(blocks_along * parts(down ? columns : rows, block.y)), down_columns(down)
    {
    }

    __device__ place here() const
    {
        const auto along_count = static_cast<unsigned>(blocks_along);
        const size_t along = size_t{blockIdx.x % along_count} * blockDim.x + threadIdx.x;
        const size_t across = size_t{blockIdx.x / along_count} * blockDim.y + threadIdx.y;
        return down_columns ? place{across, along} : place{along, across};
    }
};

/* Untuned code has the usual 32 x 8 block; tuned code fits it to the row, up to `widest`. */
inline cover cover_for(array_code code, size_t columns, size_t rows, unsigned widest)
{
    const unsigned fitted = team_for(columns < widest ? columns : widest, 1);
    return {columns, rows, code == CODE_TUNED ? fitted : warp_threads, code == CODE_COLUMNS};
}

/* More blocks than a grid holds become none, which the launch refuses. */
inline dim3 grid_of(size_t blocks)
{
    return blocks <= INT_MAX ? static_cast<unsigned>(blocks) : 0;
}

/* Calls `use` with an empty rows_of the call's type and finder. */
template <typename T, typename Use>
cudaError_t with_finder(const array_call &call, Use use)
{
    if (call.finder == ROWS_BY_PITCH)
        return use(rows_of<T, ROWS_BY_PITCH>{});
    if (call.finder == ROWS_BY_TABLE)
        return use(rows_of<T, ROWS_BY_TABLE>{});
    return use(rows_of<T, ROWS_BY_CHUNK>{});
}

template <typename Use>
cudaError_t with_rows(const array_call &call, Use use)
{
    if (call.type == ELEMENT_F32)
        return with_finder<float>(call, use);
    if (call.type == ELEMENT_F64)
        return with_finder<double>(call, use);
    return with_finder<unsigned char>(call, use);
}

template <unsigned value>
using constant = std::integral_constant<unsigned, value>;

/* The same, with the elements in one of a thread's accesses, and the accesses that it keeps in
 * flight. Tuned code takes 16 bytes at once if the rows are aligned, and otherwise keeps more
 * accesses in flight. */
template <typename Use>
cudaError_t with_variant(const array_call &call, Use use)
{
    return with_rows(call, [&](auto rows) {
        constexpr unsigned wide = sizeof(uint4) / sizeof(typename decltype(rows)::element);
        if (call.code != CODE_TUNED)
            return use(rows, constant<1>{}, constant<1>{});
        if (call.aligned)
            return use(rows, constant<wide>{}, constant<2>{});
        return use(rows, constant<1>{}, constant<8>{});
    });
}
