#include "pieces.h"

#include "check.h"
#include "direct.h"
#include "order.h"
#include "piece_sequence.h"
#include "piece_shape.h"
#include "resources.h"
#include "staged.h"
#include "two_hops.h"

#include <string.h>

static cudaError_t copy_within_host(struct call *call, const struct gpucopy_piece *pieces,
                                    size_t count)
{
    TRY(gcp_check_pieces(call, pieces, 0, count));
    TRY(gcp_begin_host_copy(call));
    for (size_t i = 0; i < count; i++)
        if (pieces[i].bytes)
            memcpy(pieces[i].to, pieces[i].from, pieces[i].bytes);
    return cudaSuccess;
}

static cudaError_t copy_packed(struct call *call, const struct gpucopy_piece *pieces, size_t count)
{
    char buffer[MOST_PACKED_BYTES];
    size_t bytes = 0;
    for (size_t i = 0; i < count; bytes += pieces[i++].bytes)
        memcpy(buffer + bytes, pieces[i].from, pieces[i].bytes);
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(pieces->to, buffer, bytes, cudaMemcpyDefault, call->stream);
}

static cudaError_t copy_directly(struct call *call, const struct gpucopy_piece *pieces,
                                 size_t first, size_t end)
{
    struct direct direct;
    TRY(gcp_direct_start(&direct, call, end - first));
    TRY(gcp_direct_add(&direct, pieces, first, end));
    return gcp_direct_finish(&direct);
}

static cudaError_t copy_as_sequence(struct call *call, const struct gpucopy_piece *pieces,
                                    size_t count)
{
    struct piece_sequence own;
    gcp_piece_sequence_start(&own, call, pieces, count);
    if (call->plan.path == PATH_STAGED)
        return gcp_staged_copy(&own.sequence);
    size_t rest;
    TRY(gcp_two_hops_copy(&own.sequence, &rest));
    return rest < count ? copy_directly(call, pieces, rest, count) : cudaSuccess;
}

cudaError_t gcp_copy_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count)
{
    TRY(gcp_measure_pieces(call, pieces, count));
    call_plan(call);
    if (call->plan.path == PATH_HOST)
        return copy_within_host(call, pieces, count);
    TRY(gcp_await_pinned_sources(call, &pieces->from, count, sizeof *pieces));
    TRY(gcp_acquire(call));
    return call->plan.path == PATH_PACKED   ? copy_packed(call, pieces, count)
           : call->plan.path == PATH_DIRECT ? copy_directly(call, pieces, 0, count)
                                            : copy_as_sequence(call, pieces, count);
}

static cudaError_t check_and_copy(struct call *call, const struct gpucopy_piece *pieces,
                                  size_t count)
{
    if (count && !pieces)
        return MISTAKE(call, "the list of pieces is null");
    if (count > PTRDIFF_MAX / sizeof *pieces)
        return MISTAKE(call, "the count of pieces overflows");

    size_t first = 0;
    while (first < count && !pieces[first].bytes)
        first++;
    if (first == count)
        return cudaSuccess;
    while (!pieces[count - 1].bytes)
        count--;

    /* A long list is checked as it is sent, so that the link need not wait. */
    const bool checks_all = call->facts.options->check || count <= SHORT_LIST;
    TRY(gcp_check_pieces(call, pieces, first, checks_all ? count : first + 1));
    call->checked = checks_all;
    return gcp_copy_pieces(call, pieces, count);
}

cudaError_t gpucopy_pieces(struct gpucopy *copier, struct gpucopy_route route,
                           const struct gpucopy_piece *pieces, size_t count, cudaStream_t stream)
{
    if (!copier)
        return cudaErrorInvalidValue;
    struct call call;
    const cudaError_t status = gcp_call_begin(&call, copier, route, stream);
    return gcp_call_end(&call, status ? status : check_and_copy(&call, pieces, count));
}
