/* PyTorch's memory snapshot: a pickled {"segments": [{"blocks": [...]}, ...], "device_traces":
 * [[{"action": ...}, ...], ...]}, with a list of events for each GPU. Nothing is built: a value is
 * only what it means here, and an event, a block or a frame is taken as it joins its list. */
#include "trace/read/formats.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/read/pickle.h"

#include <math.h>
#include <stdlib.h>

/* Python writes a thousand items at a time, and a snapshot is nested five deep. */
enum { MOST_ON_THE_STACK = 100000 };

enum meaning {
    /* Texts, in the order of `words`. First the keys whose value is a number, */
    ADDR_KEY,
    ADDRESS_KEY,
    SIZE_KEY,
    REQUESTED_KEY,
    TOTAL_KEY,
    DEVICE_KEY,
    DEVICE_FREE_KEY,
    STREAM_KEY,
    TIME_KEY,
    LINE_KEY,
    NUMBER_KEYS,
    /* then those with a text or a stack, */
    ACTION_KEY = NUMBER_KEYS,
    STATE_KEY,
    FILE_KEY,
    NAME_KEY,
    FRAMES_KEY,
    KEYS,
    /* and the rest. */
    TRACES_KEY = KEYS,
    SEGMENTS_KEY,
    BLOCKS_KEY,
    ALLOC,
    FREE,
    SEGMENT_ALLOC,
    SEGMENT_MAP,
    SEGMENT_FREE,
    SEGMENT_UNMAP,
    OUT_OF_MEMORY,
    ALIVE,
    WORDS,

    NOTHING = WORDS,
    TEXT,
    NUMBER,
    DICT,
    RECALLED_DICT,
    LIST, /* of frames, if it holds any */
    SEGMENTS,
    BLOCKS,
    TRACES,
    EVENTS, /* the list of one GPU */
};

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

/* What the memo keeps of a value. `id` is a text, the frame of a dict, or the stack of a list. */
struct memo {
    uint32_t meaning, id;
};

struct value {
    struct memo is;
    size_t memo_index; /* plus one: a dict or list is remembered before it is filled */
    double number; /* also how many lists TRACES holds so far, and the GPU whose EVENTS these are */
    double numbers[NUMBER_KEYS];            /* of a dict */
    struct memo others[KEYS - NUMBER_KEYS]; /* of a dict */
};

/* What a GPU's allocator holds. */
struct usage {
    double reserved_bytes, allocated_bytes;
};

struct reader {
    struct trace *trace;
    struct value *stack;
    size_t *marks; /* the depth at each */
    size_t depth, most_depth, mark_count;
    struct memo *memo;
    size_t memo_count;
    double latest_us; /* of the GPU at hand */
    bool is_snapshot;
    double block_offset; /* within the segment at hand */
    struct usage at_end[TRACE_MAX_DEVICES];
    struct usage since_failure; /* the change, on the GPU that ran out of memory */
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

static struct memo member(const struct value *dict, enum meaning key)
{
    return dict->others[key - NUMBER_KEYS];
}

static const char *text_member(const struct reader *r, const struct value *dict, enum meaning key)
{
    const struct memo text = member(dict, key);
    return stacks_text(&r->trace->stacks, text.meaning <= TEXT ? text.id : 0);
}

static uint32_t stack_member(const struct value *dict)
{
    return member(dict, FRAMES_KEY).meaning == LIST ? member(dict, FRAMES_KEY).id : 0;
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
    r->block_offset = below == BLOCKS_KEY ? 0 : r->block_offset;
    const size_t first = below == TRACES ? r->depth : last_mark(r);
    if (first == 0 || r->stack[first - 1].is.meaning != TRACES || below == DICT)
        return push(r, (struct memo){below == BLOCKS_KEY ? BLOCKS : LIST}, 0, error);
    r->latest_us = 0;
    return push(r, (struct memo){EVENTS}, r->stack[first - 1].number + (double)(r->depth - first),
                error);
}

static uint32_t stream_of(struct reader *r, const struct value *event)
{
    const double stream = event->numbers[STREAM_KEY];
    return stream >= 0 && stream < 0x1p64 ? trace_add_stream(r->trace, (uint64_t)stream) : 0;
}

static void note_failure(struct reader *r, const struct value *event, double device)
{
    struct out_of_memory *failure = &r->trace->out_of_memory;
    *failure = (struct out_of_memory){failure->count + 1,
                                      r->latest_us,
                                      (uint32_t)device,
                                      stack_member(event),
                                      .stream = stream_of(r, event),
                                      .asked_bytes = event->numbers[SIZE_KEY],
                                      .device_free_bytes = event->numbers[DEVICE_FREE_KEY]};
    r->since_failure = (struct usage){0};
}

/* The list's order is the allocator's. Its clock may step back, and old versions have none. */
static bool take_event(struct reader *r, const struct value *event, double device,
                       struct error *error)
{
    if (event->is.meaning == RECALLED_DICT)
        return error_set(error, "an event is given twice, which PyTorch never does");
    const enum meaning action =
        event->is.meaning == DICT ? member(event, ACTION_KEY).meaning : NOTHING;
    if (action < ALLOC || action > OUT_OF_MEMORY || device >= TRACE_MAX_DEVICES)
        return true;
    r->latest_us = fmax(r->latest_us, event->numbers[TIME_KEY]);
    const double size = event->numbers[SIZE_KEY];
    const double bytes = action == FREE || action >= SEGMENT_FREE ? -size : size;
    if (action == OUT_OF_MEMORY)
        note_failure(r, event, device);
    else if (device == r->trace->out_of_memory.device)
        *(action <= FREE ? &r->since_failure.allocated_bytes : &r->since_failure.reserved_bytes) +=
            bytes;
    if (action > FREE)
        return true;

