/* One call of gpucopy_pieces, gpucopy_rows or gpucopy_boxes, while it runs. */
#pragma once

#include "handle.h"
#include "kernels.h"

enum side { TO, FROM };

struct call {
    struct gpucopy *copier;
    const struct gpucopy_options *options;
    struct gpucopy_route route;
    cudaStream_t stream;
    struct visit visit;
    bool capturing;

    struct allocation latest[2]; /* that each side's pointers were found in */
    bool checked;                /* all of its memory has been */
    bool unreachable;            /* kernels would need other addresses for some pinned memory */
    bool may_write_host;         /* some destination is pinned or managed */
    bool pinned_as_pageable;     /* the driver was given pinned memory in place of pageable */

    bool follows_kernel;        /* the stream's last work is a kernel of this call */
    bool lets_next_start;       /* its latest kernel lets the next one start at once */
    struct side_stream *forked; /* has work that the call's stream must wait for; or null */
};

/* End it even if this fails. */
cudaError_t gcp_call_begin(struct call *call, struct gpucopy *copier, struct gpucopy_route route,
                           cudaStream_t stream);

/* Returns `status`, or else its own. */
cudaError_t gcp_call_end(struct call *call, cudaError_t status);

/* That its stream is capturing. */
cudaError_t gcp_call_graph(const struct call *call, cudaGraph_t *graph);

enum sequel { MAY_BE_LAST, MORE_FOLLOW };

/* Counts a kernel that is about to be launched, and says how. */
cudaError_t gcp_call_launch(struct call *call, enum sequel sequel, struct launch *launch);

/* Counts the driver's copies. */
void gcp_call_copied(struct call *call, size_t copies);

#define MISTAKE(call, ...) gcp_refuse((call)->copier, cudaErrorInvalidValue, __VA_ARGS__)

static inline enum gpucopy_memory memory_on(const struct call *call, enum side side)
{
    return side == TO ? call->route.to : call->route.from;
}

static inline bool is_within_host(const struct call *call)
{
    return call->route.to != GPUCOPY_DEVICE && call->route.from != GPUCOPY_DEVICE;
}

static inline bool is_within_device(const struct call *call)
{
    return call->route.to == GPUCOPY_DEVICE && call->route.from == GPUCOPY_DEVICE;
}

static inline bool is_upload(const struct call *call)
{
    return call->route.from != GPUCOPY_DEVICE;
}

/* Within the device a copy is bound by memory, and would only disturb for longer. */
static inline bool is_gentle(const struct call *call)
{
    return call->options->aim == GPUCOPY_GENTLE && !is_within_device(call);
}

/* Whether the GPU can do all the work, in stream order. */
static inline bool is_direct_route(const struct call *call)
{
    return call->route.to != GPUCOPY_PAGEABLE && call->route.from != GPUCOPY_PAGEABLE &&
           !is_within_host(call);
}

/* Whether it is also going to. */
static inline bool goes_direct(const struct call *call)
{
    return is_direct_route(call) && call->options->method != GPUCOPY_STAGED;
}

static inline bool may_use_kernel(const struct call *call)
{
    return goes_direct(call) && call->options->method != GPUCOPY_ENGINE && !call->unreachable;
}
