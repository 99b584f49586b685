/* The library's kernels, as its C code starts them. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a gentle kernel may ask of the link at once. Zeros let it take the whole GPU. */
struct load {
    size_t in_flight_bytes; /* of its loads */
    size_t queued_bytes;    /* of its writes to the host; 0 if it has none */
};

/* When the stream's next kernel may start, if that was launched to overlap this one. The user's may
 * be, and may read the bytes before it waits. Not even an event between the two holds it back. */
enum next_start {
    NEXT_AT_END,
    NEXT_AFTER_FENCE, /* writes to host memory can still be under way when a block has ended */
    NEXT_AT_ONCE,     /* only if the next is one of these kernels */
};

struct launch {
    cudaStream_t stream;
    bool crosses_link;
    struct load load;
    size_t blocks; /* that a gather/scatter kernel without a load should not exceed; 0 for any */
    bool overlaps; /* the stream's last work is one of these kernels, which it need not wait for */
    enum next_start next;
};

/* A kernel that only waits for the one before it. */
cudaError_t gcp_launch_wait(struct launch launch);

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

/* One copy. The table crosses the link too, so the size less one rides in the addresses' top bits:
 * that of a single part in `to` alone. */
struct move {
    uint64_t to, from;
};

static inline struct move move_make(uint64_t to, uint64_t from, uint64_t bytes)
{
    const struct move move = {to | (bytes - 1) << MOVE_ADDRESS_BITS,
                              from | (bytes - 1) >> MOVE_SIZE_BITS << MOVE_ADDRESS_BITS};
    return move;
}

/* One side of moves whose rows the kernel looks up. In place of an address, such a move holds an
 * offset into the call's rows laid end to end. */
struct pool {
    uint64_t base; /* 0 if this side's moves hold addresses */
    uint64_t pitch, rows;
    const void *indices; /* in device memory; null stands for 0, 1, 2, ... */
    bool wide;           /* whether they have 64 bits */
};

struct lookup {
    struct pool to, from;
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
    uint64_t start, pitch, slice_pitch;
};

/* Units `first` to `first + count` of a box, in the order of its rows. */
struct span {
    struct strided to, from;
    uint64_t width, height; /* in units and in rows */
    uint64_t first, count;
    uint64_t unit_bytes; /* 1, 2, 4, 8 or 16: all addresses are multiples of it */
};

cudaError_t gcp_launch_spans(const struct span *spans, size_t count, struct launch launch);

#ifdef __cplusplus
}
#endif
