/* gpucopy: many copies between the host and a GPU in one call, at PCIe speed.
 *
 *     struct gpucopy *copier;
 *     gpucopy_create(&copier, NULL);
 *     struct gpucopy_piece pieces[] = {{.to = device_a, .from = host_a, .bytes = 1024}, ...};
 *     struct gpucopy_route route = {.to = GPUCOPY_DEVICE, .from = GPUCOPY_PINNED};
 *     gpucopy_pieces(copier, route, pieces, count, stream);
 *     gpucopy_destroy(copier);
 *
 * ORDERING. A call either copies the same bytes as cudaMemcpyAsync would, or returns an error.
 * Whether it blocks depends on its route, the kinds of memory that it copies between:
 *
 *     pinned to device, device to pinned,   Asynchronous and stream-ordered, even with
 *     device to device                      the legacy stream and programmatic dependent launch.
 *     pageable to device                    May block. The source has been read when the call
 *                                           returns, and the bytes arrive in stream order.
 *     device to pageable, host to host      Blocks. It runs after the stream's earlier work, and is
 *                                           complete when the call returns.
 *
 * If the route says pageable and a source is in fact pinned, the call waits for the stream's
 * earlier work before it reads that source. No call waits for another stream unless you force a
 * method, although CUDA itself may when it loads a kernel for its first launch. If another stream
 * holds the handle's memory, a call does without it, more slowly. The handle's own streams have the
 * priority of the caller's.
 *
 * You may reuse lists and descriptions in host memory as soon as a call returns, and make further
 * calls on any stream without synchronizing. As in cudaMemcpyBatchAsync, the copies of one call run
 * in any order: no byte may be written twice, or both read and written. They may be adjacent, even
 * across allocations. A null stream is the legacy default stream, whatever your compiler flags;
 * cudaStreamPerThread works too.
 *
 * GRAPH CAPTURE. The three asynchronous routes can be captured. The graph owns what it needs, so it
 * stays valid after later calls and after the handle is destroyed. Any other route returns
 * cudaErrorStreamCaptureUnsupported and leaves the capture intact.
 *
 * ERRORS. Every piece is checked before it is copied. These return cudaErrorInvalidValue, and
 * gpucopy_explain names the piece and the cause: a null pointer, a size that overflows, memory that
 * is not of the route's kind or belongs to another device, and bytes past the end of an allocation
 * or a mapping. As with cudaMemcpyAsync, the end of pageable memory cannot be checked. A call that
 * fails may have done some of its copies, unless `check` is set. The handle stays usable.
 *
 * SIDE EFFECTS. The library never exits, prints or handles a signal, and has no global state. It
 * does not change the current device, nor the last CUDA error unless one of its own CUDA calls
 * fails. It allocates memory and starts threads when it first needs them, within the limits in the
 * options. Gentle calls take 0.75 MiB of heap too, and a call that must fetch a device index to the
 * host takes 16 bytes a row until it returns. An idle handle uses no CPU time.
 *
 * THREADS. Use a handle from one thread at a time. Different handles are independent. */
#ifndef GPUCOPY_H
#define GPUCOPY_H

#include <cuda_runtime_api.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUCOPY_API __attribute__((visibility("default")))

/* ---- Handles ---- */

struct gpucopy;

enum gpucopy_aim {
    GPUCOPY_SOONEST, /* finish as early as possible, using the whole GPU if that helps */
    GPUCOPY_GENTLE   /* stall the kernels on other streams as little as possible; D2D ignores it */
};

/* If you force a method that cannot do a call's copies, the call returns cudaErrorNotSupported. */
enum gpucopy_method {
    GPUCOPY_AUTO,   /* chosen per call, from the number and size of the pieces */
    GPUCOPY_ENGINE, /* the driver's own copies, on the copy engine (DMA) */
    GPUCOPY_KERNEL, /* a gather/scatter kernel; not for pageable memory */
    GPUCOPY_STAGED  /* threads fill a pinned staging buffer; blocks as for pageable memory */
};

