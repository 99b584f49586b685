/* The library's kernels, as its C code starts them. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

static __host__ __device__ inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static __host__ __device__ inline size_t size_divide_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit;
}

/* What a gentle kernel may ask of PCIe at once. Zeros let it take the whole GPU. */
struct load {
    size_t in_flight_bytes; /* of its loads */
    size_t bytes_a_us;      /* the pace of its writes to the host; 0 if it has none */
    bool fewest_sms;        /* all of a block's warps work, and not only half */
};

/* When the stream's next kernel may start, if that was launched to overlap this one. The user's may
 * be, and may read the bytes before it waits. Not even an event between the two holds it back. */
enum next_start {
    NEXT_AT_END,
    NEXT_AFTER_FENCE,      /* writes can still be under way when a block has ended */
    NEXT_AFTER_HOST_FENCE, /* the same, if some are to host memory */
    NEXT_AT_ONCE,          /* only if the next is one of these kernels */
};

struct launch {
    cudaStream_t stream;
    struct load load;
    size_t blocks; /* that a gather/scatter kernel without a load should not exceed; 0 for any */
    bool crosses_pcie;
    bool overlaps; /* the stream's last work is one of these kernels, which it need not wait for */
    enum next_start next;
};

/* Whether the code that this device will run was compiled so that launches may overlap. */
cudaError_t gcp_kernels_can_overlap(bool *can);

/* ---- The gather/scatter kernel: many copies of any size and alignment ---- */

enum {
    LINE_BYTES = 128,        /* of the GPU's caches */
    PART_BYTES = 16384,      /* what one team of threads copies of a longer move */
    LONG_PART_BYTES = 32768, /* the most that it is ever given */
    MOVE_ADDRESS_BITS = 49,
    MOVE_SIZE_BITS = 64 - MOVE_ADDRESS_BITS,
    MOVES_AS_ARGUMENTS = 240, /* what fits in a kernel's 4 KiB of parameters */
};

/* One copy. The table crosses PCIe too, so the size less one rides in the addresses' top bits:
 * that of a single part in `to` alone. */
struct __attribute__((aligned(16))) move {
    uint64_t to, from;
};

static inline struct move move_make(const void *to, const void *from, uint64_t bytes)
{
    const struct move move = {(uintptr_t)to | (bytes - 1) << MOVE_ADDRESS_BITS,
                              (uintptr_t)from | (bytes - 1) >> MOVE_SIZE_BITS << MOVE_ADDRESS_BITS};
    return move;
}

/* One side of a call's rows. */
struct pool {
    char *base;
    uint64_t rows, pitch;
    const void *indices; /* null stands for 0, 1, 2, ... */
    bool wide;           /* whether they have 64 bits */
    bool on_device;
};

/* A negative index comes out larger than any pool. */
static __host__ __device__ inline uint64_t index_at(const struct pool *pool, uint64_t i)
{
    if (!pool->indices)
        return i;
    return (uint64_t)(pool->wide ? ((const int64_t *)pool->indices)[i]
                                 : ((const int32_t *)pool->indices)[i]);
}

/* The kernel looks up the rows of each side that has a pool here. In place of an address, a move
 * then holds one as if the rows lay in order from `base`, a byte apart so that none are joined. */
struct lookup {
    struct pool pools[2]; /* of `to` and of `from` */
    uint64_t row_bytes;
    unsigned *left_out; /* set to 1 for an index out of range */

    /* Not 0 if `to` is a buffer whose bytes will all be copied on, to addresses so much higher. A
     * row that is left out is then filled from there, so that it stays as it was. */
    uint64_t final_offset;
};

enum move_source {
    MOVES_IN_TABLE, /* pinned memory, from the start of a line that no earlier launch has read */
    MOVES_COPIED,   /* any memory: they travel as the launch's arguments */
    MOVES_IMPLIED,  /* no list: each row in turn */
};

struct moves {
    enum move_source source;
    const struct move *list;
    size_t count, bytes; /* of all of them */
    size_t parts;        /* in the largest */
    struct lookup lookup;
    bool reads_host; /* accesses are then lined up with the source, and else with the destination */
};

cudaError_t gcp_launch_moves(const struct moves *moves, struct launch launch);

/* Sets `repeated` to 1 if the first `count` indices of the pool name a row twice. */
cudaError_t gcp_launch_repeat_check(const struct pool *pool, size_t count, unsigned *repeated,
                                    struct launch launch);

/* ---- The box kernel: strided copies, a thread for each unit ---- */

enum { MOST_SPANS = 32 };

struct strided {
    char *start;
    uint64_t pitch, slice_pitch;
};

/* Units `first` to `first + count` of a box, in the order of its rows. */
struct span {
    struct strided to, from;
    uint64_t width, height; /* in units and in rows */
    uint64_t first, count;
    uint64_t unit_bytes; /* 1, 2, 4, 8 or 16: all addresses are multiples of it */
};

/* With none, it only waits for the kernel before it. */
cudaError_t gcp_launch_spans(const struct span *spans, size_t count, struct launch launch);

#ifdef __cplusplus
}
#endif
