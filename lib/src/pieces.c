#include "pieces.h"

#include "check.h"
#include "direct.h"
#include "order.h"

#include <string.h>

size_t gcp_usual_bytes(const struct call *call, const struct gpucopy_piece *pieces, size_t count)
{
    /* A sample can miss the few pieces that hold most bytes. That costs a staged call its threads
     * and a gentle one the engine, and neither is in such a hurry. Beyond so many pieces their
     * count alone brings threads. An odd step keeps clear of the commonest patterns. */
    enum { SAMPLES = 32, MOST_ADDED = 8192 };
    const bool adds_all = count <= MOST_ADDED && (!goes_direct(call) || is_gentle(call));
    const size_t step = adds_all ? 1 : count / SAMPLES | 1, most_bytes = (size_t)1 << 40;
    size_t bytes = 0, samples = 0;
    for (size_t i = 0; i < count; i += step, samples++)
        bytes += size_min(pieces[i].bytes, most_bytes);
    return bytes / size_max(samples, 1);
}

cudaError_t gcp_begin_host_copy(struct call *call)
{
    call->copier->method = GPUCOPY_STAGED;
    return gcp_await_stream(call);
}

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

/* The driver stages pageable memory too: sooner for one short run, and on one thread. */
static cudaError_t is_for_staging(struct call *call, const struct gpucopy_piece *pieces,
                                  size_t count, bool *is)
{
    *is = !goes_direct(call) && call->options->method != GPUCOPY_ENGINE;
    if (!*is || call->options->method == GPUCOPY_STAGED)
        return cudaSuccess;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if ((uintptr_t)pieces[i].to != (uintptr_t)pieces->to + bytes ||
            (uintptr_t)pieces[i].from != (uintptr_t)pieces->from + bytes ||
            pieces[i].bytes >= call->options->staged_bytes - bytes)
            return cudaSuccess;
        bytes += pieces[i].bytes;
    }

    /* The driver needs a copy for each allocation. */
    const void *start = is_upload(call) ? pieces->to : pieces->from;
    struct allocation *found = &call->latest[is_upload(call) ? TO : FROM];
    TRY(gcp_locate(call, start, GPUCOPY_DEVICE, found));
    *is = (uintptr_t)start + bytes > found->end;
    return cudaSuccess;
}

cudaError_t gcp_copy_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count)
{
    if (is_within_host(call))
        return copy_within_host(call, pieces, count);
    bool packed, staged;
    TRY(is_for_staging(call, pieces, count, &staged));
    TRY(gcp_await_pinned_sources(call, staged, &pieces->from, count, sizeof *pieces));
    TRY(gcp_pack_pieces(call, pieces, count, &packed));
    if (staged && !packed)
        TRY(gcp_stage_pieces(call, pieces, count, &staged));
    if (staged || packed)
        return cudaSuccess;

    struct direct direct;
    TRY(gcp_direct_start(&direct, call, count, gcp_usual_bytes(call, pieces, count)));
    TRY(gcp_direct_add(&direct, pieces, count));
    return gcp_direct_finish(&direct);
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
    const bool checks_all = call->options->check || count <= SHORT_LIST;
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
