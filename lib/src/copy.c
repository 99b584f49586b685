/* gpucopy_pieces and gpucopy_boxes, and the two paths on which the calling thread copies. */
#include "paths.h"

static cudaError_t copy_within_host(struct call *call, const struct list *list)
{
    TRY(gcp_check_pieces(call, list->pieces, 0, list->count));
    for (size_t i = 0; i < list->count; i++) {
        const struct gpucopy_piece piece = piece_at(list, i);
        if (!list->boxes || !piece.bytes) {
            cpu_copy(piece.to, piece.from, piece.bytes, false, NULL);
            continue;
        }
        const struct box box = gcp_box_simplify(&list->boxes[i]);
        for (size_t z = 0; z < box.depth; z++)
            for (size_t y = 0; y < box.height; y++)
                cpu_copy(box_row(&box, TO, y, z), box_row(&box, FROM, y, z), box.width, false,
                         NULL);
    }
    return cudaSuccess;
}

static cudaError_t copy_packed(struct call *call, const struct list *list)
{
    char buffer[MOST_PACKED_BYTES];
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; bytes += piece_at(list, i++).bytes)
        memcpy(buffer + bytes, piece_at(list, i).from, piece_at(list, i).bytes);
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(piece_at(list, 0).to, buffer, bytes, cudaMemcpyDefault, call->stream);
}

cudaError_t gcp_copy_list(struct call *call, const struct list *list)
{
    const enum path path = call->plan.path;
    TRY(gcp_order_host_access(call, list));
    return path == PATH_HOST       ? copy_within_host(call, list)
           : path == PATH_PACKED   ? copy_packed(call, list)
           : path == PATH_STAGED   ? gcp_staged_copy(call, list)
           : path == PATH_TWO_HOPS ? gcp_two_hops_copy(call, list)
                                   : gcp_direct_copy(call, list, 0, list->count);
}

static cudaError_t check_and_copy(struct call *call, struct list list, enum form form)
{
    const char *items = form == FORM_BOXES ? "boxes" : "pieces";
    if (list.count && !list.pieces && !list.boxes)
        return MISTAKE(call, "the list of %s is null", items);
    if (list.count > PTRDIFF_MAX / (list.boxes ? sizeof *list.boxes : sizeof *list.pieces))
        return MISTAKE(call, "the count of %s overflows", items);
    for (size_t i = 0; list.boxes && i < list.count; i++)
        TRY(gcp_check_box(call, &list.boxes[i], i));
    call->checked = list.boxes;

    while (list.count && !piece_at(&list, list.count - 1).bytes)
        list.count--;
    if (!list.count)
        return cudaSuccess;
    size_t first = 0;
    while (!piece_at(&list, first).bytes)
        first++;

    /* A long list of pieces is checked as it is sent, so that PCIe need not wait. */
    const bool checks_all = call->facts.options->check || list.count <= SHORT_LIST;
    TRY(gcp_check_pieces(call, list.pieces, first, checks_all ? list.count : first + 1));
    call->checked |= checks_all;
    TRY(gcp_plan_list(call, &list, form));
    return gcp_copy_list(call, &list);
}

cudaError_t gpucopy_pieces(struct gpucopy *copier, struct gpucopy_route route,
                           const struct gpucopy_piece *pieces, size_t count, cudaStream_t stream)
{
    struct call call;
    const struct list list = {count, .pieces = pieces};
    const cudaError_t status = gcp_call_begin(&call, copier, route, stream);
    return gcp_call_end(&call, status ? status : check_and_copy(&call, list, FORM_PIECES));
}

cudaError_t gpucopy_boxes(struct gpucopy *copier, struct gpucopy_route route,
                          const struct gpucopy_box *boxes, size_t count, cudaStream_t stream)
{
    struct call call;
    const struct list list = {count, .boxes = boxes};
    const cudaError_t status = gcp_call_begin(&call, copier, route, stream);
    return gcp_call_end(&call, status ? status : check_and_copy(&call, list, FORM_BOXES));
}