/* Set `size`. In every other member, zero selects the default. Members are only ever added at the
 * end.
 *
 *     struct gpucopy_options options = {.size = sizeof options, .aim = GPUCOPY_GENTLE}; */
struct gpucopy_options {
    size_t size; /* sizeof(struct gpucopy_options) */
    enum gpucopy_aim aim;
    enum gpucopy_method method;
    int check;   /* nonzero: check every piece before any is copied */
    int threads; /* that pack pageable memory, the caller's among them: up to 16, within
                  * the process's affinity and its container's CPU quota */

    /* The most pinned memory that the handle takes. */
    size_t table_bytes;   /* for lists of pieces: 16 MiB by default, at least 64 KiB */
    size_t staging_bytes; /* for staging pageable data: 32 MiB by default, at least 256 KiB */

    /* Thresholds as `gpubench tune` prints them: "engine_bytes=1048576 gentle_blocks=2". It may set
     * `threads`, `device_bytes` and `no_managed` too. Each is taken from its member, or else from
     * this text, or else from the environment variable GPUCOPY_TUNING, or else is the default. A
     * number may end in KiB or MiB. The text also accepts the library's internal constants, listed
     * in its source in constants.h, but those may change between releases. */
    const char *tuning;

    size_t engine_bytes;  /* from this average piece size, PCIe copies use the copy engine */
    size_t staged_bytes;  /* from this size, even an upload of one pageable piece is staged */
    size_t gentle_blocks; /* scales the PCIe traffic of a kernel under GPUCOPY_GENTLE */

    /* Nonzero: the caller guarantees that no piece leaves its buffer. gpucopy then queries CUDA
     * once per mapping instead of once per small allocation, and a piece may span several
     * registered ranges. */
    int in_bounds;

    /* Nonzero: the program uses no managed memory. Where cudaDevAttrConcurrentManagedAccess is 0,
     * as under WSL and on Jetson, any kernel makes such memory unsafe for the host to touch. So
     * without this, GPUCOPY_AUTO launches no kernel on such platforms, except for indices in device
     * memory. */
    int no_managed;

    /* The most device memory that the handle takes, half for each direction: 64 MiB by default. It
     * speeds up large pinned copies whose host side is contiguous. With too little, such as 1, or
     * if the device is full, those copies are done without it. */
    size_t device_bytes;
};

/* Creates a handle for the calling thread's current device. `options` may be null. After a failure
 * *copier is null; bad options or tuning text give cudaErrorInvalidValue. */
GPUCOPY_API cudaError_t gpucopy_create(struct gpucopy **copier,
                                       const struct gpucopy_options *options);

/* Waits for the copies that still use the handle's own memory, and frees everything, even when it
 * returns an error. Other copies may still be running, so this does not replace a synchronization.
 * Null is allowed. */
GPUCOPY_API cudaError_t gpucopy_destroy(struct gpucopy *copier);

/* Sets the aim of the calls that follow. */
GPUCOPY_API cudaError_t gpucopy_set_aim(struct gpucopy *copier, enum gpucopy_aim aim);

/* A hint that a call like the latest one is coming, for a caller that has yet to build its list.
 * If that call used the handle's threads, they wake now and spin for up to a millisecond. */
GPUCOPY_API cudaError_t gpucopy_wake(struct gpucopy *copier);

/* ---- Routes ---- */

enum gpucopy_memory {
    GPUCOPY_PAGEABLE, /* any host memory; pinned memory may be mixed in */
    GPUCOPY_PINNED,   /* from cudaMallocHost or cudaHostAlloc, or under cudaHostRegister */
    GPUCOPY_DEVICE    /* memory of the handle's device, or managed memory */
};

struct gpucopy_route {
    enum gpucopy_memory to, from;
};

