/* Your own routine as a gpubench strategy: timed, checked and ranked like the built-in ones.
 *
 *     #include <gpubench/plugin.h>
 *
 *     static cudaError_t copy(void *state, const struct gpubench_piece *pieces, size_t count,
 *                             cudaStream_t stream) { ... }
 *
 *     static const struct gpubench_copy_strategy copies[] = {
 *         {.name = "mine", .summary = "What it does", .copy = copy}};
 *     GPUBENCH_PLUGIN(.copies = copies, .copy_count = 1);
 *
 * Build it as a shared object, from C, C++ or CUDA, and run `gpubench -c CONFIG --plugin FILE`.
 *
 * In each round a strategy is opened, used several times and closed. The case's device is current,
 * and a use has ended on it before the next begins. Any status but cudaSuccess fails the row.
 *
 * The structs only ever grow at their ends, so a plug-in keeps working with later releases. */
#ifndef GPUBENCH_PLUGIN_H
#define GPUBENCH_PLUGIN_H

#include <cuda_runtime_api.h>
#include <stddef.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A mapped file is pageable. */
enum gpubench_memory { GPUBENCH_PAGEABLE, GPUBENCH_PINNED, GPUBENCH_DEVICE };

/* A parameter as a row's id spells it: {"size", "4096"}, {"from", "pinned"}, {"spread", "80%"}. */
struct gpubench_param {
    const char *name, *value;
};

/* What `open` is told. It lasts until `close` has returned. */
struct gpubench_case {
    size_t size; /* of this struct */
    int device;
    cudaStream_t stream;           /* the one that every use is given; the first of `streams` */
    enum gpubench_memory from, to; /* in `alloc`, both are the kind that is asked for */
    size_t count;                  /* pieces or buffers in one use */
    size_t bytes;                  /* of all the pieces, or the most that is allocated at once */
    const struct gpubench_param *params;
    size_t param_count;
    const char *declined; /* see gpubench_decline */
};

/* The value of a parameter of the case, or null if it has none of that name. */
static inline const char *gpubench_param(const struct gpubench_case *job, const char *name)
{
    for (size_t i = 0; i < job->param_count; i++)
        if (strcmp(job->params[i].name, name) == 0)
            return job->params[i].value;
    return NULL;
}

/* For `open` to return: the row is then skipped, not failed. `reason` must outlast the call. */
static inline cudaError_t gpubench_decline(struct gpubench_case *job, const char *reason)
{
    job->declined = reason;
    return cudaErrorNotSupported;
}

struct gpubench_piece {
    void *to;
    const void *from;
    size_t bytes; /* may be 0 */
};

struct gpubench_copy_strategy {
    const char *name; /* without "/" or "@" */
    const char *summary;

    /* Optional, and timed as set-up. What it stores in `*state` is passed to the others. */
    cudaError_t (*open)(void **state, struct gpubench_case *job);

    /* One use. The bytes must have arrived once `stream` is idle, so work on any other stream must
     * be joined to it. The list may differ from use to use. Two pieces can touch and yet lie in two
     * allocations, which one copy cannot span. Faces of a grid overlap, and bring the same bytes
     * where they do. Under `duplex`, a second state is opened for the other way, and two threads
     * make their uses at once. */
    cudaError_t (*copy)(void *state, const struct gpubench_piece *pieces, size_t count,
                        cudaStream_t stream);

    /* Optional, and timed as teardown. It follows every `open` that succeeded. */
    cudaError_t (*close)(void *state);
};

struct gpubench_alloc_strategy {
    const char *name;
    const char *summary;
    cudaError_t (*open)(void **state, struct gpubench_case *job);

    /* A use allocates every buffer, aligned to 256 bytes, and releases it. Where the case has
     * `threads`, they call these two at once. Where it has `streams`, a buffer is released on the
     * stream that it was allocated for, which may still be using it: another stream must not get
     * that memory without waiting. cudaErrorMemoryAllocation skips the row as out of memory. */
    cudaError_t (*allocate)(void *state, void **memory, size_t bytes, cudaStream_t stream);
    cudaError_t (*release)(void *state, void *memory, size_t bytes, cudaStream_t stream);

    cudaError_t (*close)(void *state);
    int stream_ordered; /* not 0 if those two queue work on `stream`, which a use then waits for */
};

struct gpubench_plugin {
    size_t size, copy_size, alloc_size; /* of the three structs; the macro sets them */
    const struct gpubench_copy_strategy *copies;
    size_t copy_count;
    const struct gpubench_alloc_strategy *allocs;
    size_t alloc_count;
};

extern __attribute__((visibility("default"))) const struct gpubench_plugin gpubench_plugin_v1;

/* Once in a plug-in, outside any function or namespace, with members of the struct above. */
#define GPUBENCH_PLUGIN(...)                                                                       \
    const struct gpubench_plugin gpubench_plugin_v1 = {                                            \
        .size = sizeof(struct gpubench_plugin),                                                    \
        .copy_size = sizeof(struct gpubench_copy_strategy),                                        \
        .alloc_size = sizeof(struct gpubench_alloc_strategy),                                      \
        __VA_ARGS__}

#ifdef __cplusplus
}
#endif

#endif
