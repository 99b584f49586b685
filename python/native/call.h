/* What every copy from Python shares: one device and stream, a handle, no GIL, and a wait or a
 * hold. */
#pragma once

#include "array.h"
#include "keeper.h"
#include "memory.h"

#include <gpucopy.h>

enum { MOST_FRAMEWORKS = 4 };

struct call {
    PyObject *held; /* a list of what must outlive the copy */
    int gentle, non_blocking;
    struct autograd autograd;

    int device; /* of the arrays; ON_HOST until one is on a GPU */
    cudaStream_t stream;
    bool stream_given;
    PyTypeObject *asked; /* the latest class whose framework was asked for its stream */
    bool is_its_stream;

    /* The frameworks' current streams, where the caller gave another. */
    cudaStream_t other_streams[MOST_FRAMEWORKS];
    int other_stream_count;

    /* For the caller to set before it runs. */
    bool crosses_link;
    const struct reader *writer; /* of `written` */
    PyObject *written;           /* a tuple of the destinations, or null */

    /* While it runs. */
    struct gpucopy *copier;
    struct hold *hold;
    bool capturing;
    bool waits; /* for the stream, before it returns */
    bool ended; /* whether the work knows that none of its copies is still under way */
    struct {
        const struct reader *reader;
        Py_ssize_t item;
        const char *why;
    } uncapturable;
};

/* `stream` is a handle or None. `arguments` are kept alive. */
bool call_open(struct call *call, PyObject *arguments, PyObject *stream);

/* Returns the function's result: None if all is `done`, and no earlier call has a fault to report.
 */
PyObject *call_close(struct call *call, bool done);

/* Reads an array, and takes the call's device and stream from it. */
bool call_read(struct call *call, struct reader *reader, Py_ssize_t item, PyObject *object,
               struct array *array);

/* For the work to ask before it copies: refuses a route that the capture under way cannot take. */
cudaError_t call_check_capture(struct call *call, struct gpucopy_route route,
                               const struct reader *to, const struct reader *from, Py_ssize_t item);

/* For the work to tell which pinned bytes it queues a copy of. */
cudaError_t call_uses_pinned(struct call *call, struct memory_range range);

struct work {
    cudaError_t (*queue)(struct call *call, void *job); /* without the GIL */

    /* If the copies are still under way on return: gives each of their arrays to keeper_add. */
    bool (*keep)(struct keeper *keeper, const void *job);
};

/* Returns false, with an exception, if it fails. */
bool call_run(struct call *call, struct work work, void *job);

/* These raise RuntimeError and IndexError, and return false. `detail` may be empty. */
bool call_fail(cudaError_t error, const char *detail);
bool call_fail_index(const char *culprit, const char *fault);

/* Raises if a copy that has ended met a bad index on the GPU. */
bool call_met_no_bad_index(void);

/* Whether the library ends a copy, and the stream's earlier work, before it returns. */
static inline bool route_waits(struct gpucopy_route route)
{
    return route.to == GPUCOPY_PAGEABLE ||
           (route.to == GPUCOPY_PINNED && route.from != GPUCOPY_DEVICE);
}

/* An array's kind of memory, until the driver has been asked whether it is pinned. */
static inline enum gpucopy_memory memory_at_first(const struct array *array)
{
    return array->device == ON_HOST ? GPUCOPY_PAGEABLE : GPUCOPY_DEVICE;
}
