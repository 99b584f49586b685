/* The planner: the one place that decides how a call is carried out. It makes no CUDA call and
 * keeps no state. The rest of the library gathers its facts, and does as it says. */
#pragma once

#include "base.h"

/* What the executors have room for. */
enum { MOST_PACKED_BYTES = 24 * KIB, MOST_TRANSFERS = 16 };

struct tuning {
#define CONSTANT(name, ...) size_t name;
#include "constants.h"
#undef CONSTANT
};

/* options.c: the caller's options, the tuning text and the defaults, made into one set. `given` may
 * be null, or from an older or a newer header. */
cudaError_t gcp_options_resolve(struct gpucopy_options *options, struct tuning *tuning,
                                const struct gpucopy_options *given);

enum form {
    FORM_PIECES,       /* or rows whose indices are all on the host */
    FORM_LISTED_ROWS,  /* with an index on the device, and one on the host */
    FORM_IMPLIED_ROWS, /* with one on the device, and none on the host */
    FORM_BOXES
};

/* A call's list. Sizes may be estimates from a sample, and a zero means "no" or "unknown". */
struct shape {
    enum form form;
    size_t count, bytes;     /* its pieces, rows or boxes; and their total */
    size_t host_runs;        /* stretches that are contiguous on the host, at most */
    size_t device_run_bytes; /* the usual length of those on the device */
    size_t host_block_bytes; /* the total, if the host's side is contiguous in one allocation */
    size_t packable_bytes;   /* the same for the device's side of a short upload */
    bool one_flat_box;
};

/* What a plan can need, and a call may find that it cannot have. They are got in this order. */
enum need {
    NEED_IDLE_STREAM = 1,
    NEED_RING = 2,
    NEED_FREE_SMS = 4, /* as far as earlier calls can tell */
    NEED_SIDE_STREAM = 8,
    NEED_DEVICE_BUFFER = 16,
};

struct facts {
    const struct gpucopy_options *options; /* with every default filled in */
    struct gpucopy_route route;
    struct shape shape;
    bool capturing, legacy_stream;
    bool has_batches;    /* cudaMemcpyBatchAsync */
    bool avoids_kernels; /* the method is GPUCOPY_ENGINE only for the sake of managed memory */
    bool unreachable;    /* kernels would need other addresses for some pinned memory */
    unsigned lacks;      /* of enum need */
};

enum path {
    PATH_HOST,     /* memcpy on the calling thread */
    PATH_PACKED,   /* the caller packs a short upload into one copy */
    PATH_STAGED,   /* threads pack or unpack a ring of pinned memory */
    PATH_DIRECT,   /* long runs go to the copy engine, and the rest to a kernel */
    PATH_TWO_HOPS, /* the engine crosses PCIe, and a kernel scatters or gathers in the device */
    PATH_IMPLIED,  /* one launch with no list: the kernel looks up both sides of each row */
    PATH_FETCH,    /* the host fetches the indices, and the rows get a new plan as pieces */
};

struct kernel_plan {
    struct launch launch; /* as if it were the only one, and with no stream */
    size_t part_bytes;    /* the longest move that is not cut up */
    size_t large_bytes;   /* from here on the kernel does the cutting */
    bool starts_early;    /* or else each launch takes all that its table holds */
    size_t launch_moves;  /* the room that a launch wants there */
};

/* A gentle call may share its list between kernels and the engine, in up to three parts. */
struct sharing {
    size_t lead_pieces;   /* a kernel copies these alone, while the host queues the engine's */
    size_t kernel_pieces; /* a kernel copies these while the engine runs */
    struct load load;     /* of that kernel */
    size_t engine_bytes;  /* the shortest run for the engine in the rest, which it sorts */
};

struct direct_plan {
    size_t engine_bytes;     /* the shortest run for the engine */
    bool one_copy_by_engine; /* whatever its size, if the whole call comes to one */
    struct sharing sharing;  /* all zero if there is none */
};

struct two_hops_plan {
    size_t buffer_bytes; /* for two slices */
    size_t first_slice_bytes, slice_bytes;
    size_t one_hop_pieces; /* at the list's end, which follow the direct plan */
};

enum stores {
    STORES_CACHED,
    STORES_STREAMED, /* past the cache */
    STORES_GATHERED, /* in the cache, and streamed from there */
};

struct staged_plan {
    bool small_ring;
    size_t ring_bytes, ring_wait_us;
    size_t threads, task_bytes;
    size_t transfer_tasks, transfers_in_flight; /* the most of each */
    enum stores stores;
    bool kernel_only;    /* the engine is slow to reach lines that are in a cache */
    size_t engine_bytes; /* the shortest part of a transfer that is worth a copy of its own */
};

struct plan {
    enum path path;
    unsigned needs; /* of enum need */
    struct kernel_plan kernel;
    struct direct_plan direct;
    struct two_hops_plan two_hops;
    struct staged_plan staged;
};

/* The plan needs nothing that the facts lack. */
struct plan gcp_plan(const struct facts *facts, const struct tuning *tuning);

enum box_path { BOX_BY_ENGINE, BOX_AS_PIECES, BOX_BY_KERNEL };

/* For one box of a call on PATH_DIRECT, in as few dimensions as it can have. `unit_bytes` is the
 * widest that the box kernel could copy it in. */
enum box_path gcp_plan_box(const struct facts *facts, const struct tuning *tuning, size_t width,
                           size_t height, size_t depth, size_t unit_bytes);
