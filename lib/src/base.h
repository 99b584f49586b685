/* What all of the library's sources share. Names with linkage that are not public start with gcp_,
 * since a static library's are seen by the program that links it. */
#pragma once

#include <gpucopy.h>
#include <stdbool.h>
#include <stdint.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const cudaError_t tried = (expression);                                                    \
        if (tried != cudaSuccess)                                                                  \
            return tried;                                                                          \
    } while (0)

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t size_divide_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit;
}

static inline size_t size_round_up(size_t size, size_t unit)
{
    return size_divide_up(size, unit) * unit;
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
static inline cudaError_t ensure_event(cudaEvent_t *event)
{
    cudaEvent_t made = *event;
    if (!made)
        TRY(cudaEventCreateWithFlags(&made, cudaEventDisableTiming));
    *event = made;
    return cudaSuccess;
}

static inline cudaError_t destroy_event(cudaEvent_t event)
{
    return event ? cudaEventDestroy(event) : cudaSuccess;
}

/* Makes `later` wait for the work that is on `earlier` now. */
static inline cudaError_t order_streams(cudaStream_t earlier, cudaStream_t later, cudaEvent_t event)
{
    TRY(cudaEventRecord(event, earlier));
    return cudaStreamWaitEvent(later, event, 0);
}

/* For clean-up, which goes on after an error. */
static inline cudaError_t first_error(cudaError_t earlier, cudaError_t later)
{
    return earlier ? earlier : later;
}
