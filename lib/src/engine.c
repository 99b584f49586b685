#include "engine.h"

#include "order.h"

#include <stdlib.h>

/* Beside busy memory the engine waits for each page of the host's that it has to look up, and the
 * less the nearer it is to the last. So it may sort, by steps of 16 KiB within 2 TiB. */
enum { MOST_SORTED = 16384, FIRST_SORTED_BIT = 14, END_SORTED_BIT = 41 };
enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

/* Driver 580 has lost the context on a batch of many megabytes in short pieces. */
static const size_t short_piece_bytes = 24 * KIB;
static const size_t most_short_bytes = 2 * MIB;

cudaError_t gcp_engine_start(struct engine *engine, struct call *call)
{
    engine->call = call;
    engine->stream = call->plan.needs & NEED_SIDE_STREAM ? call->forked->stream : call->stream;
    engine->count = engine->short_bytes = 0;
    engine->batch = FIRST_BATCH;
    engine->unsorted = NULL;
    engine->unsorted_count = 0;
    if (!call->plan.direct.sorts)
        return cudaSuccess;

    struct gpucopy *copier = call->copier;
    if (!copier->sort_buffer)
        copier->sort_buffer = malloc(sizeof *copier->sort_buffer * 2 * MOST_SORTED);
    engine->unsorted = copier->sort_buffer;
    return engine->unsorted ? cudaSuccess : cudaErrorMemoryAllocation;
}

static bool can_batch(const struct engine *engine)
{
    const struct facts *facts = &engine->call->facts;
    return facts->has_batches && !facts->capturing && route_is_direct(facts->route) &&
           !is_legacy_stream(engine->stream);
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
    engine->count = engine->short_bytes = 0;
    engine->batch = size_min(2 * engine->batch, MOST_IN_A_BATCH);
    if (!count)
        return cudaSuccess;
    struct call *call = engine->call;
    const bool reads_pinned =
        call->facts.route.from == GPUCOPY_PINNED || (is_upload(call) && call->pinned_as_pageable);
    if (reads_pinned && !call->copier->transfers && engine->stream == call->stream)
        TRY(gcp_order_driver_reads(call));
    gcp_call_copied(call, count);
    if (count > 1 && can_batch(engine))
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
    engine->short_bytes += piece.bytes <= short_piece_bytes ? piece.bytes : 0;
    const bool has_room = ++engine->count < engine->batch && engine->short_bytes < most_short_bytes;
    return has_room ? cudaSuccess : send_batch(engine);
}

static size_t digit_of(const struct gpucopy_piece *piece, bool uploads, unsigned shift)
{
    return ((uintptr_t)(uploads ? piece->from : piece->to) >> shift) % DIGITS;
}

/* One pass of a radix sort. qsort would add a quarter to the host's time, which can be the limit.
 */
static void sort_by_digit(struct gpucopy_piece *sorted, const struct gpucopy_piece *pieces,
                          size_t count, bool uploads, unsigned shift)
{
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[digit_of(&pieces[i], uploads, shift) + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        sorted[places[digit_of(&pieces[i], uploads, shift)]++] = pieces[i];
}

static cudaError_t add_sorted(struct engine *engine)
{
    const size_t count = engine->unsorted_count;
    struct gpucopy_piece *pieces = engine->unsorted, *spare = pieces + MOST_SORTED;
    engine->unsorted_count = 0;
    for (unsigned shift = FIRST_SORTED_BIT; shift < END_SORTED_BIT; shift += DIGIT_BITS) {
        struct gpucopy_piece *sorted = spare;
        sort_by_digit(sorted, pieces, count, is_upload(engine->call), shift);
        spare = pieces;
        pieces = sorted;
    }
    for (size_t i = 0; i < count; i++)
        TRY(add_to_batch(engine, pieces[i]));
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
    return route_is_direct(call->facts.route) || read_already ? cudaSuccess
                                                              : cudaStreamSynchronize(call->stream);
}
