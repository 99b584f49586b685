/* gpucopy_boxes. */
#include "box_sequence.h"
#include "direct.h"
#include "order.h"
#include "pieces.h"
#include "resources.h"
#include "staged.h"
#include "two_hops.h"

enum { ROWS_A_STEP = 64 };

static cudaError_t add_rows(struct direct *direct, const struct box *box)
{
    struct gpucopy_piece rows[ROWS_A_STEP];
    size_t count = 0;
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++) {
            rows[count++] = (struct gpucopy_piece){box_row(box, TO, y, z), box_row(box, FROM, y, z),
                                                   box->width};
            if (count == ROWS_A_STEP) {
                TRY(gcp_direct_add(direct, rows, 0, count));
                count = 0;
            }
        }
    return gcp_direct_add(direct, rows, 0, count);
}

/* The driver wants pitches within its limits, and each side within one allocation. */
static cudaError_t driver_takes(struct call *call, const struct box *box, bool *takes)
{
    *takes = box->height > 1;
    for (enum side side = TO; side <= FROM && *takes; side++) {
        struct allocation *found = &call->latest[side];
        const char *last_row = box_row(box, side, box->height - 1, box->depth - 1);
        TRY(gcp_locate(call, box->starts[side], memory_on(call, side), found));
        call->pinned_as_pageable |= found->memory != memory_on(call, side);
        *takes =
            box->pitches[side] >= box->width && box->pitches[side] <= call->copier->max_pitch &&
            (found->memory == GPUCOPY_PAGEABLE || (uintptr_t)last_row + box->width <= found->end);
    }
    return cudaSuccess;
}

static bool has_whole_slices(const struct box *box, enum side side)
{
    return box->slice_pitches[side] % box->pitches[side] == 0 &&
           box->slice_pitches[side] / box->pitches[side] >= box->height;
}

static struct cudaPitchedPtr pitched(const struct box *box, enum side side)
{
    return (struct cudaPitchedPtr){box->starts[side], box->pitches[side], box->width,
                                   box->slice_pitches[side] / box->pitches[side]};
}

static cudaError_t copy_by_engine(struct direct *direct, const struct box *box)
{
    struct call *call = direct->call;
    bool takes;
    TRY(driver_takes(call, box, &takes));
    if (!takes)
        return add_rows(direct, box);

    if (box->depth > 1 && has_whole_slices(box, TO) && has_whole_slices(box, FROM)) {
        const struct cudaMemcpy3DParms copy = {.dstPtr = pitched(box, TO),
                                               .srcPtr = pitched(box, FROM),
                                               .extent = {box->width, box->height, box->depth},
                                               .kind = cudaMemcpyDefault};
        gcp_call_copied(call, 1);
        return cudaMemcpy3DAsync(&copy, call->stream);
    }
    for (size_t z = 0; z < box->depth; z++) {
        gcp_call_copied(call, 1);
        TRY(cudaMemcpy2DAsync(box_row(box, TO, 0, z), box->pitches[TO], box_row(box, FROM, 0, z),
                              box->pitches[FROM], box->width, box->height, cudaMemcpyDefault,
                              call->stream));
    }
    return cudaSuccess;
}

static cudaError_t copy_directly(struct call *call, const struct gpucopy_box *boxes, size_t count)
{
    struct direct direct;
    struct spans spans;
    spans.call = call;
    spans.count = 0;
    TRY(gcp_direct_start(&direct, call, SIZE_MAX));
    for (size_t i = 0; i < count; i++) {
        if (box_is_empty(&boxes[i]))
            continue;
        const struct box box = gcp_box_simplify(&boxes[i]);
        const enum box_path path =
            gcp_plan_box(&call->facts, &call->copier->tuning,
                         (struct box_shape){box.width, box.height, box.depth, gcp_box_unit(&box)});
        if (path == BOX_BY_ENGINE)
            TRY(copy_by_engine(&direct, &box));
        else if (path == BOX_AS_PIECES)
            TRY(add_rows(&direct, &box));
        else
            TRY(gcp_spans_add(&spans, &box, 0, box_bytes(&box), NULL));
    }
    TRY(gcp_spans_flush(&spans, MAY_BE_LAST));
    return gcp_direct_finish(&direct);
}

