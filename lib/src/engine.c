#include "engine.h"

enum { BATCH_VERSION = 12080 };

bool gcp_engine_can_batch(const struct call *call)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own constant
    const bool legacy = !call->stream || call->stream == cudaStreamLegacy;
    return call->copier->cuda_version >= BATCH_VERSION && !legacy && !call->capturing &&
           is_direct_route(call);
}

static cudaError_t copy_batch(struct engine *engine, size_t count)
{
    gcp_call_copied(engine->call, count);
#if CUDART_VERSION >= 12080
    struct cudaMemcpyAttributes attributes = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    size_t first = 0;
#endif
#if CUDART_VERSION >= 13000
    return cudaMemcpyBatchAsync(engine->to, engine->from, engine->bytes, count, &attributes, &first,
                                1, engine->call->stream);
#elif CUDART_VERSION >= 12080
    size_t failed;
    return cudaMemcpyBatchAsync(engine->to, (void *)engine->from, engine->bytes, count, &attributes,
                                &first, 1, &failed, engine->call->stream);
#else
    return cudaErrorNotSupported;
#endif
}

cudaError_t gcp_engine_copy(struct call *call, struct gpucopy_piece piece)
{
    gcp_call_copied(call, 1);
    return cudaMemcpyAsync(piece.to, piece.from, piece.bytes, cudaMemcpyDefault, call->stream);
}

cudaError_t gcp_engine_flush(struct engine *engine)
{
    const size_t count = engine->count;
    engine->count = 0;
    if (count > 1 && gcp_engine_can_batch(engine->call))
        return copy_batch(engine, count);
    for (size_t i = 0; i < count; i++)
        TRY(gcp_engine_copy(engine->call, (struct gpucopy_piece){engine->to[i], engine->from[i],
                                                                 engine->bytes[i]}));
    return cudaSuccess;
}

cudaError_t gcp_engine_add(struct engine *engine, struct gpucopy_piece piece)
{
    engine->to[engine->count] = piece.to;
    engine->from[engine->count] = piece.from;
    engine->bytes[engine->count] = piece.bytes;
    return ++engine->count < MOST_IN_A_BATCH ? cudaSuccess : gcp_engine_flush(engine);
}

cudaError_t gcp_engine_keep_promise(struct call *call)
{
    const bool read_already = is_upload(call) && !call->pinned_as_pageable;
    return is_direct_route(call) || read_already ? cudaSuccess
                                                 : cudaStreamSynchronize(call->stream);
}
