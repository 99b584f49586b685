#include "grid.cuh"

/* Arguments cost a launch time by their size, so there are two sizes. */
constexpr unsigned few_spans = 6;

/* More would only queue for PCIe, and in no useful order. */
constexpr size_t pcie_blocks = 64;

/* A tile is what a block copies in one round of loads. */
template <unsigned capacity>
struct SpanList {
    size_t tiles;
    size_t end_tiles[capacity]; /* of each span */
    span spans[capacity];
};

template <typename Unit>
static __device__ void copy_tile(const span &box, size_t tile)
{
    const size_t first = tile * blockDim.x * loads_in_flight + threadIdx.x;
    Unit units[loads_in_flight] = {};
    char *places[loads_in_flight] = {};
#pragma unroll
    for (unsigned k = 0; k < loads_in_flight; k++) {
        const size_t i = first + size_t{k} * blockDim.x;
        if (i >= box.count)
            continue;
        const size_t row = (box.first + i) / box.width, z = row / box.height;
        const size_t x = (box.first + i - row * box.width) * sizeof(Unit), y = row - z * box.height;
        units[k] = __ldg(reinterpret_cast<const Unit *>(box.from.start + z * box.from.slice_pitch +
                                                        y * box.from.pitch + x));
        places[k] = box.to.start + z * box.to.slice_pitch + y * box.to.pitch + x;
    }
#pragma unroll
    for (unsigned k = 0; k < loads_in_flight; k++)
        if (places[k])
            *reinterpret_cast<Unit *>(places[k]) = units[k];
}

template <unsigned capacity>
static __global__ void __launch_bounds__(gentle_threads)
    gpucopy_spans(const SpanList<capacity> work, next_start next)
{
    begin_kernel(next);
    unsigned i = 0;
    for (size_t tile = blockIdx.x; tile < work.tiles; tile += gridDim.x) {
        while (tile >= work.end_tiles[i])
            i++;
        const span box = work.spans[i];
        const size_t own_tile = i ? tile - work.end_tiles[i - 1] : tile;
        if (box.unit_bytes == 16)
            copy_tile<uint4>(box, own_tile);
        else if (box.unit_bytes == 8)
            copy_tile<uint2>(box, own_tile);
        else if (box.unit_bytes == 4)
            copy_tile<unsigned>(box, own_tile);
        else if (box.unit_bytes == 2)
            copy_tile<unsigned short>(box, own_tile);
        else
            copy_tile<unsigned char>(box, own_tile);
    }
    end_kernel(next);
}

template <unsigned capacity>
static cudaError_t launch_with(const span *spans, size_t count, const launch &how)
{
    /* Nothing here limits a download's writes, so it keeps only a fifth as much in flight. */
    const size_t load = size_divide_up(how.load.in_flight_bytes, how.load.bytes_a_us ? 5 : 1);
    const unsigned threads = load ? gentle_threads : block_threads;
    SpanList<capacity> work = {};
    size_t units = 0, bytes = 0;
    for (size_t i = 0; i < count; i++) {
        work.spans[i] = spans[i];
        work.end_tiles[i] = work.tiles +=
            size_divide_up(spans[i].count, size_t{threads} * loads_in_flight);
        units += spans[i].count;
        bytes += spans[i].count * spans[i].unit_bytes;
    }
    /* Narrow units need more blocks for as many bytes in flight. */
    const size_t blocks = load && bytes ? size_divide_up(load, gentle_block_bytes) *
                                              size_divide_up(units * sizeof(uint4), bytes)
                          : how.crosses_pcie ? pcie_blocks
                                             : most_blocks;
    return queue_kernel(gpucopy_spans<capacity>, count ? size_min(work.tiles, blocks) : 1, threads,
                        how, work, how.next);
}

cudaError_t gcp_launch_spans(const span *spans, size_t count, launch launch)
{
    return count <= few_spans ? launch_with<few_spans>(spans, count, launch)
                              : launch_with<MOST_SPANS>(spans, count, launch);
}
