/* Your own code in gpubench: timed, checked and ranked like the built-in strategies.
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
 * A plug-in can provide any of these four lists:
 *
 *     copies    ways to copy a list of pieces, for the `copy` suite
 *     allocs    allocators, for the `alloc` suite
 *     kernels   kernels, which run under every strategy of `layout` and `managed`
 *     tasks     anything else, such as a stage of a pipeline, for the `custom` suite
 *
 * Build it as a shared object, from C, C++ or CUDA, and run `gpubench -c CONFIG --plugin FILE`.
 *
 * gpubench measures each case (one set of parameters) in many rounds. In each round it calls your
 * `open`, runs several iterations, and calls `close`. The GPU under test is the current device, and
 * each iteration has finished on it before the next begins. If a function returns anything but
 * cudaSuccess, your strategy fails in that case, and the run goes on.
 *
 * Members are only ever added at the ends of the structs, so a plug-in that is built once keeps
 * working with later releases. */
#ifndef GPUBENCH_PLUGIN_H
#define GPUBENCH_PLUGIN_H

#include <cuda_runtime_api.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A memory-mapped file counts as pageable. */
enum gpubench_memory { GPUBENCH_PAGEABLE, GPUBENCH_PINNED, GPUBENCH_DEVICE };

/* A parameter of the case, as text: {"size", "4096"}, {"from", "pinned"}, {"spread", "80%"}. */
struct gpubench_param {
    const char *name, *value;
};

/* A kernel's input or output. Kernels take it by value, so this struct never changes. */
struct gpubench_array {
    void *data;                  /* the first row */
    int has_table;               /* if not 0, `data` and `pitch` lead to a pointer to each row */
    size_t pitch;                /* bytes from one row to the next, slice after slice */
    size_t width, height, depth; /* in elements, rows and slices */
    size_t element_bytes;
};

#ifdef __CUDACC__
#define GPUBENCH_HOST_DEVICE __host__ __device__
#else
#define GPUBENCH_HOST_DEVICE
#endif

/* Returns a pointer to row y of slice z, in any layout. Call it in your kernel for the arrays that
 * `launch` gets, and on the host for those that `fill` and `reference` get. */
GPUBENCH_HOST_DEVICE static inline void *gpubench_row(const struct gpubench_array *array, size_t y,
                                                      size_t z)
{
    /* 32-bit factors save the instructions that the test for a table adds. gpubench skips arrays
     * that would need more: those of 2^32 rows, or with rows that lie 4 GiB apart. */
    const uint32_t row = (uint32_t)z * (uint32_t)array->height + (uint32_t)y;
    void *start = (char *)array->data + (size_t)row * (uint32_t)array->pitch;
    if (array->has_table)
        start = *(void **)start;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(start)); /* or every access would be a slower, generic one */
#endif
    return start;
}

/* The case that is being measured, as passed to `open`. It stays valid until `close` returns. */
struct gpubench_case {
    size_t size; /* of this struct */
    int device;
    cudaStream_t stream;           /* passed to every iteration; the first of `streams` */
    enum gpubench_memory from, to; /* in `alloc`, both are the kind to allocate */
    size_t count;                  /* pieces or buffers per iteration */
    size_t bytes;                  /* total of the pieces, or the peak that is allocated */
    const struct gpubench_param *params;
    size_t param_count;
    const char *declined; /* see gpubench_decline */

    const struct gpubench_array *in, *out; /* for a kernel: the shapes, without memory */
    const char *failure;                   /* see gpubench_fail */
    void (*start_phase)(struct gpubench_case *job, const char *name); /* see gpubench_phase */
    void (*note_lookup)(void *lookups, const char *name);             /* see gpubench_param */
    void *lookups;
};

/* The value of a parameter of the case, or null if it has none of that name. gpubench records which
 * names a task asks for, so that it can report a mistyped name in a config. */
static inline const char *gpubench_param(const struct gpubench_case *job, const char *name)
{
    if (job->size > offsetof(struct gpubench_case, lookups) && job->note_lookup)
        job->note_lookup(job->lookups, name);
    for (size_t i = 0; i < job->param_count; i++)
        if (strcmp(job->params[i].name, name) == 0)
            return job->params[i].value;
    return NULL;
}

/* Return this from `open` for a case that you do not support: it is then skipped, not failed.
 * `reason` must stay valid after the call, as a string literal does. */
static inline cudaError_t gpubench_decline(struct gpubench_case *job, const char *reason)
{
    job->declined = reason;
    return cudaErrorNotSupported;
}