    if (!(event->numbers[ADDR_KEY] >= 0 && size >= 0))
        return error_set(error, "an event has no valid \"%s\"",
                         words[size >= 0 ? ADDR_KEY : SIZE_KEY]);
    struct heap_report report = {r->latest_us, event->numbers[ADDR_KEY], bytes, device,
                                 stack_member(event)};
    report.stream = stream_of(r, event);
    return trace_add_heap_event(r->trace, &report, error);
}

/* A member of the segment whose list of blocks is at the top. It is not yet in its dict. */
static double segment_member(const struct reader *r, enum meaning key)
{
    for (size_t i = last_mark(r); i + 1 < r->depth && i < last_mark(r) + 64; i += 2)
        if (r->stack[i].is.meaning == key && r->stack[i + 1].is.meaning == NUMBER)
            return r->stack[i + 1].number;
    return NAN;
}

/* Old versions give no address for a block: the blocks fill their segment in order. */
static bool take_block(struct reader *r, const struct value *block, struct error *error)
{
    const double *numbers = block->numbers;
    struct heap_report report = {
        .address = isnan(numbers[ADDRESS_KEY]) ? segment_member(r, ADDRESS_KEY) + r->block_offset
                                               : numbers[ADDRESS_KEY],
        .bytes = numbers[numbers[REQUESTED_KEY] > 0 ? REQUESTED_KEY : SIZE_KEY],
        .device = segment_member(r, DEVICE_KEY),
        .stack = stack_member(block),
        .at_end = true};
    r->block_offset += numbers[SIZE_KEY];
    if (member(block, STATE_KEY).meaning != ALIVE || !(report.bytes > 0) ||
        isnan(report.address + report.device))
        return true;
    if (!trace_add_heap_event(r->trace, &report, error))
        return false;
    r->at_end[(size_t)report.device].allocated_bytes += report.bytes;
    return true;
}

static void take_segment(struct reader *r, const struct value *segment)
{
    const double device = segment->numbers[DEVICE_KEY];
    if (device >= 0 && device < TRACE_MAX_DEVICES)
        r->at_end[(size_t)device].reserved_bytes += segment->numbers[TOTAL_KEY];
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
            take_segment(r, item);
        if ((meaning == EVENTS && !take_event(r, item, list->number, error)) ||
            (meaning == BLOCKS && item->is.meaning == DICT && !take_block(r, item, error)))
            return false;
    }
    return true;
}

/* Of PyTorch's C++ frames, only those that name an operator or a backward function are kept. */
static uint32_t frame_of(struct reader *r, const struct value *dict)
{
    const char *file = text_member(r, dict, FILE_KEY), *name = text_member(r, dict, NAME_KEY);
    const double line = dict->numbers[LINE_KEY];
    struct stacks *stacks = &r->trace->stacks;
    if (text_ends_with(file, ".py") || *file == '<')
        return stacks_add_frame(
            stacks, (struct stack_frame){FRAME_PYTHON, name, file,
                                         .line = line > 0 && line < 1e9 ? (uint32_t)line : 0});
    const char *backward = text_after(name, "torch::autograd::generated::");
    if (!backward || text_after(backward, "details"))
        return stacks_add_aten(stacks, name);
    char *shown = text_format("%.*s", (int)strcspn(backward, ":("), backward);
    const uint32_t frame = stacks_add_frame(stacks, (struct stack_frame){FRAME_OPERATOR, shown});
    free(shown);
    return frame;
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
    dict->is.id = frame_of(r, dict);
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

/* The blocks that are alive follow the last event. What the allocator held at a failure is what it
 * holds in the end, less what has changed since. */
static void finish(struct reader *r)
{
    struct trace *trace = r->trace;
    double last_us = 0;
    FOR_EACH (event, trace->heap, trace->heap_count)
        last_us = fmax(last_us, event->time_us);
    for (size_t i = 0; i < trace->heap_count; i++) {
        if (trace->heap[i].at_end) {
            trace->heap[i].time_us = last_us;
            trace->heap[i].serial = UINT32_MAX;
        }
    }
    struct out_of_memory *failure = &trace->out_of_memory;
    const struct usage end = r->at_end[failure->device];
    const bool known = end.reserved_bytes > 0;
    failure->reserved_bytes = known ? end.reserved_bytes - r->since_failure.reserved_bytes : NAN;
    failure->allocated_bytes = known ? end.allocated_bytes - r->since_failure.allocated_bytes : NAN;
}

bool snapshot_read(struct trace *trace, struct source *source, struct error *error)
{
    trace->format = "PyTorch memory snapshot";
    trace->source = SOURCE_SNAPSHOT;
    struct reader r = {trace, memory_extend(NULL, 0, sizeof *r.stack),
                       memory_new(MOST_ON_THE_STACK, sizeof *r.marks), .most_depth = 1};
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
    finish(&r);
    return trace->heap_count + trace->out_of_memory.count > 0 ||
           error_set(error, "the snapshot has no history; call "
                            "`torch.cuda.memory._record_memory_history()` before the work");
}
