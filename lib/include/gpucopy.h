/* gpucopy: many copies between the host and a GPU in one call, at the speed of the link.
 *
 *     struct gpucopy *copier;
 *     gpucopy_create(&copier, NULL);
 *     struct gpucopy_piece pieces[] = {{.to = device_a, .from = host_a, .bytes = 1024}, ...};
 *     struct gpucopy_route route = {.to = GPUCOPY_DEVICE, .from = GPUCOPY_PINNED};
 *     gpucopy_pieces(copier, route, pieces, count, stream);
 *     gpucopy_destroy(copier);
 *
 * ORDER. A call gives the bytes that cudaMemcpyAsync would have given, or an error.
 *
 *     pinned to device, device to pinned,   Ordered on the stream. The call does not wait for it,
 *     device to device                      unless its own lists fill the handle's tables.
 *     pageable to device                    The source has been read when the call returns, and the
 *                                           bytes arrive in stream order. It may wait.
 *     device to pageable, host to host      Follows the stream's earlier work, and has ended when
 *                                           the call returns.
 *
 * If a source that the route calls pageable is pinned, the call waits for the stream's earlier work
 * before it reads that. Unless its method is forced, no call waits for another stream's work,
 * though CUDA may as it loads a kernel for its first launch.
 *
 * Lists and descriptions in host memory may be reused as soon as the call returns. Calls may follow
 * each other without a wait, on any streams. As in cudaMemcpyBatchAsync, the copies of one call
 * have no order: no byte may be written twice, or both read and written. A null stream is the
 * legacy stream, however the caller was compiled; cudaStreamPerThread works.
 *
 * CAPTURE. Calls on the routes of the first row can be captured. The graph owns what it needs: it
 * stays right after later calls, and after the handle is destroyed. Any other route returns
 * cudaErrorStreamCaptureUnsupported and leaves the capture intact.
 *
 * MISTAKES. Every piece is checked before it is copied. A null pointer, a size that overflows,
 * memory that is not of the route's kind or is another device's, and bytes beyond the end of an
 * allocation or of what is mapped get cudaErrorInvalidValue, and gpucopy_explain says which. As for
 * cudaMemcpyAsync, pageable memory has no known end. A call that fails may have done some of its
 * copies, but with the option `check` a mistake is found before any. The handle stays usable.
 *
 * A GOOD GUEST. The library never exits, prints or handles a signal, and has no global state. It
 * leaves the caller's current device alone, and the pending CUDA error too unless a CUDA call of
 * its own fails. Memory and threads are taken on first need, within the options. An idle handle
 * uses no processor time. A handle serves one thread at a time; handles are independent. */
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
    GPUCOPY_SOONEST, /* end as early as possible, with the whole GPU if that helps */
    GPUCOPY_GENTLE   /* leave the GPU to the kernels of other streams */
};

/* A forced method that cannot serve a call returns cudaErrorNotSupported. */
enum gpucopy_method {
    GPUCOPY_AUTO,   /* chosen for each call, from its shape */
    GPUCOPY_ENGINE, /* the driver's own copies */
    GPUCOPY_KERNEL, /* a gather/scatter kernel; not for pageable memory */
    GPUCOPY_STAGED  /* threads pack a pinned ring; treats pinned memory as pageable, so it waits */
};

