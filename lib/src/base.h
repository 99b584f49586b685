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

static inline size_t size_round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static inline bool is_legacy_stream(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy; // NOLINT(performance-no-int-to-ptr): CUDA's own
}

/* For clean-up, which goes on after an error. */
static inline cudaError_t first_error(cudaError_t earlier, cudaError_t later)
{
    return earlier ? earlier : later;
}
