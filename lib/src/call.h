/* One call of gpucopy_pieces, gpucopy_rows or gpucopy_boxes, while it runs: what is known of it,
 * its plan, and how its kernels follow each other. */
#pragma once

#include "handle.h"

struct allocation {
    uintptr_t start, end; /* for virtual memory, of the whole reservation; 0 if it is pageable */
    enum gpucopy_memory memory;
    int device; /* -1 unless it is one device's own */

    /* Of the mapping around the address. Small allocations share one; a large one may have many. */
    uintptr_t mapping_start, mapping_end;
    bool reachable; /* by a kernel, at this address */
    bool read_only;
};

struct call {
    struct gpucopy *copier;
    cudaStream_t stream;
    struct facts facts;
    struct plan plan;
    struct lookup lookup; /* empty unless the kernel follows an index */

    struct allocation latest[2]; /* that each side's pointers were found in */
    bool checked;                /* no piece is left to check */
    bool may_write_host;         /* some destination is pinned or managed */
    bool pinned_as_pageable;     /* the driver was given pinned memory in place of pageable */
    bool forked;                 /* the side stream has work that its stream must wait for */

    /* Only call.c writes these. */
    bool follows_kernel;  /* its stream's last work is a kernel of this call */
    bool lets_next_start; /* the latest kernel lets the next one start at once */
    bool relaxed, moved;  /* the thread's capture mode and device, which were these: */
    enum cudaStreamCaptureMode capture_mode;
    int device;
};

/* Makes the handle's device current, and keeps the library's allocations and waits from spoiling
 * captures that are under way on other streams. Leave even if it fails. */
cudaError_t gcp_call_enter(struct call *call);
cudaError_t gcp_call_leave(struct call *call);

/* The same for a copy, with all else that each begins and ends with. The end returns `status`, or
 * else its own. */
cudaError_t gcp_call_begin(struct call *call, struct gpucopy *copier, struct gpucopy_route route,
                           cudaStream_t stream);
cudaError_t gcp_call_end(struct call *call, cudaError_t status);

/* Makes the call's stream wait for the side stream, if it has forked. */
cudaError_t gcp_call_join(struct call *call);

enum launch_place { MAY_BE_LAST, MORE_FOLLOW };

/* The first counts a kernel and says how to launch it. The second also launches the moves. */
cudaError_t gcp_call_launch(struct call *call, enum launch_place place, struct launch *launch);
cudaError_t gcp_call_launch_moves(struct call *call, struct moves moves, enum launch_place place);

/* Counts the driver's copies, if any. The next kernel waits for the stream's work so far. */
void gcp_call_copied(struct call *call, size_t copies);

/* Keeps the text for gpucopy_explain, and returns the error. */
__attribute__((format(printf, 3, 4))) cudaError_t
gcp_refuse(struct gpucopy *copier, cudaError_t error, const char *format, ...);

#define MISTAKE(call, ...) gcp_refuse((call)->copier, cudaErrorInvalidValue, __VA_ARGS__)
#define UNSUPPORTED(call, text) gcp_refuse((call)->copier, cudaErrorNotSupported, text)

static inline void call_plan(struct call *call)
{
    call->plan = gcp_plan(&call->facts, &call->copier->tuning);
}

static inline enum gpucopy_memory memory_on(const struct call *call, enum side side)
{
    return side == TO ? call->facts.route.to : call->facts.route.from;
}

static inline bool is_upload(const struct call *call)
{
    return route_is_upload(call->facts.route);
}

/* The rest are for a call that crosses PCIe. */
static inline enum side host_side(const struct call *call)
{
    return is_upload(call) ? FROM : TO;
}

static inline enum side device_side(const struct call *call)
{
    return is_upload(call) ? TO : FROM;
}

static inline struct direction *direction_of(const struct call *call)
{
    return is_upload(call) ? &call->copier->uploads : &call->copier->downloads;
}

static inline struct ring *planned_ring(const struct call *call)
{
    return call->plan.staged.small_ring ? &call->copier->small_ring : &call->copier->large_ring;
}
