/* PyTorch's memory snapshot: a pickled {"segments": [{"blocks": [...]}, ...], "device_traces":
 * [[{"action": ...}, ...], ...]}, with a list of events for each GPU. This file keeps the pickle's
 * stack and memo. Nothing is built: an event, a block or a frame is handed over as it joins its
 * list. */
#include "trace/read/formats.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/read/pickle.h"
#include "trace/read/snapshot_content.h"

#include <math.h>
#include <stdlib.h>

/* Python writes a thousand items at a time, and a snapshot is nested five deep. */
enum { MOST_ON_THE_STACK = 100000 };

/* A free counts when it is requested, so "free_completed" is not among these. */
static const char *const words[WORDS] = {"addr",          "address",
                                         "size",          "requested_size",
                                         "total_size",    "device",
                                         "device_free",   "stream",
                                         "time_us",       "line",
                                         "action",        "state",
                                         "filename",      "name",
                                         "frames",        "device_traces",
                                         "segments",      "blocks",
                                         "alloc",         "free_requested",
                                         "segment_alloc", "segment_map",
                                         "segment_free",  "segment_unmap",
                                         "oom",           "active_allocated"};

struct reader {
    struct trace *trace;
    struct value *stack;
    size_t *marks; /* the depth at each */
    size_t depth, most_depth, mark_count;
    struct memo *memo;
    size_t memo_count;
    bool is_snapshot;
    struct snapshot_content content;
};

static bool damaged(struct error *error)
{
    return error_set(error, "the pickle is damaged: an opcode has no operand");
}

static bool has_room(size_t count, struct error *error)
{
    return count < MOST_ON_THE_STACK || error_set(error, "the pickle is nested too deeply");
}

static bool push(struct reader *r, struct memo is, double number, struct error *error)
{
    if (!has_room(r->depth, error))
        return false;
    if (r->depth == r->most_depth)
        r->stack = memory_extend(r->stack, r->most_depth++, sizeof *r->stack);
    struct value *value = &r->stack[r->depth++];
    value->is = is;
    value->memo_index = 0;
    value->number = number;
    for (size_t i = 0; is.meaning == DICT && i < KEYS; i++) {
        if (i < NUMBER_KEYS)
            value->numbers[i] = NAN;
        else
            value->others[i - NUMBER_KEYS] = (struct memo){NOTHING};
    }
    return true;
}

static size_t last_mark(const struct reader *r)
{
    return r->mark_count ? r->marks[r->mark_count - 1] : 0;
}

/* What is popped stays above the stack until the next push. */
static bool pop(struct reader *r, int count)
{
    if (count == PICKLE_TO_MARK ? r->mark_count == 0 : (size_t)count > r->depth - last_mark(r))
        return false;
    r->depth = count == PICKLE_TO_MARK ? r->marks[--r->mark_count] : r->depth - (size_t)count;
    return true;
}

static struct value *top(struct reader *r)
{
    return r->depth > last_mark(r) ? &r->stack[r->depth - 1] : NULL;
}

static struct memo text_of(struct reader *r, const char *text)
{
    enum meaning meaning = 0;
    while (meaning < WORDS && !text_equal(text, words[meaning]))
        meaning++;
    return (struct memo){meaning < WORDS ? meaning : TEXT,
                         stacks_add_text(&r->trace->stacks, text)};
}

/* A list is written before its items, so what lies below it tells what it is. */
static bool push_list(struct reader *r, struct error *error)
{
    const bool in_root = (r->depth == 2 || last_mark(r) == 1) && r->stack[0].is.meaning == DICT;
    const enum meaning below = top(r) ? top(r)->is.meaning : NOTHING;
    if (in_root && (below == TRACES_KEY || below == SEGMENTS_KEY)) {
        r->is_snapshot = true;
        return push(r, (struct memo){below == TRACES_KEY ? TRACES : SEGMENTS}, 0, error);
    }
    if (below == BLOCKS_KEY)
        r->content.block_offset = 0;
    const size_t first = below == TRACES ? r->depth : last_mark(r);
    if (first == 0 || r->stack[first - 1].is.meaning != TRACES || below == DICT)
        return push(r, (struct memo){below == BLOCKS_KEY ? BLOCKS : LIST}, 0, error);
    r->content.latest_us = 0;
    return push(r, (struct memo){EVENTS}, r->stack[first - 1].number + (double)(r->depth - first),
                error);
}

/* A member of the segment whose list of blocks is at the top. It is not yet in its dict. */
static double segment_member(const struct reader *r, enum meaning key)
{
    for (size_t i = last_mark(r); i + 1 < r->depth && i < last_mark(r) + 64; i += 2)
        if (r->stack[i].is.meaning == key && r->stack[i + 1].is.meaning == NUMBER)
            return r->stack[i + 1].number;
    return NAN;
}

static void update_memo(struct reader *r, const struct value *value)
{
    if (value->memo_index && value->memo_index <= r->memo_count)
        r->memo[value->memo_index - 1].id = value->is.id;
}