/* Which kind of memory an address is in. `device` may be null; it is set to -1 for host memory. */
GPUCOPY_API cudaError_t gpucopy_memory_of(const void *address, enum gpucopy_memory *memory,
                                          int *device);

/* ---- Pieces: any list of copies ---- */

/* Any size and alignment. The pointers of an empty piece are ignored. */
struct gpucopy_piece {
    void *to;
    const void *from;
    size_t bytes;
};

GPUCOPY_API cudaError_t gpucopy_pieces(struct gpucopy *copier, struct gpucopy_route route,
                                       const struct gpucopy_piece *pieces, size_t count,
                                       cudaStream_t stream);

/* ---- Rows: to[to_index.list[i]] = from[from_index.list[i]], for each i below count ---- */

enum gpucopy_index_type { GPUCOPY_INT32, GPUCOPY_INT64 };

/* A list in host memory, pinned or not, is read during the call. One in device memory is read in
 * stream order, so an earlier kernel may write it, and each replay of a graph reads it again. */
struct gpucopy_index {
    const void *list; /* null stands for 0, 1, 2, ... */
    enum gpucopy_index_type type;
    enum gpucopy_memory memory;
};

struct gpucopy_row_copy {
    void *to; /* row 0 of each array */
    const void *from;
    size_t to_rows, from_rows;   /* in each array: an index is at least 0 and less than this */
    size_t to_pitch, from_pitch; /* bytes from one row to the next; 0 stands for `bytes` */
    struct gpucopy_index to_index, from_index;
    size_t bytes; /* of one row */
    size_t count; /* rows to copy */
};

/* An index out of range never causes an access. In a host list it returns cudaErrorInvalidValue,
 * and nothing is copied. In a device list its row is skipped, and gpucopy_status reports it; it
 * also reports a device list that names a row of `to` twice. An array that a device list indexes
 * must be mapped in full; otherwise only the copied rows must be. With a device list, the call
 * synchronizes the stream if an array is pageable, if both are on the host, or if you force a
 * method other than GPUCOPY_KERNEL. */
GPUCOPY_API cudaError_t gpucopy_rows(struct gpucopy *copier, struct gpucopy_route route,
                                     const struct gpucopy_row_copy *rows, cudaStream_t stream);

/* Returns cudaErrorInvalidValue, once, if a finished copy had a bad index in a device list. It does
 * not wait: synchronize the stream first. */
GPUCOPY_API cudaError_t gpucopy_status(struct gpucopy *copier);

/* ---- Boxes: `depth` slices of `height` rows of `width` bytes ---- */

/* A pitch is the bytes from one row to the next, and a slice pitch from one slice to the next.
 * Zero stands for no gap: `width`, and `height` times the pitch. A box with no width, height or
 * depth is empty, so a flat one has depth 1. */
struct gpucopy_box {
    void *to; /* the first byte of each side */
    const void *from;
    size_t width, height, depth;
    size_t to_pitch, to_slice_pitch;
    size_t from_pitch, from_slice_pitch;
};

GPUCOPY_API cudaError_t gpucopy_boxes(struct gpucopy *copier, struct gpucopy_route route,
                                      const struct gpucopy_box *boxes, size_t count,
                                      cudaStream_t stream);

/* ---- What the latest call did ---- */

/* Why it failed, such as "piece 7: `from` is pageable memory, but the call says pinned"; empty if
 * it did not. The text belongs to the handle, and is valid until its next call. */
GPUCOPY_API const char *gpucopy_explain(const struct gpucopy *copier);

/* The method that it used, GPUCOPY_AUTO if there was nothing to copy, and how many kernels and
 * driver copies it queued. Either pointer may be null. */
GPUCOPY_API cudaError_t gpucopy_last_call(const struct gpucopy *copier, enum gpucopy_method *method,
                                          size_t *transfers);

#ifdef __cplusplus
}
#endif

#endif
