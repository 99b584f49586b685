#include "trace/import/replay.h"

#include "base/memory.h"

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
    if (replay->entry_count == IMPORT_MAX_ENTRIES)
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

struct replay replay_of(const struct trace *trace, const struct scope *scope, size_t *omitted)
{
    struct heap heap = {{.end_us = fmin(scope->to_us, trace->length_us)}};
    FOR_EACH (event, trace->heap, trace->heap_count) {
        enum omission omission = scope_omits(scope, event->time_us, event->device);
        if (event->at_end)
            continue;
        if (!omission && heap.replay.entry_count == IMPORT_MAX_ENTRIES) {
            omission = OMIT_TOO_MANY;
            heap.replay.end_us = fmin(heap.replay.end_us, event->time_us);
        }
        omitted[omission ? omission : take_event(&heap, event)]++;
    }
    heap.replay.stream_count = heap.streams.count;
    numbering_free(&heap.addresses);
    numbering_free(&heap.streams);
    free(heap.buffers);
    return heap.replay;
}

void replay_free(struct replay *replay)
{
    free(replay->entries);
    free(replay->streams);
}
