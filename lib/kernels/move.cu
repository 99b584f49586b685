#include "bytes.cuh"

#include <cstring>

constexpr unsigned thread_bytes = loads_in_flight * vector_bytes;
constexpr unsigned largest_batch = 512; /* of moves, which a block fetches in one access */
constexpr unsigned few_moves = 16;      /* for a shorter list of arguments, which launches sooner */

template <unsigned capacity>
struct MoveList {
    move list[capacity];
};

struct Grid {
    size_t blocks;
    unsigned threads, batch, team; /* `threads` are those of a block that work */
    unsigned run;                  /* of adjacent parts that a gentle block takes at a time */
    float vector_ns;               /* between a block's 16-byte writes; 0 for no limit */
};

/* False for an index out of range. */
static __device__ bool look_up(const pool &side, uint64_t row_bytes, uint64_t &address)
{
    const auto base = reinterpret_cast<uint64_t>(side.base);
    if (!base)
        return true;
    const uint64_t offset = address - base, row = offset / (row_bytes + 1);
    const uint64_t index = index_at(&side, row);
    address = base + index * side.pitch + (offset - row * (row_bytes + 1));
    return index < side.rows;
}

struct Copy {
    uint64_t to, from, bytes;
};

static __device__ Copy unpack(const move packed)
{
    constexpr uint64_t address = (uint64_t{1} << MOVE_ADDRESS_BITS) - 1;
    return {packed.to & address, packed.from & address,
            (packed.to >> MOVE_ADDRESS_BITS | packed.from >> MOVE_ADDRESS_BITS << MOVE_SIZE_BITS) +
                1};
}

static __device__ Copy whole_row(size_t row, const lookup &rows)
{
    const uint64_t offset = row * (rows.row_bytes + 1);
    return {reinterpret_cast<uint64_t>(rows.pools[0].base) + offset,
            reinterpret_cast<uint64_t>(rows.pools[1].base) + offset, rows.row_bytes};
}

/* It is empty beyond the end of a move that is shorter than others. */
static __device__ Copy part_of(const Copy &whole, size_t part)
{
    const size_t at = part * PART_BYTES;
    return {whole.to + at, whole.from + at,
            at < whole.bytes ? size_min(whole.bytes - at, PART_BYTES) : 0};
}

static __device__ Copy resolve(Copy copy, const lookup &rows)
{
    if (!look_up(rows.pools[0], rows.row_bytes, copy.to) ||
        !look_up(rows.pools[1], rows.row_bytes, copy.from)) {
        *rows.left_out = 1;
        copy.from = copy.to + rows.final_offset;
        copy.bytes = rows.final_offset ? copy.bytes : 0;
    }
    return copy;
}

/* The first of `count` parts for the whole warp. Taking them as it gets free keeps every warp's
 * loads in flight, however the parts' sizes and the waits at the gates differ. */
static __device__ unsigned claim_parts(unsigned *claimed, unsigned count)
{
    const unsigned to_last_lane = warp_threads - 1 - threadIdx.x % warp_threads;
    return __shfl_down_sync(~0U, to_last_lane ? 0 : atomicAdd(claimed, count), to_last_lane);
}

/* A block takes a batch of parts at a time, and a team of its threads works on each. */
template <unsigned capacity, bool gentle>
static __global__ void __launch_bounds__(gentle_threads)
    gpucopy_moves(const moves work, Grid grid, next_start next, const MoveList<capacity> arguments)
{
    __shared__ Copy copies[largest_batch];
    __shared__ unsigned claimed;
    const unsigned batch = grid.batch, team = grid.team, teams = grid.threads / team;
    begin_kernel(next);
    if (gentle && threadIdx.x < block_gates)
        gcp_gates[threadIdx.x] = 0;

    const size_t count = work.count * work.parts, step = size_t{gridDim.x} * batch;
    for (size_t first = 0; first < count; first += step) {
        const unsigned run = gentle ? grid.run : batch, runs = gentle ? threadIdx.x / run : 0;
        const size_t part = first + size_t{runs * gridDim.x + blockIdx.x} * run + threadIdx.x % run;
        if (threadIdx.x < batch && part >= count) {
            copies[threadIdx.x] = {};
        } else if (threadIdx.x < batch) {
            const size_t i = work.parts > 1 ? part / work.parts : part;
            const Copy whole = work.source == MOVES_IN_TABLE ? unpack(work.list[i])
                               : work.source == MOVES_COPIED ? unpack(arguments.list[i])
                                                             : whole_row(i, work.lookup);
            copies[threadIdx.x] = resolve(
                work.parts > 1 ? part_of(whole, part - i * work.parts) : whole, work.lookup);
        }
        if (gentle && threadIdx.x == 0) {
            claimed = teams;
            gcp_next_write_ns = clock_ns();
        }
        __syncthreads();

        const unsigned within_warp = threadIdx.x % warp_threads / team;
        for (unsigned turn = threadIdx.x / team - within_warp;
             turn < batch && threadIdx.x < grid.threads;) {
            const unsigned k = turn + within_warp;
            if (k < batch) // NOLINTNEXTLINE(performance-no-int-to-ptr): a move holds numbers
                copy_bytes((unsigned char *)copies[k].to, (const unsigned char *)copies[k].from,
                           static_cast<int>(copies[k].bytes), work.reads_host,
                           static_cast<int>(threadIdx.x % team), static_cast<int>(team),
                           gentle ? grid.vector_ns : 0);
            if (gentle) /* lanes that waited at a gate would else fall behind for good */
                __syncwarp(~0U);
            turn = gentle && team <= warp_threads ? claim_parts(&claimed, warp_threads / team)
                                                  : turn + teams;
        }
        if (first + step < count)
            __syncthreads();
    }
    end_kernel(next);
}

