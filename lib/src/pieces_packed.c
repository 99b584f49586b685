/* A short list that ends up in one place on the device, packed by the caller into one upload. The
 * driver puts so few bytes straight into its queue, and they arrive before a kernel could start. */
#include "order.h"
#include "pieces.h"

#include <string.h>

enum { MOST_BYTES = 16 * KIB };

/* The pieces' total, or 0 unless they are few and short, and touch only on the device. */
static size_t bytes_to_pack(const struct gpucopy_piece *pieces, size_t count)
{
    if (count > SHORT_LIST)
        return 0;
    size_t bytes = 0;
    bool apart = false;
    for (const struct gpucopy_piece *piece = pieces; piece < pieces + count; piece++) {
        if (!piece->bytes || (uintptr_t)piece->to != (uintptr_t)pieces->to + bytes ||
            piece->bytes > MOST_BYTES - bytes)
            return 0;
        apart |= (uintptr_t)piece->from != (uintptr_t)pieces->from + bytes;
        bytes += piece->bytes;
    }
    return apart ? bytes : 0;
}

/* A call on a pinned route must not wait, so it may read its sources only on an idle stream. */
static cudaError_t may_read_now(const struct call *call, bool *may)
{
    *may = call->route.from == GPUCOPY_PAGEABLE;
    return *may || call->capturing ? cudaSuccess : gcp_stream_is_idle(call, may);
}

cudaError_t gcp_pack_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count,
                            bool *packed)
{
    *packed = false;
    const bool suits = is_upload(call) && call->options->method == GPUCOPY_AUTO;
    const size_t bytes = suits ? bytes_to_pack(pieces, count) : 0;
    if (!bytes)
        return cudaSuccess;
    TRY(gcp_locate(call, pieces->to, GPUCOPY_DEVICE, &call->latest[TO]));
    if ((uintptr_t)pieces->to + bytes <= call->latest[TO].end)
        TRY(may_read_now(call, packed));
    if (!*packed)
        return cudaSuccess;

    char buffer[MOST_BYTES];
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].bytes)
        memcpy(buffer + at, pieces[i].from, pieces[i].bytes);
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(pieces->to, buffer, bytes, cudaMemcpyDefault, call->stream);
}
