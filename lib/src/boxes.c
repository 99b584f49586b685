/* gpucopy_boxes: which way each box goes. */
#include "box.h"
#include "cpu.h"
#include "direct.h"
#include "order.h"
#include "pieces.h"

enum { ROWS_A_STEP = 64 };

/* The engine keeps up with the link on rows this wide. */
static const size_t engine_row_bytes = 256;

/* The box kernel would take rows this wide byte by byte if they are not aligned, and the
 * gather/scatter kernel takes them in vectors. */
static const size_t ragged_row_bytes = 64;

static cudaError_t add_rows(struct direct *direct, const struct box *box)
{
    struct gpucopy_piece rows[ROWS_A_STEP];
    size_t count = 0;
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++) {
            rows[count++] = (struct gpucopy_piece){box_row(box, TO, y, z), box_row(box, FROM, y, z),
                                                   box->width};
            if (count == ROWS_A_STEP) {
                TRY(gcp_direct_add(direct, rows, count));
                count = 0;
            }
        }
    return gcp_direct_add(direct, rows, count);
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

/* A copy between kernels costs a pause on each side, which only a large box makes up for. */
static bool suits_engine(const struct direct *direct, const struct box *box, bool alone)
{
    const struct call *call = direct->call;
    if (!may_use_kernel(call))
        return true;
    if (call->options->method == GPUCOPY_KERNEL)
        return false;
    if (alone && box->height == 1)
        return true;
    return !is_within_device(call) && box->width >= engine_row_bytes &&
           ((alone && box->depth == 1) ||
            box->width * box->height >= 16 * call->options->engine_bytes);
}

static cudaError_t copy_directly(struct call *call, const struct gpucopy_box *boxes, size_t count)
{
    struct direct direct;
    struct spans spans;
    spans.call = call;
    spans.count = 0;
    TRY(gcp_direct_start(&direct, call, SIZE_MAX, 0));
    for (size_t i = 0; i < count; i++) {
        if (box_is_empty(&boxes[i]))
            continue;
        const struct box box = gcp_box_simplify(&boxes[i]);
        if (suits_engine(&direct, &box, count == 1))
            TRY(copy_by_engine(&direct, &box));
        else if (box.width >= ragged_row_bytes && gcp_box_unit(&box) < sizeof(float))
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

    if (is_within_host(call))
        return copy_within_host(call, boxes, count);
    bool staged = !goes_direct(call) && call->options->method != GPUCOPY_ENGINE;
    if (staged && count == 1) {
        const struct box box = gcp_box_simplify(boxes);
        if (box.height == 1)
            return gcp_copy_pieces(call, &(struct gpucopy_piece){boxes->to, boxes->from, box.width},
                                   1);
    }
    TRY(gcp_await_pinned_sources(call, staged, &boxes->from, count, sizeof *boxes));
    if (staged)
        TRY(gcp_stage_boxes(call, boxes, count, &staged));
    return staged ? cudaSuccess : copy_directly(call, boxes, count);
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
