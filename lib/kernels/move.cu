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

struct Shape {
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
            packed.to >> MOVE_ADDRESS_BITS | packed.from >> MOVE_ADDRESS_BITS << MOVE_SIZE_BITS};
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
        copy.bytes = 0;
    }
    return copy;
}

/* A block takes `batch` parts at a time, and `team` of its threads work on each. */
template <unsigned capacity>
static __global__ void __launch_bounds__(gentle_threads)
    gpucopy_moves(const moves work, unsigned batch, unsigned team, unsigned gates, next_start next,
                  const MoveList<capacity> arguments)
{
    __shared__ Copy copies[largest_batch];
    __shared__ unsigned all_gates[block_warps];
    begin_kernel(next);
    if (threadIdx.x < gates)
        all_gates[threadIdx.x] = 0;
    unsigned *gate = gates ? &all_gates[threadIdx.x / warp_threads % gates] : nullptr;

    const size_t count = work.count * work.parts, step = size_t{gridDim.x} * batch;
    for (size_t first = size_t{blockIdx.x} * batch; first < count; first += step) {
        const size_t mine = least(count - first, batch);
        if (threadIdx.x < mine) {
            const size_t part = first + threadIdx.x, i = work.parts > 1 ? part / work.parts : part;
            const Copy whole = work.source == MOVES_IN_TABLE ? unpack(read_move(work.list + i))
                               : work.source == MOVES_COPIED ? unpack(arguments.list[i])
                                                             : whole_row(i, work.lookup.row_bytes);
            copies[threadIdx.x] = resolve(part_of(whole, part - i * work.parts), work.lookup);
        }
        __syncthreads();

        for (unsigned turn = 0; turn < mine; turn += blockDim.x / team) {
            const unsigned k = turn + threadIdx.x / team;
            if (k < mine)
                copy_bytes(pointer_to<unsigned char>(copies[k].to),
                           pointer_to<const unsigned char>(copies[k].from),
                           static_cast<int>(copies[k].bytes), work.reads_host,
                           static_cast<int>(threadIdx.x % team), static_cast<int>(team), gate);
            if (gate) /* lanes that waited at it would else fall behind for good */
                __syncwarp(~0U);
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
static Shape soonest_shape(size_t count, size_t bytes)
{
    /* Enough to fill any GPU; only beyond that does a team take several parts. */
    constexpr size_t ample_blocks = 1024;

    const unsigned team = team_for(count, bytes, block_threads);
    unsigned batch = block_threads / team;
    while (batch < moves_a_line && count / batch >= 2 * ample_blocks)
        batch *= 2;
    return {least(parts(count, batch), most_blocks), block_threads, batch, team, 0};
}

/* What holds other kernels up is the traffic queued for the link, more than the multiprocessors
 * taken. So a few blocks keep just enough in flight, and small parts, which leave some of a team's
 * loads unused, get twice as many. */
static Shape gentle_shape(size_t count, size_t bytes, size_t blocks)
{
    unsigned team = team_for(count, bytes, warp_threads);
    blocks *= team == least_team ? 2 : 1;
    while (team < block_threads && count * team < blocks * gentle_threads)
        team *= 2;
    blocks = least(blocks, parts(count * team, gentle_threads));
    const size_t batches = blocks * parts(count, blocks * largest_batch);
    return {blocks, gentle_threads, static_cast<unsigned>(parts(count, batches)), team, 0};
}

/* Beside busy memory a multiprocessor moves only a fraction of the link's rate. Behind gates, a
 * download can take as many as an upload does, and still queue no more than `blocks` may. */
static Shape gated_shape(size_t count, size_t bytes, size_t blocks)
{
    constexpr size_t queued_bytes_a_block = size_t{64} << 10;

    Shape shape = gentle_shape(count, bytes, blocks * WAITING_FACTOR);
    const size_t round_bytes =
        warp_threads * least(parts(parts(bytes, count), shape.team), thread_bytes);
    shape.gates = static_cast<unsigned>(
        least(parts(blocks * queued_bytes_a_block, shape.blocks * round_bytes), block_warps));
    return shape;
}

/* Long rows that the kernel looks up get no help from the engine, so it runs for the whole copy.
 * Half the blocks make that slower, but halve the stall of a transformer's decoding. */
static size_t upload_blocks(const moves &work, size_t blocks)
{
    return work.lookup.row_bytes >= PART_BYTES ? parts(blocks, 2) : blocks;
}

template <unsigned capacity>
static cudaError_t launch_with(const moves &work, const launch &how)
{
    const size_t count = work.count * work.parts;
    const Shape shape =
        !how.gentle_blocks ? soonest_shape(count, work.bytes)
        : work.reads_host  ? gentle_shape(count, work.bytes, upload_blocks(work, how.gentle_blocks))
                           : gated_shape(count, work.bytes, how.gentle_blocks);
    MoveList<capacity> arguments = {};
    if (work.source == MOVES_COPIED)
        memcpy(arguments.list, work.list, work.count * sizeof(move));
    return queue_kernel(gpucopy_moves<capacity>, shape.blocks, shape.threads, how, work,
                        shape.batch, shape.team, shape.gates, how.next, arguments);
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
    return kernel_can_overlap(gpucopy_moves<few_moves>, can);
}
