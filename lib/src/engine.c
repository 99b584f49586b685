#include "engine.h"

enum { BATCH_VERSION = 12080 };

void gcp_engine_start(struct engine *engine, struct call *call)
{
    engine->call = call;
    engine->stream = call->stream;
    engine->count = 0;
    engine->batch = FIRST_BATCH;
}

bool gcp_engine_has_batches(const struct call *call)
{
    return call->copier->cuda_version >= BATCH_VERSION && !call->capturing && is_direct_route(call);
}

bool gcp_engine_can_batch(const struct call *call, cudaStream_t stream)
{
    return gcp_engine_has_batches(call) && !is_legacy_stream(stream);
}

static cudaError_t copy_batch(struct engine *engine, size_t count)
{
#if CUDART_VERSION >= 12080
    struct cudaMemcpyAttributes attributes = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    size_t first = 0;
#endif
#if CUDART_VERSION >= 13000
    return cudaMemcpyBatchAsync(engine->to, engine->from, engine->bytes, count, &attributes, &first,
                                1, engine->stream);
#elif CUDART_VERSION >= 12080
    size_t failed;
    return cudaMemcpyBatchAsync(engine->to, (void *)engine->from, engine->bytes, count, &attributes,
                                &first, 1, &failed, engine->stream);
#else
    (void)engine, (void)count;
    return cudaErrorNotSupported;
#endif
}

cudaError_t gcp_engine_flush(struct engine *engine)
{
    const size_t count = engine->count;
    engine->count = 0;
    engine->batch = size_min(2 * engine->batch, MOST_IN_A_BATCH);
    if (!count)
        return cudaSuccess;
    gcp_call_copied(engine->call, count);
    if (count > 1 && gcp_engine_can_batch(engine->call, engine->stream))
        return copy_batch(engine, count);
    for (size_t i = 0; i < count; i++)
        TRY(cudaMemcpyAsync(engine->to[i], engine->from[i], engine->bytes[i], cudaMemcpyDefault,
                            engine->stream));
    return cudaSuccess;
}

cudaError_t gcp_engine_add(struct engine *engine, struct gpucopy_piece piece)
{
    engine->to[engine->count] = piece.to;
    engine->from[engine->count] = piece.from;
    engine->bytes[engine->count] = piece.bytes;
    return ++engine->count < engine->batch ? cudaSuccess : gcp_engine_flush(engine);
}

cudaError_t gcp_engine_keep_promise(struct call *call)
{
    const bool read_already = is_upload(call) && !call->pinned_as_pageable;
    return is_direct_route(call) || read_already ? cudaSuccess
                                                 : cudaStreamSynchronize(call->stream);
}
