#include "suites/alloc/lifetimes.h"

#include "base/memory.h"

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

void lifetimes_make(struct lifetimes *life, const struct value *count, const struct value *size,
                    const struct value *sizes, const struct value *replay)
{
    const struct value *given = replay->list ? replay : sizes;
    const size_t length = given->list ? given->length : (size_t)count->number;
    *life = (struct lifetimes){.buffers = memory_new(length, sizeof *life->buffers),
                               .steps = memory_new(2 * length, sizeof *life->steps)};

    struct step *step = life->steps;
    for (size_t i = 0; i < length; i++) {
        const int64_t entry = given->list ? given->list[i] : size->number;
        *step = (struct step){entry > 0 ? life->count++ : (size_t)-entry - 1, entry > 0};
        if (step->takes)
            life->buffers[step->buffer].bytes = (size_t)entry;
        life->buffers[step->buffer].held = step->takes;
        step++;
    }
    for (size_t i = 0; i < life->count; i++) {
        if (life->buffers[i].held)
            *step++ = (struct step){i, false};
        life->buffers[i].held = false;
    }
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

size_t lifetimes_plan(const struct lifetimes *life, size_t *offsets)
{
    struct holes holes = {memory_new(life->count + 1, sizeof *holes.list), 1};
    holes.list[0].end = SIZE_MAX;
    size_t block_bytes = 0;
    for (size_t i = 0, placed = 0; placed < life->count; i++) {
        const size_t buffer = life->steps[i].buffer;
        const size_t bytes = size_round_up(life->buffers[buffer].bytes, BUFFER_ALIGNMENT);
        if (life->steps[i].takes) {
            offsets[buffer] = take_room(&holes, bytes);
            block_bytes = size_max(block_bytes, offsets[buffer] + bytes);
            placed++;
        } else {
            return_room(&holes, offsets[buffer], offsets[buffer] + bytes);
        }
    }
    free(holes.list);
    return block_bytes;
}

/* Buffers that overlap compare as equal. */
static int by_range(const void *a, const void *b)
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
            tdelete(buffer, &alive, by_range);
            continue;
        }
        const struct buffer *const *found = memory_require(tsearch(buffer, &alive, by_range));
        if (*found != buffer) {
            *first = (size_t)(*found - life->buffers);
            *second = step->buffer;
            tdestroy(alive, keep_buffer);
            return true;
        }
    }
    return false;
}
