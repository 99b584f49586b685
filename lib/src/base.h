/* What all of the library's sources share. Names with linkage that are not public start with gcp_,
 * since a static library's are seen by the program that links it. */
#pragma once

#include "kernels.h"

#include <gpucopy.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const cudaError_t tried = (expression);                                                    \
        if (tried != cudaSuccess)                                                                  \
            return tried;                                                                          \
    } while (0)

static inline size_t size_clamp(size_t size, size_t least, size_t most)
{
    return size_min(size_max(size, least), most);
}

/* For the sizes in which 0 stands for a default. */
static inline size_t size_or(size_t size, size_t otherwise)
{
    return size ? size : otherwise;
}

/* a * b + c, or SIZE_MAX if that overflows. */
static inline size_t size_multiply_add(size_t a, size_t b, size_t c)
{
    return __builtin_mul_overflow(a, b, &a) || __builtin_add_overflow(a, c, &a) ? SIZE_MAX : a;
}

static inline size_t size_round_down(size_t size, size_t unit)
{
    return size - size % unit;
}

static inline size_t size_round_up(size_t size, size_t unit)
{
    return size_divide_up(size, unit) * unit;
}

enum side { TO, FROM };

static inline char *start_on(struct gpucopy_piece piece, enum side side)
{
    return side == TO ? piece.to : (char *)piece.from;
}

static inline bool touch(struct gpucopy_piece piece, struct gpucopy_piece next, enum side side)
{
    return (uintptr_t)start_on(piece, side) + piece.bytes == (uintptr_t)start_on(next, side);
}

static inline bool route_is_within_host(struct gpucopy_route route)
{
    return route.to != GPUCOPY_DEVICE && route.from != GPUCOPY_DEVICE;
}

static inline bool route_is_within_device(struct gpucopy_route route)
{
    return route.to == GPUCOPY_DEVICE && route.from == GPUCOPY_DEVICE;
}

static inline bool route_is_upload(struct gpucopy_route route)
{
    return route.from != GPUCOPY_DEVICE;
}

/* Whether the GPU can do all the work, in stream order. */
static inline bool route_is_direct(struct gpucopy_route route)
{
    return route.to != GPUCOPY_PAGEABLE && route.from != GPUCOPY_PAGEABLE &&
           !route_is_within_host(route);
}

static inline bool is_legacy_stream(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy; // NOLINT(performance-no-int-to-ptr): CUDA's own
}

/* Leaves `*event` null if it fails. */
static inline cudaError_t ensure_event(cudaEvent_t *event, unsigned flags)
{
    cudaEvent_t made = *event;
    if (!made)
        TRY(cudaEventCreateWithFlags(&made, flags));
    *event = made;
    return cudaSuccess;
}

static inline cudaError_t destroy_event(cudaEvent_t event)
{
    return event ? cudaEventDestroy(event) : cudaSuccess;
}

/* For the answer of cudaEventQuery or cudaStreamQuery. */
static inline cudaError_t has_ended(cudaError_t answer, bool *ended)
{
    *ended = answer == cudaSuccess;
    return answer == cudaErrorNotReady ? cudaSuccess : answer;
}

/* Makes `later` wait for the work that is on `earlier` now. If it cannot, the host waits. */
static inline cudaError_t order_streams(cudaStream_t earlier, cudaStream_t later, cudaEvent_t event)
{
    cudaError_t status = cudaEventRecord(event, earlier);
    if (status || (status = cudaStreamWaitEvent(later, event, 0)))
        cudaStreamSynchronize(earlier);
    return status;
}

/* For clean-up, which goes on after an error. */
static inline cudaError_t first_error(cudaError_t earlier, cudaError_t later)
{
    return earlier ? earlier : later;
}
