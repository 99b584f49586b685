/* gpucopy_rows. Indices on the host make pieces; those on the device are left to the kernel where
 * it can run, and fetched where it cannot. */
#include "paths.h"

#include <stdlib.h>

static const char *const list_names[] = {[TO] = "to_index.list", [FROM] = "from_index.list"};

static size_t index_bytes(const struct pool *side)
{
    return side->wide ? sizeof(int64_t) : sizeof(int32_t);
}

/* The first of a host list's entries that is out of range, or else their count. */
static size_t first_bad_index(const struct pool *side, size_t count)
{
    size_t i = 0;
    while (i < count && index_at(side, i) < side->rows)
        i++;
    return i;
}

/* ---- Checks ---- */

static cudaError_t take_index(struct call *call, struct list *list, enum side which,
                              struct gpucopy_index index)
{
    struct pool *side = &list->sides[which];
    if ((unsigned)index.type > GPUCOPY_INT64 || (unsigned)index.memory > GPUCOPY_DEVICE)
        return MISTAKE(call, "`%s` has no known type or kind of memory", list_names[which]);
    side->indices = index.list;
    side->wide = index.type == GPUCOPY_INT64;
    side->on_device = index.memory == GPUCOPY_DEVICE;
    if ((uintptr_t)side->indices % index_bytes(side))
        return MISTAKE(call, "`%s` is not aligned for its type", list_names[which]);

    TRY(gcp_check_list(call, side->on_device, side->indices, list->count * index_bytes(side),
                       list_names[which]));
    const size_t bad = side->on_device ? list->count : first_bad_index(side, list->count);
    if (bad < list->count)
        return MISTAKE(call, "`%s`[%zu] is %lld, but the array has %zu rows", list_names[which],
                       bad, (long long)index_at(side, bad), side->rows);
    return cudaSuccess;
}

/* A pool of virtual memory may have holes, or more mappings than there are rows to copy. Where the
 * host knows the rows, only those need be mapped. */
static cudaError_t check_memory(struct call *call, const struct list *list, enum side which,
                                size_t extent)
{
    const struct pool *side = &list->sides[which];
    const uintptr_t base = (uintptr_t)side->base;
    struct allocation first = {0};
    if (!side->on_device && memory_on(call, which) == GPUCOPY_DEVICE)
        TRY(gcp_query_address(call, base, GPUCOPY_DEVICE, &first));
    const bool is_reserved = base < first.end && extent <= first.end - base;
    if (!is_reserved || extent / (first.mapping_end - first.mapping_start) <= list->count) {
        const cudaError_t status = gcp_check_range(call, which, side->base, extent, NULL, 0);
        if (status != cudaErrorInvalidValue || !is_reserved)
            return status;
        call->copier->explanation[0] = '\0';
    }
    for (size_t i = 0; i < list->count; i++)
        TRY(gcp_check_range(call, which, side->base + index_at(side, i) * side->pitch,
                            list->row_bytes, "row", i));
    return cudaSuccess;
}

static cudaError_t check_side(struct call *call, struct list *list, enum side which,
                              struct gpucopy_index index)
{
    const struct pool *side = &list->sides[which];
    if (side->rows < (index.list ? 1 : list->count))
        return MISTAKE(call, "`%s_rows` is %zu, too few to copy %zu rows",
                       which == TO ? "to" : "from", side->rows, list->count);
    if (which == TO && side->pitch < list->row_bytes && side->rows > 1)
        return MISTAKE(call, "`to_pitch` is less than a row");
    if (index.list)
        TRY(take_index(call, list, which, index));
    return check_memory(call, list, which,
                        size_multiply_add(side->rows - 1, side->pitch, list->row_bytes));
}

/* ---- Copies ---- */

/* `room` holds 8 bytes for each row of each side. */
static cudaError_t fetch_and_copy(struct call *call, struct list list, int64_t *room)
{
    for (struct pool *side = list.sides; side < list.sides + 2; side++, room += list.count) {
        if (!side->on_device)
            continue;
        TRY(cudaMemcpyAsync(room, side->indices, list.count * index_bytes(side), cudaMemcpyDefault,
                            call->stream));
        TRY(cudaStreamSynchronize(call->stream));
        side->indices = room;
        if (first_bad_index(side, list.count) < list.count)
            call->copier->index_errors->out_of_range = 1;
    }
    TRY(gcp_plan_list(call, &list, FORM_PIECES));
    return gcp_copy_list(call, &list);
}