/* Frames come innermost first. A stack of over a thousand comes in parts, and the first will do. */
static void take_frames(struct reader *r, struct value *list, size_t end)
{
    if (list->is.id)
        return;
    for (size_t i = end; i-- > r->depth;) {
        const struct memo frame = r->stack[i].is;
        if ((frame.meaning == DICT || frame.meaning == RECALLED_DICT) && frame.id)
            list->is.id = stacks_push(&r->trace->stacks, list->is.id, frame.id);
    }
    update_memo(r, list);
}

static bool append(struct reader *r, int count, struct error *error)
{
    const size_t end = r->depth;
    struct value *list = pop(r, count) ? top(r) : NULL;
    if (!list)
        return damaged(error);
    const enum meaning meaning = list->is.meaning;
    if (meaning == TRACES)
        list->number += (double)(end - r->depth);
    if (meaning == LIST)
        take_frames(r, list, end);
    for (const struct value *item = &r->stack[r->depth]; item < &r->stack[end]; item++) {
        if (meaning == SEGMENTS && item->is.meaning == DICT)
            snapshot_take_segment(&r->content, item);
        if ((meaning == EVENTS && !snapshot_take_event(&r->content, item, list->number, error)) ||
            (meaning == BLOCKS && item->is.meaning == DICT &&
             !snapshot_take_block(&r->content, item, segment_member(r, ADDRESS_KEY),
                                  segment_member(r, DEVICE_KEY), error)))
            return false;
    }
    return true;
}

static bool set_items(struct reader *r, int count, struct error *error)
{
    const size_t end = r->depth;
    struct value *dict = pop(r, count) ? top(r) : NULL;
    if (!dict || (end - r->depth) % 2)
        return damaged(error);
    if (dict->is.meaning != DICT)
        return true;
    for (size_t i = r->depth; i < end; i += 2) {
        const enum meaning key = r->stack[i].is.meaning;
        const struct value *value = &r->stack[i + 1];
        if (key < NUMBER_KEYS && value->is.meaning == NUMBER)
            dict->numbers[key] = value->number;
        else if (key >= NUMBER_KEYS && key < KEYS)
            dict->others[key - NUMBER_KEYS] = value->is;
    }
    dict->is.id = snapshot_frame(&r->trace->stacks, dict);
    update_memo(r, dict);
    return true;
}

static bool remember(struct reader *r, uint64_t index, struct error *error)
{
    if (index == PICKLE_NEXT_INDEX)
        index = r->memo_count;
    struct value *value = top(r);
    if (!value || index != r->memo_count)
        return damaged(error);
    const enum meaning meaning = value->is.meaning;
    r->memo = memory_extend(r->memo, r->memo_count++, sizeof *r->memo);
    r->memo[index] = meaning <= TEXT || meaning == LIST ? value->is
                     : meaning == DICT                  ? (struct memo){RECALLED_DICT, value->is.id}
                                                        : (struct memo){NOTHING};
    value->memo_index = r->memo_count;
    return true;
}

static bool take_step(struct reader *r, const struct pickle_step *step, const char *text,
                      struct error *error)
{
    switch (step->verb) {
    case PICKLE_STOP:
        return (r->depth == 1 && r->mark_count == 0) || damaged(error);
    case PICKLE_MARK:
        if (!has_room(r->mark_count, error))
            return false;
        r->marks[r->mark_count++] = r->depth;
        return true;
    case PICKLE_NUMBER:
        return push(r, (struct memo){NUMBER}, step->number, error);
    case PICKLE_TEXT:
        return push(r, text_of(r, text), 0, error);
    case PICKLE_OTHER:
        return pop(r, step->count) ? push(r, (struct memo){NOTHING}, 0, error) : damaged(error);
    case PICKLE_LIST:
        return push_list(r, error);
    case PICKLE_DICT:
        return push(r, (struct memo){DICT}, 0, error);
    case PICKLE_APPEND:
        return append(r, step->count, error);
    case PICKLE_SET_ITEMS:
        return set_items(r, step->count, error);
    case PICKLE_REMEMBER:
        return remember(r, step->index, error);
    case PICKLE_RECALL:
        break;
    }
    return step->index < r->memo_count ? push(r, r->memo[step->index], 0, error) : damaged(error);
}

bool snapshot_read(struct trace *trace, struct source *source, struct error *error)
{
    trace->format = "PyTorch memory snapshot";
    trace->source = SOURCE_SNAPSHOT;
    struct reader r = {trace, memory_extend(NULL, 0, sizeof *r.stack),
                       memory_new(MOST_ON_THE_STACK, sizeof *r.marks), .most_depth = 1,
                       .content = {trace}};
    struct pickle pickle = {source};
    struct pickle_step step;
    size_t offset;
    bool read;
    do {
        offset = pickle.offset;
        read = pickle_next(&pickle, &step, error) && take_step(&r, &step, pickle.text, error);
    } while (read && step.verb != PICKLE_STOP);
    free(r.stack);
    free(r.marks);
    free(r.memo);

    if (!read)
        return error_locate(error, "byte %zu", offset);
    if (!r.is_snapshot)
        return error_set(error, "a pickle, but not a PyTorch memory snapshot");
    snapshot_finish(&r.content);
    return trace->heap_count + trace->out_of_memory.count > 0 ||
           error_set(error, "the snapshot has no history; call "
                            "`torch.cuda.memory._record_memory_history()` before the work");
}
