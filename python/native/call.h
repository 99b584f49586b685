/* What every copy from Python shares: one device and stream, a handle, no GIL, and a loan. */
#pragma once

#include "array.h"

#include <gpucopy.h>

struct call {
    PyObject *held; /* a list of what must outlive the copy */
    int gentle;

    int device; /* of the arrays; ON_HOST until one is on a GPU */
    cudaStream_t stream;
    bool stream_given;
    PyTypeObject *asked; /* the latest class whose framework was asked for its stream */

    /* While it runs. */
    struct gpucopy *copier;
    bool capturing;
    bool ended; /* whether the work knows that none of its copies is still under way */
    struct {
        const struct reader *reader;
        Py_ssize_t item;
        const char *why;
    } uncapturable;
};

/* `stream` is a handle or None. `arguments` are kept alive. Release `held` even if this fails. */
bool call_open(struct call *call, PyObject *arguments, PyObject *stream);

/* Reads an array, and takes the call's device and stream from it. */
bool call_read(struct call *call, struct reader *reader, Py_ssize_t item, PyObject *object,
               struct array *array);

/* For the work to ask before it copies: refuses a route that the capture under way cannot take. */
cudaError_t call_check_capture(struct call *call, struct gpucopy_route route,
                               const struct reader *to, const struct reader *from, Py_ssize_t item);

/* Does the work without the GIL. Returns false, with an exception, if it fails. */
bool call_run(struct call *call, cudaError_t (*work)(struct call *call, void *job), void *job);

/* Raises RuntimeError. `detail` may be empty. Returns false. */
bool call_fail(cudaError_t error, const char *detail);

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