/* `spaced` is `list`, with the addresses that struct lookup asks for. */
static cudaError_t follow_device_index(struct call *call, const struct list *list,
                                       const struct list *spaced)
{
    struct index_errors *errors = call->copier->index_errors;
    struct launch launch = {.stream = call->stream};
    if (list->sides[TO].on_device && list->count > 1) {
        if (call->plan.path != PATH_FETCH)
            TRY(gcp_call_launch(call, MORE_FOLLOW, &launch));
        TRY(gcp_launch_repeat_check(&list->sides[TO], list->count, (unsigned *)&errors->repeated,
                                    launch));
    }
    if (call->plan.path == PATH_FETCH) {
        int64_t *room = malloc(2 * list->count * sizeof *room);
        const cudaError_t status =
            room ? fetch_and_copy(call, *list, room) : cudaErrorMemoryAllocation;
        free(room);
        return status;
    }

    const bool implied = call->plan.path == PATH_IMPLIED;
    call->lookup = (struct lookup){.row_bytes = list->row_bytes,
                                   .left_out = (unsigned *)&errors->out_of_range};
    for (enum side side = TO; side <= FROM; side++)
        if (implied || list->sides[side].on_device)
            call->lookup.pools[side] = list->sides[side];
    if (!implied)
        return gcp_copy_list(call, spaced);
    const struct moves moves = {MOVES_IMPLIED, NULL, list->count, list->count * list->row_bytes,
                                size_divide_up(list->row_bytes, PART_BYTES)};
    return gcp_call_launch_moves(call, moves, MAY_BE_LAST);
}

static cudaError_t copy_by_device_index(struct call *call, const struct list *list)
{
    struct list spaced = *list;
    for (struct pool *side = spaced.sides; side < spaced.sides + 2; side++)
        if (side->on_device)
            *side = (struct pool){side->base, list->count, list->row_bytes + 1};
    const bool has_host_index = spaced.sides[TO].indices || spaced.sides[FROM].indices;
    TRY(gcp_plan_list(call, &spaced, has_host_index ? FORM_LISTED_ROWS : FORM_IMPLIED_ROWS));
    if (call->plan.path == PATH_FETCH && call->facts.capturing)
        return gcp_refuse(call->copier, cudaErrorStreamCaptureUnsupported,
                          "only the kernel can read indices on the device during a capture");
    TRY(gcp_index_errors_open(call));
    const cudaError_t status = follow_device_index(call, list, &spaced);
    return first_error(status, gcp_index_errors_guard(call));
}

static cudaError_t check_and_copy(struct call *call, const struct gpucopy_row_copy *rows)
{
    if (!rows)
        return MISTAKE(call, "the description of the rows is null");
    const size_t bytes = rows->bytes;
    if (!rows->count || !bytes)
        return cudaSuccess;
    if (rows->count > ((size_t)1 << (MOVE_ADDRESS_BITS - 2)) / bytes)
        return MISTAKE(call, "`count` rows of `bytes` overflow");

    struct list list = {
        rows->count, .row_bytes = bytes,
        .sides[TO] = {rows->to, rows->to_rows, size_or(rows->to_pitch, bytes)},
        .sides[FROM] = {(char *)rows->from, rows->from_rows, size_or(rows->from_pitch, bytes)}};
    TRY(check_side(call, &list, TO, rows->to_index));
    TRY(check_side(call, &list, FROM, rows->from_index));
    call->checked = true;
    if (list.sides[TO].on_device || list.sides[FROM].on_device)
        return copy_by_device_index(call, &list);
    TRY(gcp_plan_list(call, &list, FORM_PIECES));
    return gcp_copy_list(call, &list);
}

cudaError_t gpucopy_rows(struct gpucopy *copier, struct gpucopy_route route,
                         const struct gpucopy_row_copy *rows, cudaStream_t stream)
{
    struct call call;
    const cudaError_t status = gcp_call_begin(&call, copier, route, stream);
    return gcp_call_end(&call, status ? status : check_and_copy(&call, rows));
}
