/* PyTorch's memory snapshot: a pickled {"device_traces": [[{"action": ...}, ...], ...], ...}, with
 * a list for each GPU. Most of it is stack frames, so nothing is built: a value is only what it
 * means here, and an event is taken as it joins its list. */
#include "trace/read/formats.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/read/pickle.h"

#include <math.h>
#include <stdlib.h>

/* Python writes a thousand items at a time, and a snapshot is nested five deep. */
enum { MOST_ON_THE_STACK = 100000 };

enum meaning {
    /* Texts, in the order of `words`. */
    ADDRESS_KEY,
    SIZE_KEY,
    TIME_KEY,
    NUMBER_KEYS,
    ACTION_KEY = NUMBER_KEYS,
    TRACES_KEY,
    SEGMENTS_KEY,
    ALLOC,
    FREE,
    WORDS,

    NOTHING = WORDS,
    NUMBER,
    DICT,
    RECALLED_DICT,
    TRACES,
    EVENTS, /* the list of one GPU */
};

static const char *const words[WORDS] = {"addr",          "size",     "time_us", "action",
                                         "device_traces", "segments", "alloc",   "free_requested"};

struct value {
    enum meaning meaning;
    enum meaning action;         /* of a dict */
    double members[NUMBER_KEYS]; /* of a dict */
    double number; /* also how many lists TRACES holds so far, and the GPU whose EVENTS these are */
};

struct reader {
    struct trace *trace;
    struct value *stack;
    size_t *marks; /* the depth at each */
    size_t depth, mark_count;
    uint8_t *memo; /* meanings */
    size_t memo_count;
    double latest_us; /* of the GPU at hand */
    bool is_snapshot;
};

static bool damaged(struct error *error)
{
    return error_set(error, "the pickle is damaged: an opcode lacks what it works on");
}

static bool has_room(size_t count, struct error *error)
{
    return count < MOST_ON_THE_STACK || error_set(error, "the pickle is nested too deeply");
}

static bool push(struct reader *r, enum meaning meaning, double number, struct error *error)
{
    if (!has_room(r->depth, error))
        return false;
    r->stack[r->depth++] = (struct value){meaning, NOTHING, {NAN, NAN, NAN}, number};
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

static enum meaning meaning_of(const char *text)
{
    enum meaning meaning = 0;
    while (meaning < WORDS && !text_equal(text, words[meaning]))
        meaning++;
    return meaning;
}

/* A list is written before its items, so what lies below it tells what it is. */
static bool push_list(struct reader *r, struct error *error)
{
    const bool in_root = (r->depth == 2 || last_mark(r) == 1) && r->stack[0].meaning == DICT;
    const enum meaning below = top(r) ? top(r)->meaning : NOTHING;
    r->is_snapshot |= in_root && (below == TRACES_KEY || below == SEGMENTS_KEY);
    if (in_root && below == TRACES_KEY)
        return push(r, TRACES, 0, error);

    const size_t first = below == TRACES ? r->depth : last_mark(r);
    if (first == 0 || r->stack[first - 1].meaning != TRACES || below == DICT)
        return push(r, NOTHING, 0, error);
    r->latest_us = 0;
    return push(r, EVENTS, r->stack[first - 1].number + (double)(r->depth - first), error);
}

/* The list's order is the allocator's. Its clock may step back, and old versions have none. */
static bool take_event(struct reader *r, const struct value *event, double device,
                       struct error *error)
{
    if (event->meaning == RECALLED_DICT)
        return error_set(error, "an event is given twice, which PyTorch never does");
    if (event->action != ALLOC && event->action != FREE)
        return true;
    for (enum meaning key = ADDRESS_KEY; key <= SIZE_KEY; key++)
        if (!(event->members[key] >= 0))
            return error_set(error, "an event has no \"%s\" that can be true", words[key]);
    const double bytes = event->members[SIZE_KEY];
    r->latest_us = fmax(r->latest_us, event->members[TIME_KEY]);
    return trace_add_heap_event(r->trace, r->latest_us, event->members[ADDRESS_KEY],
                                event->action == ALLOC ? bytes : -bytes, device, error);
}

static bool append(struct reader *r, int count, struct error *error)
{
    const size_t end = r->depth;
    struct value *list = pop(r, count) ? top(r) : NULL;
    if (!list)
        return damaged(error);
    if (list->meaning == TRACES)
        list->number += (double)(end - r->depth);
    for (size_t i = r->depth; list->meaning == EVENTS && i < end; i++)
        if (!take_event(r, &r->stack[i], list->number, error))
            return false;
    return true;
}

static bool set_items(struct reader *r, int count, struct error *error)
{
    const size_t end = r->depth;
    struct value *dict = pop(r, count) ? top(r) : NULL;
    if (!dict || (end - r->depth) % 2)
        return damaged(error);
    for (size_t i = r->depth; i < end; i += 2) {
        const struct value *key = &r->stack[i], *value = key + 1;
        if (key->meaning == ACTION_KEY)
            dict->action = value->meaning;
        else if (key->meaning < NUMBER_KEYS && value->meaning == NUMBER)
            dict->members[key->meaning] = value->number;
    }
    return true;
}

static bool remember(struct reader *r, uint64_t index, struct error *error)
{
    if (index == PICKLE_NEXT_INDEX)
        index = r->memo_count;
    if (!top(r) || index > r->memo_count)
        return damaged(error);
    if (index == r->memo_count)
        r->memo = memory_extend(r->memo, r->memo_count++, sizeof *r->memo);
    const enum meaning meaning = top(r)->meaning;
    r->memo[index] = (uint8_t)(meaning < WORDS   ? meaning
                               : meaning == DICT ? RECALLED_DICT
                                                 : NOTHING);
    return true;
}

static bool take_step(struct reader *r, const struct pickle_step *step, struct error *error)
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
        return push(r, NUMBER, step->number, error);
    case PICKLE_TEXT:
        return push(r, meaning_of(step->text), 0, error);
    case PICKLE_OTHER:
        return pop(r, step->count) ? push(r, NOTHING, 0, error) : damaged(error);
    case PICKLE_LIST:
        return push_list(r, error);
    case PICKLE_DICT:
        return push(r, DICT, 0, error);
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
    struct reader r = {trace, memory_new(MOST_ON_THE_STACK, sizeof *r.stack),
                       memory_new(MOST_ON_THE_STACK, sizeof *r.marks)};
    struct pickle pickle = {source};
    struct pickle_step step;
    size_t offset;
    bool read;
    do {
        offset = pickle.offset;
        read = pickle_next(&pickle, &step, error) && take_step(&r, &step, error);
    } while (read && step.verb != PICKLE_STOP);
    free(r.stack);
    free(r.marks);
    free(r.memo);

    if (!read)
        return error_locate(error, "byte %zu", offset);
    if (!r.is_snapshot)
        return error_set(error, "a pickle, but no memory snapshot of PyTorch");
    return trace->heap_count > 0 ||
           error_set(error, "the snapshot has no history; call "
                            "`torch.cuda.memory._record_memory_history()` before the work");
}
