#include "kernels/move.h"

#include "kernels/grid.cuh"

#include <overlap.cuh>

constexpr int vector_bytes = sizeof(uint4), line_bytes = 128;
constexpr int loads_in_flight = 4;
constexpr unsigned least_team = line_bytes / vector_bytes;

/* A block fetches its moves in one access, best a whole line of them. */
constexpr unsigned moves_a_line = line_bytes / sizeof(move);
constexpr unsigned most_moves_a_block = block_threads / least_team;

/* The 16 bytes that start `shift` bytes into `low`, and go on in `high`. */
static __device__ uint4 splice(uint4 low, uint4 high, unsigned shift)
{
    if (shift & 8) {
        low = {low.z, low.w, high.x, high.y};
        high = {high.z, high.w, 0, 0};
    }
    if (shift & 4) {
        low = {low.y, low.z, low.w, high.x};
        high.x = high.y;
    }
    const unsigned bits = shift % 4 * 8;
    return {__funnelshift_r(low.x, low.y, bits), __funnelshift_r(low.y, low.z, bits),
            __funnelshift_r(low.z, low.w, bits), __funnelshift_r(low.w, high.x, bits)};
}

/* `lane` may be negative: such a thread sits out its first access. */
template <bool shifted>
static __device__ void copy_vectors(uint4 *to, const uint4 *from, int count, unsigned shift,
                                    int lane, int team)
{
    for (int first = lane; first < count; first += loads_in_flight * team) {
        uint4 low[loads_in_flight] = {}, high[loads_in_flight] = {};
#pragma unroll
        for (int k = 0; k < loads_in_flight; k++) {
            const int i = first + k * team;
            if (i >= 0 && i < count) {
                low[k] = __ldg(from + i);
                if (shifted)
                    high[k] = __ldg(from + i + 1);
            }
        }
#pragma unroll
        for (int k = 0; k < loads_in_flight; k++) {
            const int i = first + k * team;
            if (i >= 0 && i < count)
                to[i] = shifted ? splice(low[k], high[k], shift) : low[k];
        }
    }
}

static __device__ int offset_in(const void *address, int unit)
{
    return static_cast<int>(reinterpret_cast<uintptr_t>(address) % static_cast<unsigned>(unit));
}

/* Whole aligned vectors in the middle, single bytes at the ends; nothing outside is even read. */
static __device__ void copy_bytes(unsigned char *to, const unsigned char *from, int bytes,
                                  bool reads_host, int lane, int team)
{
    int head = (vector_bytes - offset_in(to, vector_bytes)) % vector_bytes;
    const int shift = (offset_in(from, vector_bytes) + head) % vector_bytes;
    if (head < shift)
        head += vector_bytes;
    const int overhang = shift ? vector_bytes - shift : 0;
    const int vectors = bytes > head + overhang ? (bytes - head - overhang) / vector_bytes : 0;

    if (vectors > 0) {
        auto *wide_to = reinterpret_cast<uint4 *>(to + head);
        const auto *wide_from = reinterpret_cast<const uint4 *>(from + head - shift);
        /* An access that straddles two lines of host memory costs two requests on the link. */
        const int skew = offset_in(reads_host ? wide_from : wide_to, line_bytes) / vector_bytes;
        if (shift)
            copy_vectors<true>(wide_to, wide_from, vectors, static_cast<unsigned>(shift),
                               lane - skew, team);
        else
            copy_vectors<false>(wide_to, wide_from, vectors, 0, lane - skew, team);
    }

    const int middle = vectors * vector_bytes;
    for (int i = lane; i < bytes - middle; i += team) {
        const int at = i < head ? i : i + middle;
        to[at] = __ldg(from + at);
    }
}

static __device__ unsigned char *address_in(uint64_t field)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds addresses as numbers
    return reinterpret_cast<unsigned char *>(field & ((uint64_t{1} << MOVE_ADDRESS_BITS) - 1));
}

/* A block takes `moves_a_block` moves, and `team` of its threads work on each. */
static __global__ void __launch_bounds__(block_threads)
    run_moves(const uint4 *table, size_t count, unsigned moves_a_block, unsigned team,
              bool reads_host)
{
    __shared__ uint4 moves[most_moves_a_block];
    let_next_kernel_start();
    const size_t first = size_t{blockIdx.x} * moves_a_block;
    const size_t mine = count - first < moves_a_block ? count - first : moves_a_block;
    if (threadIdx.x < mine)
        moves[threadIdx.x] = table[first + threadIdx.x];
    __syncthreads();

    for (unsigned i = threadIdx.x / team; i < mine; i += block_threads / team) {
        const uint64_t to = uint64_t{moves[i].y} << 32 | moves[i].x;
        const uint64_t from = uint64_t{moves[i].w} << 32 | moves[i].z;
        const auto bytes =
            static_cast<int>(to >> MOVE_ADDRESS_BITS | from >> MOVE_ADDRESS_BITS << 8);
        copy_bytes(address_in(to), address_in(from), bytes, reads_host,
                   static_cast<int>(threadIdx.x % team), static_cast<int>(team));
    }
    if (blockIdx.x + 1 == gridDim.x && threadIdx.x == 0)
        await_previous_kernel();
}

cudaError_t launch_moves(const move *table, size_t count, size_t bytes, bool reads_host,
                         bool overlaps, cudaStream_t stream)
{
    /* Enough to fill any GPU; only beyond that does a team take several moves. */
    constexpr size_t ample_blocks = 1024;

    const unsigned team =
        team_for(bytes / count / (size_t{loads_in_flight} * vector_bytes), least_team);
    unsigned moves_a_block = block_threads / team;
    while (moves_a_block < moves_a_line && count / moves_a_block >= 2 * ample_blocks)
        moves_a_block *= 2;

    const auto blocks = static_cast<unsigned>(parts(count, moves_a_block));
    const auto *rows = reinterpret_cast<const uint4 *>(table);
    if (overlaps)
        return launch_overlapping(run_moves, blocks, block_threads, stream, rows, count,
                                  moves_a_block, team, reads_host);
    return launch_together(run_moves, blocks, block_threads, stream, rows, count, moves_a_block,
                           team, reads_host);
}
