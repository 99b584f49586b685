/* What the planner is told about a list. */
#include "paths.h"

/* A sample takes odd steps, which keep clear of the commonest patterns. */
enum { SAMPLES = 32, MOST_ADDED = 8192 };

/* Sets `block` to `bytes`, if one allocation holds them all. */
static cudaError_t note_block(struct call *call, enum side side, const void *start, size_t bytes,
                              size_t *block)
{
    size_t room;
    TRY(gcp_room_at(call, side, start, &room));
    *block = bytes <= room ? bytes : 0;
    return cudaSuccess;
}

/* A sample can miss the few pieces that hold most of the bytes. A staged call would then get too
 * few threads, and a gentle one no help from the engine, so those add up every piece. Beyond
 * MOST_ADDED pieces they sample too, since the count alone then brings several threads. */
static size_t total_bytes(const struct facts *facts, const struct list *list)
{
    const size_t count = list->count, most_bytes = (size_t)1 << 40;
    if (!list->pieces)
        return count * list->row_bytes;
    const bool in_a_hurry = route_is_direct(facts->route) &&
                            facts->options->method != GPUCOPY_STAGED &&
                            facts->options->aim == GPUCOPY_SOONEST;
    const size_t step = in_a_hurry || count > MOST_ADDED ? count / SAMPLES | 1 : 1;
    size_t bytes = 0, samples = 0;
    for (size_t i = 0; i < count; i += step, samples++)
        bytes += size_min(list->pieces[i].bytes, most_bytes);
    return size_min(bytes / size_max(samples, 1), SIZE_MAX / 2 / size_max(count, 1)) * count;
}

static cudaError_t measure_device_block(struct call *call, const struct list *list)
{
    const struct gpucopy_piece first = piece_at(list, 0);
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct gpucopy_piece piece = piece_at(list, i);
        if (!piece.bytes || (uintptr_t)piece.to != (uintptr_t)first.to + bytes ||
            (bytes += piece.bytes) > MOST_PACKED_BYTES)
            return cudaSuccess;
    }
    return note_block(call, TO, first.to, bytes, &call->facts.shape.packable_bytes);
}

static cudaError_t measure_host_block(struct call *call, const struct list *list)
{
    const enum side host = host_side(call);
    const struct gpucopy_piece last = piece_at(list, list->count - 1);
    size_t first = 0, samples = 0, device_gaps = 0;
    while (first + 1 < list->count && !piece_at(list, first).bytes)
        first++;
    for (size_t i = first; i + 1 < list->count; i += list->count / SAMPLES | 1) {
        const struct gpucopy_piece piece = piece_at(list, i), next = piece_at(list, i + 1);
        if (!piece.bytes || !next.bytes)
            continue;
        if (!touch(piece, next, host))
            return cudaSuccess;
        device_gaps += !touch(piece, next, device_side(call));
        samples++;
    }
    struct shape *shape = &call->facts.shape;
    if (!device_gaps)
        return cudaSuccess;
    shape->device_run_bytes = shape->bytes / list->count * samples / device_gaps;
    const char *start = start_on(piece_at(list, first), host);
    return note_block(call, host, start,
                      (uintptr_t)start_on(last, host) + last.bytes - (uintptr_t)start,
                      &shape->host_block_bytes);
}

static cudaError_t measure_boxes(struct call *call, const struct list *list)
{
    struct shape *shape = &call->facts.shape;
    const enum side host = host_side(call);
    const char *start = NULL;
    size_t device_runs = 0;
    bool one_block = route_is_direct(call->facts.route);
    for (size_t i = 0; i < list->count; shape->bytes += piece_at(list, i++).bytes) {
        if (!piece_at(list, i).bytes)
            continue;
        const struct box box = gcp_box_simplify(&list->boxes[i]);
        start = start ? start : box.sides[host].start;
        one_block &= gcp_box_runs(&box, host) == 1 &&
                     (uintptr_t)box.sides[host].start == (uintptr_t)start + shape->bytes;
        shape->host_runs += gcp_box_runs(&box, host);
        device_runs += gcp_box_runs(&box, device_side(call));
        shape->one_flat_box = list->count == 1 && box.depth == 1;
    }
    shape->device_run_bytes = shape->bytes / size_max(device_runs, 1);
    return one_block ? note_block(call, host, start, shape->bytes, &shape->host_block_bytes)
                     : cudaSuccess;
}

cudaError_t gcp_plan_list(struct call *call, const struct list *list, enum form form)
{
    const struct gpucopy_route route = call->facts.route;
    const size_t count = list->count;
    const bool crosses = !route_is_within_host(route) && !route_is_within_device(route);
    call->facts.shape = (struct shape){form, count};
    if (list->boxes) {
        TRY(measure_boxes(call, list));
        return gcp_plan_and_acquire(call);
    }
    call->facts.shape.bytes = total_bytes(&call->facts, list);
    call->facts.shape.host_runs = count;
    if (crosses && form == FORM_PIECES && is_upload(call) && count > 1 && count <= SHORT_LIST)
        TRY(measure_device_block(call, list));
    if (crosses && route_is_direct(route))
        TRY(measure_host_block(call, list));
    return gcp_plan_and_acquire(call);
}