/* Return this from any function to fail with a message. `reason` must stay valid after the call. */
static inline cudaError_t gpubench_fail(struct gpubench_case *job, const char *reason)
{
    if (job->size > offsetof(struct gpubench_case, failure))
        job->failure = reason;
    return cudaErrorUnknown;
}

/* A parameter as a number, such as 4096 for "4KiB" or 0.5, or `fallback` if the case has none of
 * that name. A value that is not a number fails the case. */
static inline double gpubench_number(struct gpubench_case *job, const char *name, double fallback)
{
    const char *text = gpubench_param(job, name);
    char *end = NULL;
    const double number = text ? strtod(text, &end) : fallback;
    if (!text || (end != text && !*end))
        return number;
    static char reason[200];
    snprintf(reason, sizeof reason, "\"%.60s\" must be a number, not \"%.100s\"", name, text);
    gpubench_fail(job, reason);
    return fallback;
}

/* Splits a task's `run` into separately timed phases: ends the current phase and starts the named
 * one, or none if `name` is null. It has no effect outside `run` or on another thread. */
static inline void gpubench_phase(struct gpubench_case *job, const char *name)
{
    if (job->size > offsetof(struct gpubench_case, start_phase) && job->start_phase)
        job->start_phase(job, name);
}

struct gpubench_piece {
    void *to;
    const void *from;
    size_t bytes; /* may be 0 */
};

struct gpubench_copy_strategy {
    const char *name; /* without "/" or "@" */
    const char *summary;

    /* Optional, and timed as set-up. What it stores in `*state` is passed to the other
     * functions. */
    cudaError_t (*open)(void **state, struct gpubench_case *job);

    /* One iteration: copy every piece. The copies must be complete once `stream` is idle, so make
     * `stream` wait for any work that you put on other streams. The list may change between
     * iterations. Two adjacent pieces may be in different allocations, which one copy cannot span.
     * The faces of a grid overlap, with the same bytes where they do. With `duplex`, a second state
     * is opened for the opposite direction, and two threads call this at the same time. */
    cudaError_t (*copy)(void *state, const struct gpubench_piece *pieces, size_t count,
                        cudaStream_t stream);

    /* Optional, and timed as teardown. It is called after every `open` that succeeded. */
    cudaError_t (*close)(void *state);
};

struct gpubench_alloc_strategy {
    const char *name;
    const char *summary;
    cudaError_t (*open)(void **state, struct gpubench_case *job);

    /* An iteration allocates every buffer and releases it. Buffers must be aligned to 256 bytes. If
     * the case sets `threads`, these two are called concurrently. If it sets `streams`, a buffer is
     * released on the stream that it was allocated for, which may still be using it, so another
     * stream must wait before it reuses that memory. Return cudaErrorMemoryAllocation when out of
     * memory; the case is then skipped, not failed. */
    cudaError_t (*allocate)(void *state, void **memory, size_t bytes, cudaStream_t stream);
    cudaError_t (*release)(void *state, void *memory, size_t bytes, cudaStream_t stream);

    cudaError_t (*close)(void *state);
    int stream_ordered; /* not 0 if those two queue work; the wait for `stream` is then timed */
};

enum { GPUBENCH_MOST_ARRAYS = 16, GPUBENCH_MOST_PHASES = 8 };

/* The memory layouts that your kernel supports. Strategies that use another are skipped. */
enum gpubench_layouts {
    GPUBENCH_ANY_LAYOUT, /* it finds every row with gpubench_row */
    GPUBENCH_PITCHED,    /* it uses `data` and `pitch` itself */
    GPUBENCH_FLAT,       /* it treats `data` as one contiguous array */
};

/* Whether your kernel can be launched on parts of its arrays, on several streams at once. The
 * strategy `explicit-overlap` needs that. Inputs whose size differs from the outputs' are passed
 * whole. */
enum gpubench_slicing {
    GPUBENCH_WHOLE,
    GPUBENCH_BY_ROWS,     /* rows are independent: any range of them, as one slice */
    GPUBENCH_BY_ELEMENTS, /* elements are independent: any range of them, as one row */
};

enum gpubench_scalar { GPUBENCH_FLOAT = 1, GPUBENCH_DOUBLE };

/* Your own kernel. A config selects it by name, with the parameter `kernel`. `in` and `out` point
 * to as many arrays as there are inputs and outputs. Every member after `launch` is optional. */
struct gpubench_kernel {
    const char *name;
    const char *summary;
    size_t element_bytes;
    size_t inputs, outputs; /* at least one output, and at most GPUBENCH_MOST_ARRAYS together */

