#include "trace/import/replay.h"

#include "analysis/memory.h"

#include <stdlib.h>

enum { MOST_STREAMS = 1024 }; /* that the suite takes; any beyond share them */

struct buffer {
    int64_t number; /* 0 once it is freed */
    size_t bytes;
};

struct heap {
    struct replay replay;
    struct numbering addresses, streams;
    struct buffer *buffers; /* by address */
    size_t alive_bytes;
};

static void add_entry(struct replay *replay, int64_t entry)
{
    replay->entries = memory_extend(replay->entries, replay->entry_count, sizeof entry);
    replay->entries[replay->entry_count++] = entry;
}

static enum omission take_event(struct heap *heap, const struct trace_heap_event *event)
{
    struct replay *replay = &heap->replay;
    if (event->bytes == 0)
        return OMIT_ZERO_SIZE;
    struct buffer *buffer = NUMBERING_ITEM(&heap->addresses, heap->buffers, event->address);
    /* An address that is handed out again has been freed, whether or not the profiler saw it. */
    const bool was_alive = buffer->number != 0;
    if (was_alive)
        add_entry(replay, -buffer->number);
    heap->alive_bytes -= buffer->bytes;
    *buffer = (struct buffer){0};
    if (event->bytes < 0)
        return was_alive ? OMIT_NOTHING : OMIT_STRAY_FREE;
    if (replay->entry_count == REPLAY_MAX_ENTRIES)
        return OMIT_TOO_MANY;

    add_entry(replay, event->bytes);
    replay->streams = memory_extend(replay->streams, replay->allocation_count, sizeof(int64_t));
    replay->streams[replay->allocation_count++] =
        (numbering_add(&heap->streams, &event->stream, sizeof event->stream) - 1) % MOST_STREAMS;
    *buffer = (struct buffer){(int64_t)replay->allocation_count, (size_t)event->bytes};
    heap->alive_bytes += buffer->bytes;
    replay->peak_bytes = size_max(replay->peak_bytes, heap->alive_bytes);
    return OMIT_NOTHING;
}

static void take_events(struct heap *heap, const struct trace *trace, const struct scope *scope,
                        size_t *omitted)
{
    heap->replay.end_us = fmin(scope->to_us, trace->length_us);
    FOR_EACH (event, trace->heap, trace->heap_count) {
        enum omission omission = scope_omits(scope, event->time_us, event->device);
        if (event->at_end)
            continue;
        if (!omission && heap->replay.entry_count == REPLAY_MAX_ENTRIES) {
            omission = OMIT_TOO_MANY;
            heap->replay.end_us = fmin(heap->replay.end_us, event->time_us);
        }
        omitted[omission ? omission : take_event(heap, event)]++;
    }
}

static struct replay finish(struct heap *heap)
{
    heap->replay.stream_count = heap->streams.count;
    numbering_free(&heap->addresses);
    numbering_free(&heap->streams);
    free(heap->buffers);
    return heap->replay;
}

struct replay replay_of(const struct trace *trace, const struct scope *scope, size_t *omitted)
{
    struct heap heap = {0};
    take_events(&heap, trace, scope, omitted);
    return finish(&heap);
}

/* Where the GPU had room for the request, a memory fraction refused it. That is not recorded, so
 * the allocator is taken to have had no more than it held. */
static double room_bytes(const struct out_of_memory *failure)
{
    static const double largest_rounding = 20 * MIB; /* of a request to a segment, in PyTorch */
    const bool had_room = failure->device_free_bytes >= failure->asked_bytes + largest_rounding;
    return failure->reserved_bytes + (had_room ? 0 : failure->device_free_bytes);
}

struct replay replay_of_failure(const struct trace *trace, const struct scope *scope)
{
    const struct out_of_memory *failure = &trace->out_of_memory;
    if (!failure->count || scope_omits(scope, failure->time_us, failure->device) ||
        !(failure->asked_bytes >= 1 && failure->asked_bytes <= TRACE_MAX_BYTES &&
          room_bytes(failure) <= TRACE_MAX_BYTES && failure->allocated_bytes <= TRACE_MAX_BYTES))
        return (struct replay){0};

    struct heap heap = {0};
    size_t omitted[OMISSION_KINDS] = {0};
    take_events(
        &heap, trace,
        &(struct scope){scope->device, scope->from_us, nextafter(failure->time_us, INFINITY)},
        omitted);

    /* Tensors that the replay lacks are taken to lie with no gaps. */
    const double earlier_bytes = fmax(failure->allocated_bytes - (double)heap.alive_bytes, 0);
    const double limit_bytes = fmax(room_bytes(failure) - earlier_bytes, MEMORY_GRANULE_BYTES);
    const struct trace_heap_event failed = {
        .address = UINT64_MAX, .bytes = (int64_t)failure->asked_bytes, .stream = failure->stream};
    const bool whole = take_event(&heap, &failed) == OMIT_NOTHING;
    struct replay replay = finish(&heap);
    replay.earlier_bytes = (size_t)earlier_bytes;
    replay.limit_bytes = (size_t)limit_bytes;
    replay.entry_count = whole ? replay.entry_count : 0;
    return replay;
}

void replay_free(struct replay *replay)
{
    free(replay->entries);
    free(replay->streams);
}