/* The least power of two that takes an average part in one round of loads, within limits. */
static unsigned team_for(size_t count, size_t bytes, unsigned most)
{
    unsigned team = least_team;
    while (team < bytes / count / thread_bytes && team < most)
        team *= 2;
    return team;
}

/* For `count` parts of `bytes` in all. */
static Grid soonest_grid(size_t count, size_t bytes, size_t blocks)
{
    const unsigned team = team_for(count, bytes, block_threads);
    unsigned batch = block_threads / team;
    while (blocks && batch < block_threads && count > blocks * batch)
        batch += block_threads / team;
    return {size_min(size_divide_up(count, batch), most_blocks), block_threads, batch, team};
}

/* Other kernels stall more from traffic queued for PCIe than from the SMs taken, so the grid is
 * sized to keep just the allowed bytes in flight. Beside busy memory each SM gets an equal share of
 * accesses, which a block must not split with another. So it is launched with enough threads to
 * take all of an SM's registers, even if only half of them work. */
static Grid gentle_grid(size_t count, size_t bytes, const load &allowed)
{
    const unsigned threads = allowed.fewest_sms ? gentle_threads : gentle_threads / 2;
    unsigned team = team_for(count, bytes, warp_threads);

    /* A part's last round of loads is seldom full, so add blocks: up to 1.5 times as many. */
    const size_t part = size_divide_up(bytes, count), full = size_t{team} * thread_bytes;
    const size_t round = size_max(size_divide_up(part, size_divide_up(part, full)), full * 2 / 3);
    size_t blocks = size_divide_up(size_divide_up(allowed.in_flight_bytes, round) * team, threads);
    while (team < block_threads && count * team < blocks * threads)
        team *= 2;
    blocks = size_min(blocks, size_divide_up(count * team, threads));

    /* Blocks take short runs in turn, so that a list sorted by size gives each as many bytes. */
    const size_t batches = blocks * size_divide_up(count, blocks * largest_batch);
    const unsigned run = count < batches * warp_threads ? 1 : 4;
    const unsigned batch = static_cast<unsigned>(size_divide_up(count, batches * run)) * run;
    const auto pace = static_cast<float>(allowed.bytes_a_us) / static_cast<float>(blocks);
    return {blocks, threads, batch, team, run, pace > 0 ? 1e3F * vector_bytes / pace : 0};
}

template <unsigned capacity>
static cudaError_t launch_with(const moves &work, const launch &how)
{
    const size_t count = work.count * work.parts;
    const bool gentle = how.load.in_flight_bytes > 0;
    const Grid grid = gentle ? gentle_grid(count, work.bytes, how.load)
                             : soonest_grid(count, work.bytes, how.blocks);
    MoveList<capacity> arguments = {};
    if (work.source == MOVES_COPIED)
        memcpy(arguments.list, work.list, work.count * sizeof(move));
    return queue_kernel(gentle ? gpucopy_moves<capacity, true> : gpucopy_moves<capacity, false>,
                        grid.blocks, gentle ? gentle_threads : block_threads, how, work, grid,
                        how.next, arguments);
}

cudaError_t gcp_launch_moves(const moves *moves, launch launch)
{
    if (moves->source == MOVES_IN_TABLE && reinterpret_cast<uintptr_t>(moves->list) % LINE_BYTES)
        return cudaErrorInvalidValue;
    if (moves->source == MOVES_COPIED && moves->count > few_moves)
        return launch_with<MOVES_AS_ARGUMENTS>(*moves, launch);
    return launch_with<few_moves>(*moves, launch);
}

/* The device's age does not tell: it may be running code that was compiled for an older one. */
cudaError_t gcp_kernels_can_overlap(bool *can)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, gpucopy_moves<few_moves, false>);
    *can = attributes.ptxVersion >= 90;
    return status;
}