    /* Launches the kernel once on `stream`. It is called repeatedly and the outputs start as
     * garbage, so the kernel must not read its outputs or change its inputs. */
    cudaError_t (*launch)(void *state, const struct gpubench_array *in,
                          const struct gpubench_array *out, cudaStream_t stream);

    /* By default each array has the case's width, height and depth, and `element_bytes`. Change
     * those here to get a vector, a transposed array or another element type. */
    void (*shape)(struct gpubench_array *in, struct gpubench_array *out);

    /* Writes the inputs, on the host. They should depend on the seed. By default they hold random
     * bits that read as floats from 0.5 to 2, and as positive doubles or halves below 2. */
    void (*fill)(const struct gpubench_array *in, uint64_t seed);

    /* Computes the expected outputs, on the host. Without it, gpubench expects what the kernel
     * itself gives on flat arrays in device memory. */
    void (*reference)(const struct gpubench_array *in, const struct gpubench_array *out);

    /* The relative error allowed in the outputs; at 0 they must match bit for bit. It is relative
     * to the expected value's magnitude, or to the mean magnitude in its array if that is
     * larger. */
    double tolerance;
    enum gpubench_scalar scalar; /* for `tolerance`; not needed if an element is one float */

    int writes_part; /* not 0 if it leaves some output elements unwritten, such as a border */
    enum gpubench_layouts layouts;
    enum gpubench_slicing slicing;

    /* As for a copy strategy: to set up scratch memory or a library handle, or to decline a
     * case. */
    cudaError_t (*open)(void **state, struct gpubench_case *job);
    cudaError_t (*close)(void *state);
};

/* Any code of your own. The tasks of one benchmark are ranked against each other, so they should do
 * the same job. */
struct gpubench_task {
    const char *name;
    const char *summary;

    /* Optional, and timed as set-up. It reads the config's `params` from `job`, and may set
     * `job->bytes` to what one run moves, which adds GB/s to the tables. */
    cudaError_t (*open)(void **state, struct gpubench_case *job);

    /* One iteration. It must be complete once `stream` is idle, so make `stream` wait for any work
     * that you put on other streams. */
    cudaError_t (*run)(void *state, cudaStream_t stream);

    /* Required, and not timed. Return cudaSuccess if the last run's results are right, and
     * otherwise gpubench_fail. It is also called before the first run and must fail then, which
     * proves that it really checks. */
    cudaError_t (*check)(void *state);

    /* Optional, and timed as teardown. It is called after every `open` that succeeded. */
    cudaError_t (*close)(void *state);

    /* Optional, and not timed. It is called before each run that will be checked. Overwrite the
     * results, so that an earlier run's cannot pass, and generate the inputs from `seed`. */
    cudaError_t (*reset)(void *state, uint64_t seed);

    const char *phases[GPUBENCH_MOST_PHASES]; /* optional: the names for gpubench_phase */
};

struct gpubench_plugin {
    size_t size, copy_size, alloc_size; /* of three of the structs; the macro sets them */
    const struct gpubench_copy_strategy *copies;
    size_t copy_count;
    const struct gpubench_alloc_strategy *allocs;
    size_t alloc_count;
    const struct gpubench_kernel *kernels;
    size_t kernel_count;
    const struct gpubench_task *tasks;
    size_t task_count;
};

/* The sizes of the other two structs. They are separate because C++ needs designated initializers
 * in order, and the macro's come before yours. */
struct gpubench_sizes {
    size_t kernel_size, task_size;
};

extern __attribute__((visibility("default"))) const struct gpubench_plugin gpubench_plugin_v1;
extern __attribute__((visibility("default"))) const struct gpubench_sizes gpubench_plugin_v1_sizes;

/* Declares the plug-in. Use it once, outside any function or namespace, with designated
 * initializers for gpubench_plugin. */
#define GPUBENCH_PLUGIN(...)                                                                       \
    const struct gpubench_sizes gpubench_plugin_v1_sizes = {sizeof(struct gpubench_kernel),        \
                                                            sizeof(struct gpubench_task)};         \
    const struct gpubench_plugin gpubench_plugin_v1 = {                                            \
        .size = sizeof(struct gpubench_plugin),                                                    \
        .copy_size = sizeof(struct gpubench_copy_strategy),                                        \
        .alloc_size = sizeof(struct gpubench_alloc_strategy),                                      \
        __VA_ARGS__}

#ifdef __cplusplus
}
#endif

#endif