static cudaError_t copy_within_host(struct call *call, const struct gpucopy_box *boxes,
                                    size_t count)
{
    TRY(gcp_begin_host_copy(call));
    for (size_t i = 0; i < count; i++) {
        if (box_is_empty(&boxes[i]))
            continue;
        const struct box box = gcp_box_simplify(&boxes[i]);
        for (size_t z = 0; z < box.depth; z++)
            for (size_t y = 0; y < box.height; y++)
                cpu_copy(box_row(&box, TO, y, z), box_row(&box, FROM, y, z), box.width, false,
                         NULL);
    }
    return cudaSuccess;
}

static size_t runs_on(const struct box *box, enum side side)
{
    return gcp_box_is_packed(box, side) ? 1 : box->height * box->depth;
}

static cudaError_t measure_boxes(struct call *call, const struct gpucopy_box *boxes, size_t count)
{
    struct shape *shape = &call->facts.shape;
    *shape = (struct shape){FORM_BOXES, count};
    const enum side host = host_side(call);
    const char *start = NULL;
    size_t device_runs = 0;
    bool one_block = true;
    for (size_t i = 0; i < count; i++) {
        if (box_is_empty(&boxes[i]))
            continue;
        const struct box box = gcp_box_simplify(&boxes[i]);
        start = start ? start : box.starts[host];
        one_block &= runs_on(&box, host) == 1 &&
                     (uintptr_t)box.starts[host] == (uintptr_t)start + shape->bytes;
        shape->bytes += box_bytes(&box);
        shape->host_runs += runs_on(&box, host);
        device_runs += runs_on(&box, device_side(call));
        shape->one_flat_box = count == 1 && box.depth == 1;
    }
    shape->device_run_bytes = shape->bytes / size_max(device_runs, 1);
    return one_block ? gcp_host_block_bytes(call, start, shape->bytes, &shape->host_block_bytes)
                     : cudaSuccess;
}

static cudaError_t copy_as_sequence(struct call *call, const struct gpucopy_box *boxes,
                                    size_t count)
{
    struct box_sequence own;
    size_t rest; /* there is none: the shape is exact */
    gcp_box_sequence_start(&own, call, boxes, count);
    return call->plan.path == PATH_STAGED ? gcp_staged_copy(&own.sequence)
                                          : gcp_two_hops_copy(&own.sequence, &rest);
}

static cudaError_t check_and_copy(struct call *call, const struct gpucopy_box *boxes, size_t count)
{
    if (count && !boxes)
        return MISTAKE(call, "the list of boxes is null");
    if (count > PTRDIFF_MAX / sizeof *boxes)
        return MISTAKE(call, "the count of boxes overflows");

    while (count && box_is_empty(&boxes[count - 1]))
        count--;
    for (size_t i = 0; i < count; i++)
        if (!box_is_empty(&boxes[i]))
            TRY(gcp_box_check(call, &boxes[i], i));
    call->checked = true;
    if (!count)
        return cudaSuccess;

    TRY(measure_boxes(call, boxes, count));
    call_plan(call);
    if (call->plan.path == PATH_HOST)
        return copy_within_host(call, boxes, count);
    const struct shape *shape = &call->facts.shape;
    if (call->plan.path == PATH_STAGED && count == 1 && gcp_box_simplify(boxes).height == 1)
        return gcp_copy_pieces(call, &(struct gpucopy_piece){boxes->to, boxes->from, shape->bytes},
                               1);
    TRY(gcp_await_pinned_sources(call, &boxes->from, count, sizeof *boxes));
    TRY(gcp_acquire(call));
    return call->plan.path == PATH_DIRECT ? copy_directly(call, boxes, count)
                                          : copy_as_sequence(call, boxes, count);
}

cudaError_t gpucopy_boxes(struct gpucopy *copier, struct gpucopy_route route,
                          const struct gpucopy_box *boxes, size_t count, cudaStream_t stream)
{
    if (!copier)
        return cudaErrorInvalidValue;
    struct call call;
    const cudaError_t status = gcp_call_begin(&call, copier, route, stream);
    return gcp_call_end(&call, status ? status : check_and_copy(&call, boxes, count));
}
