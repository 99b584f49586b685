#include "engine.h"

#include <stdlib.h>

enum { BATCH_VERSION = 12080 };

/* The engine may run dry while more are sorted. */
enum { MOST_SORTED = 2048 };

void gcp_engine_start(struct engine *engine, struct call *call)
{
    engine->call = call;
    engine->stream = call->stream;
    engine->count = 0;
    engine->batch = FIRST_BATCH;
    engine->unsorted = NULL;
    engine->unsorted_count = 0;
}

cudaError_t gcp_engine_sort(struct engine *engine)
{
    struct gpucopy *copier = engine->call->copier;
    if (!copier->sort_buffer)
        copier->sort_buffer = malloc(MOST_SORTED * sizeof *copier->sort_buffer);
    engine->unsorted = copier->sort_buffer;
    return engine->unsorted ? cudaSuccess : cudaErrorMemoryAllocation;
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

static cudaError_t send_batch(struct engine *engine)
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

static cudaError_t add_to_batch(struct engine *engine, struct gpucopy_piece piece)
{
    engine->to[engine->count] = piece.to;
    engine->from[engine->count] = piece.from;
    engine->bytes[engine->count] = piece.bytes;
    return ++engine->count < engine->batch ? cudaSuccess : send_batch(engine);
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int by_source(const void *a, const void *b)
{
    const struct gpucopy_piece *one = a, *other = b;
    return compare_addresses(one->from, other->from);
}

static int by_destination(const void *a, const void *b)
{
    const struct gpucopy_piece *one = a, *other = b;
    return compare_addresses(one->to, other->to);
}

static cudaError_t add_sorted(struct engine *engine)
{
    const size_t count = engine->unsorted_count;
    engine->unsorted_count = 0;
    qsort(engine->unsorted, count, sizeof *engine->unsorted,
          is_upload(engine->call) ? by_source : by_destination);
    for (size_t i = 0; i < count; i++)
        TRY(add_to_batch(engine, engine->unsorted[i]));
    return cudaSuccess;
}

cudaError_t gcp_engine_add(struct engine *engine, struct gpucopy_piece piece)
{
    if (!engine->unsorted)
        return add_to_batch(engine, piece);
    engine->unsorted[engine->unsorted_count++] = piece;
    return engine->unsorted_count < MOST_SORTED ? cudaSuccess : add_sorted(engine);
}

cudaError_t gcp_engine_flush(struct engine *engine)
{
    if (engine->unsorted)
        TRY(add_sorted(engine));
    return send_batch(engine);
}

cudaError_t gcp_engine_keep_promise(struct call *call)
{
    const bool read_already = is_upload(call) && !call->pinned_as_pageable;
    return is_direct_route(call) || read_already ? cudaSuccess
                                                 : cudaStreamSynchronize(call->stream);
}
