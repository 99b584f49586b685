#include "bytes.cuh"

#include <cstring>

namespace
{

constexpr unsigned least_team = LINE_BYTES / vector_bytes;
constexpr unsigned thread_bytes = loads_in_flight * vector_bytes;

/* A block fetches a batch of moves in one access, best of whole lines. */
constexpr unsigned moves_a_line = LINE_BYTES / sizeof(move), largest_batch = 512;

/* Arguments cost a launch time by their size, so there are two sizes. */
constexpr unsigned few_moves = 16;

template <unsigned capacity>
struct Arguments {
    move list[capacity];
};

struct Shape {
    size_t blocks;
    unsigned threads, batch, team;
};

/* False for an index out of range. */
__device__ bool look_up(const pool &side, uint64_t row_bytes, uint64_t &address)
{
    if (!side.base)
        return true;
    const uint64_t row = address / row_bytes;
    uint64_t index = row;
    if (side.indices)
        index = static_cast<uint64_t>(side.wide ? static_cast<const int64_t *>(side.indices)[row]
                                                : static_cast<const int32_t *>(side.indices)[row]);
    address = side.base + index * side.pitch + (address - row * row_bytes);
    return index < side.rows;
}

struct Copy {
    uint64_t to, from;
    int bytes;
};

__device__ Copy unpack(const move &packed)
{
    constexpr uint64_t address = (uint64_t{1} << MOVE_ADDRESS_BITS) - 1;
    return {
        packed.to & address, packed.from & address,
        static_cast<int>(packed.to >> MOVE_ADDRESS_BITS | packed.from >> MOVE_ADDRESS_BITS << 8)};
}

__device__ move read_move(const move *place)
{
    const uint4 words = *reinterpret_cast<const uint4 *>(place);
    return {uint64_t{words.y} << 32 | words.x, uint64_t{words.w} << 32 | words.z};
}

__device__ Copy implied_copy(size_t i, uint64_t row_bytes)
{
    const size_t parts_a_row = parts(row_bytes, MOVE_MAX_BYTES);
    const size_t row = i / parts_a_row, at = i % parts_a_row * MOVE_MAX_BYTES;
    const uint64_t offset = row * row_bytes + at;
    return {offset, offset, static_cast<int>(least(row_bytes - at, MOVE_MAX_BYTES))};
}

__device__ Copy resolve(Copy copy, const lookup &rows)
{
    if (!look_up(rows.to, rows.row_bytes, copy.to) ||
        !look_up(rows.from, rows.row_bytes, copy.from)) {
        *rows.left_out = 1;
        copy.bytes = 0;
    }
    return copy;
}

/* A block takes `batch` moves at a time, and `team` of its threads work on each. */
template <unsigned capacity>
__global__ void __launch_bounds__(gentle_threads)
    gpucopy_moves(const moves work, unsigned batch, unsigned team,
                  const Arguments<capacity> arguments)
{
    __shared__ Copy copies[largest_batch];
    let_next_kernel_start();
    const size_t step = size_t{gridDim.x} * batch;
    for (size_t first = size_t{blockIdx.x} * batch; first < work.count; first += step) {
        const size_t mine = least(work.count - first, batch), i = first + threadIdx.x;
        if (threadIdx.x < mine)
            copies[threadIdx.x] =
                resolve(work.source == MOVES_IN_TABLE ? unpack(read_move(work.list + i))
                        : work.source == MOVES_COPIED ? unpack(arguments.list[i])
                                                      : implied_copy(i, work.lookup.row_bytes),
                        work.lookup);
        __syncthreads();

        for (unsigned k = threadIdx.x / team; k < mine; k += blockDim.x / team)
            copy_bytes(pointer_to<unsigned char>(copies[k].to),
                       pointer_to<const unsigned char>(copies[k].from), copies[k].bytes,
                       work.reads_host, static_cast<int>(threadIdx.x % team),
                       static_cast<int>(team));
        if (first + step < work.count)
            __syncthreads();
    }
    await_previous_kernel();
}

/* The least power of two that takes an average move in one round of loads, within limits. */
unsigned team_for(const moves &work, unsigned most)
{
    unsigned team = least_team;
    while (team < work.bytes / work.count / thread_bytes && team < most)
        team *= 2;
    return team;
}

Shape soonest_shape(const moves &work)
{
    /* Enough to fill any GPU; only beyond that does a team take several moves. */
    constexpr size_t ample_blocks = 1024;

    const unsigned team = team_for(work, block_threads);
    unsigned batch = block_threads / team;
    while (batch < moves_a_line && work.count / batch >= 2 * ample_blocks)
        batch *= 2;
    return {least(parts(work.count, batch), most_blocks), block_threads, batch, team};
}

/* What holds other kernels up is the traffic queued for the link, more than the multiprocessors
 * taken. So a few blocks keep just enough in flight, and small moves, which leave some of a team's
 * loads unused, get more of them. */
Shape gentle_shape(const moves &work, size_t blocks)
{
    constexpr size_t most_growth = 8, least_team_bytes = size_t{least_team} * thread_bytes;

    unsigned team = team_for(work, warp_threads);
    blocks *= least(parts(2 * least_team_bytes * work.count, work.bytes), most_growth);
    while (team < block_threads && work.count * team < blocks * gentle_threads)
        team *= 2;
    blocks = least(blocks, parts(work.count * team, gentle_threads));
    const size_t batches = blocks * parts(work.count, blocks * largest_batch);
    return {blocks, gentle_threads, static_cast<unsigned>(parts(work.count, batches)), team};
}

template <unsigned capacity>
cudaError_t launch_with(const moves &work, const launch &how)
{
    const Shape shape =
        how.gentle_blocks ? gentle_shape(work, how.gentle_blocks) : soonest_shape(work);
    Arguments<capacity> arguments = {};
    if (work.source == MOVES_COPIED)
        memcpy(arguments.list, work.list, work.count * sizeof(move));
    return queue_kernel(gpucopy_moves<capacity>, shape.blocks, shape.threads, how, work,
                        shape.batch, shape.team, arguments);
}

} // namespace

cudaError_t gcp_launch_moves(const moves *moves, launch launch)
{
    if (moves->source == MOVES_IN_TABLE && reinterpret_cast<uintptr_t>(moves->list) % LINE_BYTES)
        return cudaErrorInvalidValue;
    if (moves->source == MOVES_COPIED && moves->count > few_moves)
        return launch_with<MOVES_AS_ARGUMENTS>(*moves, launch);
    return launch_with<few_moves>(*moves, launch);
}

cudaError_t gcp_kernels_can_overlap(bool *can)
{
    return kernel_can_overlap(gpucopy_moves<few_moves>, can);
}
