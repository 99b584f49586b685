/* The functions of CUDA that are recorded, and their signatures. */
#pragma once

#include "recorder/format.h"

#include <stdbool.h>

/* Beside enum recorded_kind: these are followed, but not recorded. */
enum { BEGINS_CAPTURE = 100, ENDS_CAPTURE };

/* The letters of a signature:
 *   t f   the address to and from           n     the bytes, or a row's
 *   T F   the pitch to and from             h     the rows
 *   r     where the new address is put      R     where the new pitch is put
 *   H     a handle in place of an address   G     where the new handle is put
 *   k     enum cudaMemcpyKind               s     the stream
 *   L M N a batch's lists: to, from, bytes  # B   its length, and its list of boxes
 *   p     CUmemAllocationProp *             a     CUDA_ARRAY3D_DESCRIPTOR *; A for 2D
 *   x     cudaPitchedPtr *, then its extent c C   cudaLaunchConfig_t *, CUlaunchConfig *
 *   2 3   CUDA_MEMCPY2D *, CUDA_MEMCPY3D *  m     cudaMemcpy3DParms *
 *   - i   unused, of 8 and of 4 bytes */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in reading order */
struct signature {
    const char *name;
    uint8_t kind;
    const char *arguments; /* a letter for each */
    uint8_t to_memory, from_memory;
};

struct function {
    const struct signature *signature; /* null if it is not recorded */
    bool takes_stream;                 /* after the signature's arguments */
    bool per_thread;                   /* the null stream is the thread's own */
    bool is_flat;                      /* no pointer among its arguments has to be followed */
    bool needs_stack; /* it can be a site: a graph can hold copies, and a kernel cannot */
    char name[40];    /* without the suffixes of version and stream */
};

/* `name` is CUPTI's, such as "cudaMemcpyAsync_ptsz_v7000". */
struct function function_named(const char *name);
