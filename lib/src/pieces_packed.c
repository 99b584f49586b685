/* A short list that ends up in one place on the device, packed by the caller into one upload. The
 * driver puts so few bytes straight into its queue, and they arrive before a kernel could start. */
#include "pieces.h"

#include <string.h>

enum { MOST_PIECES = 256, MOST_BYTES = 16 * KIB };

/* The pieces' total, or 0 unless they are sound, few and short, and touch only on the device. */
static size_t bytes_to_pack(const struct call *call, const struct gpucopy_piece *pieces,
                            size_t count)
{
    const uintptr_t start = (uintptr_t)pieces->to;
    if (count > MOST_PIECES || start < call->latest[TO].start)
        return 0;
    size_t bytes = 0;
    bool apart = false;
    for (const struct gpucopy_piece *piece = pieces; piece < pieces + count; piece++) {
        if (!needs_no_check(piece) || (uintptr_t)piece->to != start + bytes ||
            piece->bytes > MOST_BYTES - bytes)
            return 0;
        apart |= (uintptr_t)piece->from != (uintptr_t)pieces->from + bytes;
        bytes += piece->bytes;
    }
    return apart && start + bytes <= call->latest[TO].end ? bytes : 0;
}

/* Earlier work may still write a pinned source, unless the stream is idle. One that takes turns
 * with the legacy stream is called idle while it has yet to wait for that. */
static cudaError_t may_read_now(const struct call *call, bool *may)
{
    *may = call->route.from == GPUCOPY_PAGEABLE;
    if (*may || call->capturing)
        return cudaSuccess;
    unsigned flags = cudaStreamNonBlocking;
    if (!is_legacy_stream(call->stream))
        TRY(cudaStreamGetFlags(call->stream, &flags));
    const cudaError_t status =
        flags & cudaStreamNonBlocking ? cudaStreamQuery(call->stream) : cudaErrorNotReady;
    *may = status == cudaSuccess;
    return status == cudaErrorNotReady ? cudaSuccess : status;
}

cudaError_t gcp_pack_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count,
                            bool *packed)
{
    *packed = false;
    if (!is_upload(call) || call->options->method != GPUCOPY_AUTO)
        return cudaSuccess;
    const size_t bytes = bytes_to_pack(call, pieces, count);
    if (bytes)
        TRY(may_read_now(call, packed));
    if (!*packed)
        return cudaSuccess;

    char buffer[MOST_BYTES];
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].bytes)
        memcpy(buffer + at, pieces[i].from, pieces[i].bytes);
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(pieces->to, buffer, bytes, cudaMemcpyDefault, call->stream);
}
