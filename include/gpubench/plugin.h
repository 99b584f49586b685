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
 * A plug-in has any of four tables:
 *
 *     copies    ways to copy a list of pieces, for the suite `copy`
 *     allocs    allocators, for `alloc`
 *     kernels   kernels, which run under every strategy of `layout` and `managed`
 *     tasks     anything else, such as a stage of a pipeline, for `custom`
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
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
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

/* Row y of slice z, in any layout. Call it where the array lies: in a kernel for the arrays that
 * `launch` is given, and on the host for those of `fill` and `reference`. */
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

    const struct gpubench_array *in, *out; /* for a kernel: the shapes, without memory */
    const char *failure;                   /* see gpubench_fail */
    void (*start_phase)(struct gpubench_case *job, const char *name); /* see gpubench_phase */
    void (*note_lookup)(void *lookups, const char *name);             /* see gpubench_param */
    void *lookups;
};

/* The value of a parameter of the case, or null if it has none of that name. gpubench notes what a
 * task asks for, and so finds a mistyped name in a config. */
static inline const char *gpubench_param(const struct gpubench_case *job, const char *name)
{
    if (job->size > offsetof(struct gpubench_case, lookups) && job->note_lookup)
        job->note_lookup(job->lookups, name);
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

/* For any function to return: the row fails with `reason`, which must outlast the call. */
static inline cudaError_t gpubench_fail(struct gpubench_case *job, const char *reason)
{
    if (job->size > offsetof(struct gpubench_case, failure))
        job->failure = reason;
    return cudaErrorUnknown;
}

/* A parameter as a number, such as 4096 for "4KiB" or 0.5, or `fallback` if the case has none of
 * that name. Any other value fails the row. */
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

/* In a task's `run`, on its thread: ends the current phase, and starts the one of this name, or
 * none if that is null. Elsewhere it does nothing. */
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

enum { GPUBENCH_MOST_ARRAYS = 16, GPUBENCH_MOST_PHASES = 8 };

/* The layouts that a kernel can work on. A strategy that has another is skipped. */
enum gpubench_layouts {
    GPUBENCH_ANY_LAYOUT, /* it finds every row with gpubench_row */
    GPUBENCH_PITCHED,    /* it uses `data` and `pitch` itself */
    GPUBENCH_FLAT,       /* it takes `data` as one run of elements */
};

/* The parts of its arrays that a kernel can be launched on, on several streams at once, which the
 * strategy `explicit-overlap` needs. Inputs that are not of the outputs' size are passed whole. */
enum gpubench_slicing {
    GPUBENCH_WHOLE,
    GPUBENCH_BY_ROWS,     /* any run of rows, given as one slice: rows do not depend on others */
    GPUBENCH_BY_ELEMENTS, /* any run of elements, given as one row: nor do elements */
};

enum gpubench_scalar { GPUBENCH_FLOAT = 1, GPUBENCH_DOUBLE };

/* A config chooses it by its name, with the parameter `kernel`. `in` and `out` point to as many
 * arrays as there are inputs and outputs. Every member after `launch` is optional. */
struct gpubench_kernel {
    const char *name;
    const char *summary;
    size_t element_bytes;
    size_t inputs, outputs; /* at least one output, and at most GPUBENCH_MOST_ARRAYS together */

    /* Queues one pass on `stream`. The outputs must follow from the inputs alone, which must not
     * change: it is called again and again, and the outputs hold junk at first. */
    cudaError_t (*launch)(void *state, const struct gpubench_array *in,
                          const struct gpubench_array *out, cudaStream_t stream);

    /* Each array comes with the case's width, height and depth and with `element_bytes`, and this
     * may change those four: to make a vector, a transpose or an array of another type. */
    void (*shape)(struct gpubench_array *in, struct gpubench_array *out);

    /* Writes the inputs, on the host. They should differ with the seed. They come filled with
     * random bits that read as floats from 0.5 to 2, and as positive doubles or halves below 2. */
    void (*fill)(const struct gpubench_array *in, uint64_t seed);

    /* Computes the right outputs, on the host. Without it, they are those that the kernel itself
     * gives on flat arrays in device memory. */
    void (*reference)(const struct gpubench_array *in, const struct gpubench_array *out);

    /* At 0, outputs must be right bit for bit. Otherwise a number may be off by this share of its
     * size, or of the mean size of its array's numbers if that is larger. */
    double tolerance;
    enum gpubench_scalar scalar; /* what those numbers are; not needed for elements of one float */

    int writes_part; /* not 0 if it leaves some elements of the outputs alone, such as a border */
    enum gpubench_layouts layouts;
    enum gpubench_slicing slicing;

    /* As for a copy: for scratch memory or a library's handle, or to decline a case. */
    cudaError_t (*open)(void **state, struct gpubench_case *job);
    cudaError_t (*close)(void *state);
};

/* The tasks of one benchmark should be ways to do the same job, as they are ranked together. */
struct gpubench_task {
    const char *name;
    const char *summary;

    /* Optional, and timed as set-up. It reads the config's `params` from `job`, and may set
     * `job->bytes` to what one run moves, which gives the row a bandwidth. */
    cudaError_t (*open)(void **state, struct gpubench_case *job);

    /* One use. It has ended once `stream` is idle, so work on other streams must be joined to it.
     */
    cudaError_t (*run)(void *state, cudaStream_t stream);

    /* Required, and off the clock: cudaSuccess if the last run's results are right, or else
     * gpubench_fail. It is also called before the first run, and must fail then. */
    cudaError_t (*check)(void *state);

    /* Optional, and timed as teardown. It follows every `open` that succeeded. */
    cudaError_t (*close)(void *state);

    /* Optional, and off the clock, before each run that will be checked: spoils the results, so
     * that an earlier run's cannot pass, and makes the inputs from `seed`. */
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

/* Those of the other two. They stand apart, since C++ initializes members in their order. */
struct gpubench_sizes {
    size_t kernel_size, task_size;
};

extern __attribute__((visibility("default"))) const struct gpubench_plugin gpubench_plugin_v1;
extern __attribute__((visibility("default"))) const struct gpubench_sizes gpubench_plugin_v1_sizes;

/* Once in a plug-in, outside any function or namespace, with members of gpubench_plugin. */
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
