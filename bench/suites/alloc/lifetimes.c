#include "suites/alloc/lifetimes.h"

#include "base/memory.h"
#include "suites/alloc/job.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void find_peak(struct lifetimes *life)
{
    size_t alive_bytes = 0;
    for (size_t i = 0; i < 2 * life->count; i++) {
        const size_t bytes = life->buffers[life->steps[i].buffer].bytes;
        alive_bytes = life->steps[i].takes ? alive_bytes + bytes : alive_bytes - bytes;
        if (alive_bytes > life->peak_bytes) {
            life->peak_bytes = alive_bytes;
            life->peak_step = i;
        }
    }
}

static void add_step(struct lifetimes *life, size_t *steps, size_t buffer, bool takes)
{
    life->steps[(*steps)++] = (struct step){buffer, takes};
    life->buffers[buffer].held = takes;
}

static void deal_streams(struct lifetimes *life, const struct value *values)
{
    const int64_t *listed = values[ALLOC_REPLAY_STREAMS].list;
    const size_t in_turn = size_max((size_t)values[ALLOC_STREAMS].number, 1);
    life->stream_count = listed ? 1 : in_turn;
    for (size_t i = 0; i < life->count; i++) {
        life->buffers[i].stream = listed ? (size_t)listed[i] : i % in_turn;
        life->stream_count = size_max(life->stream_count, life->buffers[i].stream + 1);
    }
}

void lifetimes_make(struct lifetimes *life, const struct value *values)
{
    const bool replays = values[ALLOC_REPLAY].list;
    const struct value *given = &values[replays ? ALLOC_REPLAY : ALLOC_SIZES];
    const size_t length = given->list ? given->length : (size_t)values[ALLOC_COUNT].number;
    const size_t alive = values[ALLOC_ALIVE].given ? (size_t)values[ALLOC_ALIVE].number : SIZE_MAX;
    *life = (struct lifetimes){.buffers = memory_new(length, sizeof *life->buffers),
                               .steps = memory_new(2 * length, sizeof *life->steps)};

    size_t steps = 0;
    for (size_t i = 0; i < length; i++) {
        const int64_t entry = given->list ? given->list[i] : values[ALLOC_SIZE].number;
        if (entry < 0) {
            add_step(life, &steps, (size_t)-entry - 1, false);
            continue;
        }
        if (life->count >= alive)
            add_step(life, &steps, life->count - alive, false);
        life->buffers[life->count].bytes = (size_t)entry;
        add_step(life, &steps, life->count++, true);
    }
    for (size_t i = 0; i < life->count; i++)
        if (life->buffers[i].held)
            add_step(life, &steps, i, false);
    deal_streams(life, values);
    find_peak(life);
}

void lifetimes_free(struct lifetimes *life)
{
    free(life->buffers);
    free(life->steps);
}

/* Unused room in the block. The list is in order, and its last hole has no end. */
struct holes {
    struct hole {
        size_t start, end;
    } * list;
    size_t count;
};

static void remove_hole(struct holes *holes, size_t i)
{
    memmove(&holes->list[i], &holes->list[i + 1], (--holes->count - i) * sizeof *holes->list);
}

/* From the smallest hole that is large enough. */
static size_t take_room(struct holes *holes, size_t bytes)
{
    size_t best = holes->count - 1;
    for (size_t i = 0; i < holes->count; i++) {
        const size_t room = holes->list[i].end - holes->list[i].start;
        if (room >= bytes && room < holes->list[best].end - holes->list[best].start)
            best = i;
    }
    const size_t start = holes->list[best].start;
    holes->list[best].start += bytes;
    if (holes->list[best].start == holes->list[best].end)
        remove_hole(holes, best);
    return start;
}

static void return_room(struct holes *holes, size_t start, size_t end)
{
    struct hole *list = holes->list;
    size_t i = 0;
    while (list[i].start < end)
        i++;
    if (list[i].start > end) {
        memmove(&list[i + 1], &list[i], (holes->count++ - i) * sizeof *list);
        list[i].end = end;
    }
    list[i].start = start;
    if (i > 0 && list[i - 1].end == start) {
        list[i].start = list[i - 1].start;
        remove_hole(holes, i - 1);
    }
}

/* Places the stream's buffers from `start` up, and returns where they end. */
static size_t plan_stream(const struct lifetimes *life, size_t stream, size_t start,
                          size_t *offsets)
{
    size_t unplaced = 0, end = start;
    FOR_EACH (buffer, life->buffers, life->count)
        unplaced += buffer->stream == stream;
    struct holes holes = {memory_new(unplaced + 1, sizeof *holes.list), 1};
    holes.list[0] = (struct hole){start, SIZE_MAX};
    for (size_t i = 0; unplaced > 0; i++) {
        const size_t buffer = life->steps[i].buffer;
        const size_t bytes = size_round_up(life->buffers[buffer].bytes, BUFFER_ALIGNMENT);
        if (life->buffers[buffer].stream != stream)
            continue;
        if (life->steps[i].takes) {
            offsets[buffer] = take_room(&holes, bytes);
            end = size_max(end, offsets[buffer] + bytes);
            unplaced--;
        } else {
            return_room(&holes, offsets[buffer], offsets[buffer] + bytes);
        }
    }
    free(holes.list);
    return end;
}

size_t lifetimes_plan(const struct lifetimes *life, size_t *offsets)
{
    size_t block_bytes = 0;
    for (size_t stream = 0; stream < life->stream_count; stream++)
        block_bytes = plan_stream(life, stream, block_bytes, offsets);
    return block_bytes;
}

int lifetimes_compare_ranges(const void *a, const void *b)
{
    const struct buffer *first = a, *second = b;
    if ((uintptr_t)first->address + first->bytes <= (uintptr_t)second->address)
        return -1;
    return (uintptr_t)second->address + second->bytes <= (uintptr_t)first->address;
}

static void keep_buffer(void *buffer)
{
    (void)buffer;
}

bool lifetimes_find_overlap(const struct lifetimes *life, size_t *first, size_t *second)
{
    void *alive = NULL;
    const size_t steps = 2 * life->count;
    FOR_EACH (step, life->steps, steps) {
        const struct buffer *buffer = &life->buffers[step->buffer];
        if (!step->takes) {
            tdelete(buffer, &alive, lifetimes_compare_ranges);
            continue;
        }
        const struct buffer *const *found =
            memory_require(tsearch(buffer, &alive, lifetimes_compare_ranges));
        if (*found != buffer) {
            *first = (size_t)(*found - life->buffers);
            *second = step->buffer;
            tdestroy(alive, keep_buffer);
            return true;
        }
    }
    return false;
}
