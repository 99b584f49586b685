#include "bytes.cuh"

#include <cstring>

constexpr unsigned least_team = LINE_BYTES / vector_bytes;
constexpr unsigned thread_bytes = loads_in_flight * vector_bytes;

constexpr unsigned block_warps = gentle_threads / warp_threads;

/* A block fetches a batch of moves in one access, best of whole lines. */
constexpr unsigned moves_a_line = LINE_BYTES / sizeof(move), largest_batch = 512;

/* Arguments cost a launch time by their size, so there are two sizes. */
constexpr unsigned few_moves = 16;

template <unsigned capacity>
struct MoveList {
    move list[capacity];
};

struct Grid {
    size_t blocks;
    unsigned threads, batch, team;
    unsigned gates; /* of a block; 0 if its writes need none */
};

/* False for an index out of range. */
static __device__ bool look_up(const pool &side, uint64_t row_bytes, uint64_t &address)
{
    if (!side.base)
        return true;
    const uint64_t row = address / row_bytes, index = index_at(side, row);
    address = side.base + index * side.pitch + (address - row * row_bytes);
    return index < side.rows;
}

struct Copy {
    uint64_t to, from, bytes;
};

static __device__ Copy unpack(const move &packed)
{
    constexpr uint64_t address = (uint64_t{1} << MOVE_ADDRESS_BITS) - 1;
    return {packed.to & address, packed.from & address,
            (packed.to >> MOVE_ADDRESS_BITS | packed.from >> MOVE_ADDRESS_BITS << MOVE_SIZE_BITS) +
                1};
}

static __device__ move read_move(const move *place)
{
    const uint4 words = *reinterpret_cast<const uint4 *>(place);
    return {uint64_t{words.y} << 32 | words.x, uint64_t{words.w} << 32 | words.z};
}

static __device__ Copy whole_row(size_t row, uint64_t bytes)
{
    return {row * bytes, row * bytes, bytes};
}

/* It is empty beyond the end of a move that is shorter than others. */
static __device__ Copy part_of(const Copy &whole, size_t part)
{
    const size_t at = part * PART_BYTES;
    return {whole.to + at, whole.from + at,
            at < whole.bytes ? least(whole.bytes - at, PART_BYTES) : 0};
}

static __device__ Copy resolve(Copy copy, const lookup &rows)
{
    if (!look_up(rows.to, rows.row_bytes, copy.to) ||
        !look_up(rows.from, rows.row_bytes, copy.from)) {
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

/* A block takes `batch` parts at a time, and `team` of its threads work on each. */
template <unsigned capacity, bool gentle>
static __global__ void __launch_bounds__(gentle_threads)
    gpucopy_moves(const moves work, unsigned batch, unsigned team, unsigned gates, next_start next,
                  const MoveList<capacity> arguments)
{
    __shared__ Copy copies[largest_batch];
    __shared__ unsigned all_gates[block_warps], claimed;
    begin_kernel(next);
    if (gentle && threadIdx.x < gates)
        all_gates[threadIdx.x] = 0;
    unsigned *gate = gentle && gates ? &all_gates[threadIdx.x / warp_threads % gates] : nullptr;

    const size_t count = work.count * work.parts, step = size_t{gridDim.x} * batch;
    for (size_t first = size_t{blockIdx.x} * batch; first < count; first += step) {
        const size_t mine = least(count - first, batch);
        if (threadIdx.x < mine) {
            const size_t part = first + threadIdx.x, i = work.parts > 1 ? part / work.parts : part;
            const Copy whole = work.source == MOVES_IN_TABLE ? unpack(read_move(work.list + i))
                               : work.source == MOVES_COPIED ? unpack(arguments.list[i])
                                                             : whole_row(i, work.lookup.row_bytes);
            copies[threadIdx.x] = resolve(
                work.parts > 1 ? part_of(whole, part - i * work.parts) : whole, work.lookup);
        }
        if (gentle && threadIdx.x == 0)
            claimed = blockDim.x / team;
        __syncthreads();

        const unsigned within_warp = threadIdx.x % warp_threads / team;
        for (unsigned turn = threadIdx.x / team - within_warp; turn < mine;) {
            const unsigned k = turn + within_warp;
            if (k < mine)
                copy_bytes(pointer_to<unsigned char>(copies[k].to),
                           pointer_to<const unsigned char>(copies[k].from),
                           static_cast<int>(copies[k].bytes), work.reads_host,
                           static_cast<int>(threadIdx.x % team), static_cast<int>(team), gate);
            if (gate) /* lanes that waited at it would else fall behind for good */
                __syncwarp(~0U);
            turn = gentle && team <= warp_threads ? claim_parts(&claimed, warp_threads / team)
                                                  : turn + blockDim.x / team;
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
    /* Enough to fill any GPU; only beyond that does a team take several parts. */
    constexpr size_t ample_blocks = 1024;

    const unsigned team = team_for(count, bytes, block_threads);
    unsigned batch = block_threads / team;
    while (batch < moves_a_line && count / batch >= 2 * ample_blocks)
        batch *= 2;
    while (blocks && batch < block_threads && count > blocks * batch)
        batch += block_threads / team;
    return {least(parts(count, batch), most_blocks), block_threads, batch, team, 0};
}

/* What a team has in flight on average: a part's last round of loads is seldom full. */
static size_t round_bytes(size_t part_bytes, unsigned team)
{
    return parts(part_bytes, parts(part_bytes, size_t{team} * thread_bytes));
}

/* What holds other kernels up is the traffic queued for the link, more than the multiprocessors
 * taken. So a few blocks keep just the load in flight, but tiny parts get at most twice as many as
 * full ones. Behind gates a download can load as much as an upload, and yet queue less. */
static Grid gentle_grid(size_t count, size_t bytes, const load &allowed)
{
    const size_t part_bytes = parts(bytes, count);
    unsigned team = team_for(count, bytes, warp_threads);
    const size_t block_bytes = gentle_threads / team * round_bytes(part_bytes, team);
    size_t blocks = least(parts(allowed.in_flight_bytes, block_bytes),
                          2 * parts(allowed.in_flight_bytes, gentle_block_bytes));
    while (team < block_threads && count * team < blocks * gentle_threads)
        team *= 2;
    blocks = least(blocks, parts(count * team, gentle_threads));

    const size_t batches = blocks * parts(count, blocks * largest_batch);
    const size_t warp_bytes = parts(round_bytes(part_bytes, team) * warp_threads, team);
    const size_t gates = least(parts(allowed.queued_bytes, blocks * warp_bytes), block_warps);
    return {blocks, gentle_threads, static_cast<unsigned>(parts(count, batches)), team,
            static_cast<unsigned>(gates)};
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
                        grid.blocks, grid.threads, how, work, grid.batch, grid.team, grid.gates,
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

static __global__ void gpucopy_wait()
{
    await_previous_kernel();
}

cudaError_t gcp_launch_wait(launch launch)
{
    return queue_kernel(gpucopy_wait, 1, 1, launch);
}

cudaError_t gcp_kernels_can_overlap(bool *can)
{
    return kernel_can_overlap(gpucopy_moves<few_moves, false>, can);
}