/* Zero is the default of every member but the first. Members are only ever added at the end.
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
    size_t table_bytes;   /* for lists on their way to the GPU: 16 MiB; at least 64 KiB */
    size_t staging_bytes; /* for pageable bytes on their way: 32 MiB; at least 256 KiB */

    /* Thresholds as `gpubench tune` prints them: "engine_bytes=1048576 gentle_blocks=2". It may set
     * `threads`, `device_bytes` and `no_managed` too. Each is taken from its member, or else from
     * this text, or else from the environment variable GPUCOPY_TUNING, or else is the default. */
    const char *tuning;

    size_t engine_bytes;  /* pieces this large on average cross the link by the copy engine */
    size_t staged_bytes;  /* one pageable piece this large is staged, and not left to the driver */
    size_t gentle_blocks; /* scales the bytes that a gentle kernel keeps in flight */

    /* Nonzero: the caller guarantees that no piece leaves its buffer. CUDA is then asked about each
     * mapping, not about each small allocation, and a piece may span several registered ranges. */
    int in_bounds;

    /* Nonzero: the program uses no managed memory. Where cudaDevAttrConcurrentManagedAccess is 0,
     * as under WSL and on Jetson, any kernel makes such memory unsafe for the host to touch. So
     * without this, GPUCOPY_AUTO keeps to the driver's copies there, but for indices in device
     * memory. */
    int no_managed;

    /* The most device memory that the handle takes, half for each direction: 64 MiB. It serves
     * large pinned copies whose host side is contiguous. With too little, such as 1, or on a device
     * that has none left, those take another way. */
    size_t device_bytes;
};

/* Makes a handle for the calling thread's current device. `options` may be null. After a failure
 * *copier is null; bad options or tuning text give cudaErrorInvalidValue. */
GPUCOPY_API cudaError_t gpucopy_create(struct gpucopy **copier,
                                       const struct gpucopy_options *options);

/* Waits for the copies that still use the handle's own memory, and frees everything, even when it
 * returns an error. That is no wait for all of its copies. Null is allowed. */
GPUCOPY_API cudaError_t gpucopy_destroy(struct gpucopy *copier);

/* For the calls that follow. */
GPUCOPY_API cudaError_t gpucopy_set_aim(struct gpucopy *copier, enum gpucopy_aim aim);

/* A hint that a call like the latest one is coming, for a caller that has yet to build its list.
 * If that call used the handle's threads, they wake now and spin for up to a millisecond. */
GPUCOPY_API cudaError_t gpucopy_wake(struct gpucopy *copier);

/* ---- Routes ---- */

enum gpucopy_memory {
    GPUCOPY_PAGEABLE, /* any host memory; pinned memory may be mixed in */
    GPUCOPY_PINNED,   /* from cudaMallocHost or cudaHostAlloc, or under cudaHostRegister */
    GPUCOPY_DEVICE    /* the handle's device's, or managed */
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
 * stream order, so an earlier kernel may write it, and each replay of a graph reads it anew. */
struct gpucopy_index {
    const void *list; /* null stands for 0, 1, 2, ... */
    enum gpucopy_index_type type;
    enum gpucopy_memory memory;
};

struct gpucopy_row_copy {
    void *to; /* row 0 of each pool */
    const void *from;
    size_t to_rows, from_rows;   /* in each pool: an index is at least 0 and less than this */
    size_t to_pitch, from_pitch; /* bytes from one row to the next; 0 stands for `bytes` */
    struct gpucopy_index to_index, from_index;
    size_t bytes; /* of one row */
    size_t count; /* rows to copy */
};

/* An index out of range is never followed. In a host list it gets cudaErrorInvalidValue, and
 * nothing is copied. In a device list its row is left out, and gpucopy_status reports it. It also
 * reports a device list that names a row of `to` twice.
 * A pool with a device list must be mapped whole; in another only the rows that are copied.
 * A device list makes the call wait for the stream if a pool is pageable, if both are on the host,
 * or if the method is forced and is not the kernel. */
GPUCOPY_API cudaError_t gpucopy_rows(struct gpucopy *copier, struct gpucopy_route route,
                                     const struct gpucopy_row_copy *rows, cudaStream_t stream);

/* Returns cudaErrorInvalidValue, once, if a copy that has ended had a bad index in a device
 * list. It does not wait: synchronise the stream first. */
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
 * it did not. The text is the handle's, and lasts until its next call. */
GPUCOPY_API const char *gpucopy_explain(const struct gpucopy *copier);

/* The method that it used, GPUCOPY_AUTO if there was nothing to copy, and how many kernels and
 * driver copies it queued. Either pointer may be null. */
GPUCOPY_API cudaError_t gpucopy_last_call(const struct gpucopy *copier, enum gpucopy_method *method,
                                          size_t *transfers);

#ifdef __cplusplus
}
#endif

#endif
