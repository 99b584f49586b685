/* One call of gpucopy_pieces, gpucopy_rows or gpucopy_boxes, while it runs: what is known of it,
 * its plan, and how its kernels follow each other. */
#pragma once

#include "handle.h"

enum side { TO, FROM };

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
    struct thread_state saved;

    struct allocation latest[2]; /* that each side's pointers were found in */
    bool checked;                /* all of its memory has been */
    bool may_write_host;         /* some destination is pinned or managed */
    bool pinned_as_pageable;     /* the driver was given pinned memory in place of pageable */

    /* Only call.c writes these. */
    struct side_stream *forked; /* has work that the call's stream must wait for; or null */
    cudaStream_t kernel_stream; /* the call's, or for a while the side stream */
    bool follows_kernel;        /* its last work is a kernel of this call */
    bool lets_next_start;       /* the latest kernel lets the next one start at once */
};

/* End it even if this fails. */
cudaError_t gcp_call_begin(struct call *call, struct gpucopy *copier, struct gpucopy_route route,
                           cudaStream_t stream);

/* Returns `status`, or else its own. */
cudaError_t gcp_call_end(struct call *call, cudaError_t status);

/* That its stream is capturing. */
cudaError_t gcp_call_graph(const struct call *call, cudaGraph_t *graph);

/* Sets `forked`, if the side stream can serve the call now. */
cudaError_t gcp_call_fork(struct call *call, bool *forked);

/* Makes the call's stream wait for the side stream, if it has forked. */
cudaError_t gcp_call_join(struct call *call);

/* The kernels that follow go to this stream, and wait for all that is on it. No table is open,
 * unless the stream is the same as before. */
void gcp_call_launch_on(struct call *call, cudaStream_t stream);

/* As in tables.h, for the kernels' stream. */
cudaError_t gcp_call_take_table(struct call *call, size_t wanted, struct table **table);
cudaError_t gcp_call_seal_tables(struct call *call);

enum launch_place { MAY_BE_LAST, MORE_FOLLOW };

/* Counts a kernel that is about to be launched, and says how. */
cudaError_t gcp_call_launch(struct call *call, enum launch_place place, struct launch *launch);

/* Counts the driver's copies. */
void gcp_call_copied(struct call *call, size_t copies);

#define MISTAKE(call, ...) gcp_refuse((call)->copier, cudaErrorInvalidValue, __VA_ARGS__)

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

/* These two are for a call that crosses the link. */
static inline enum side host_side(const struct call *call)
{
    return is_upload(call) ? FROM : TO;
}

static inline enum side device_side(const struct call *call)
{
    return is_upload(call) ? TO : FROM;
}

static inline struct ring *planned_ring(const struct call *call)
{
    return call->plan.staged.small_ring ? &call->copier->small_ring : &call->copier->large_ring;
}

static inline struct device_buffer *planned_buffer(const struct call *call)
{
    return is_upload(call) ? &call->copier->upload_buffer : &call->copier->download_buffer;
}
