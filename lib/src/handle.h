/* What a handle keeps between calls. */
#pragma once

#include "ranges.h"
#include "ring.h"
#include "tables.h"

#include <cuda.h>
#include <stdatomic.h>

enum {
    LATEST_WORK,   /* between calls, it follows all uses of the side stream and the buffer */
    FIRST_EMPTIED, /* of the buffer's halves */
    SECOND_EMPTIED,
    BEFORE_KERNEL, /* these two time one kernel of a call in two hops */
    AFTER_KERNEL,
    EVENTS
};

/* What serves the uploads, or the downloads, of one stream at a time. Each has its own, since a
 * program often fetches on one stream and offloads on another. */
struct direction {
    cudaStream_t stream; /* for the copy engine's part of a call */
    cudaEvent_t events[EVENTS];
    int priority; /* its caller's */
    bool has_caller;
    unsigned long long caller; /* the id of the stream that it last served */

    char *buffer;         /* on the device, between two hops */
    bool refused;         /* the device had no room for it, and is not asked again */
    bool timed;           /* the two events hold a kernel's time, which has yet to be read */
    size_t one_hop_calls; /* how many more calls take one hop, since that time was long */
};

/* The words in pinned memory that a kernel sets when an index is out of range or repeated. The
 * handle and its graphs share them, since either may outlive the other. */
struct index_errors {
    atomic_uint out_of_range, repeated;
    bool unguarded; /* no table's event tells when its kernels have ended */
    int device;
    atomic_size_t owners;
};

struct gpucopy {
    struct gpucopy_options options; /* those that `tuning` has too count only there */
    struct tuning tuning;

    int device, max_pitch;
    int cuda_version; /* the older of the runtime's and the driver's */
    enum { UNASKED, NO, YES } can_overlap;
    bool avoids_kernels; /* the method is GPUCOPY_ENGINE for the sake of managed memory */

    /* What the runtime cannot tell. They are reached through it, so that a program still starts
     * where there is no driver. */
    __typeof__(cuPointerGetAttributes) *query_pointer;
    __typeof__(cuStreamGetCtx) *stream_context;

    /* Each is empty until a call needs it. */
    cudaEvent_t earlier_work;
    struct tables tables;
    struct ring small_ring, large_ring;
    struct direction uploads, downloads;
    struct workers *workers;
    struct index_errors *index_errors;
    struct gpucopy_piece *sort_buffer;

    /* Of the latest call. */
    enum gpucopy_method method;
    size_t transfers;
    char explanation[160];
    struct ranges known[]; /* for each side */
};
