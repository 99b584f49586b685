#include "trace/sites/places.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/sites/ownership.h"

#include <stdlib.h>

/* Frames, or 0. Each stack's follows from that of its outer stack, so none is ever walked. */
struct stack_summary {
    uint32_t code, caller;
    uint32_t package;        /* the innermost Python frame of one within `code` */
    uint32_t operator_frame; /* the outermost within the innermost function, an aten:: if any */
    uint32_t outer_operator, range;
    uint8_t ownership; /* of `code` */
    bool python, pytorch;
};

static bool is_aten(const struct stacks *stacks, uint32_t frame)
{
    return frame && text_after(stacks_frame(stacks, frame).function, "aten::");
}

struct frame_facts {
    uint8_t ownership;
    bool pytorch;
};

static struct stack_summary enter(const struct stacks *stacks, struct stack_summary summary,
                                  uint32_t frame, struct frame_facts facts)
{
    const enum frame_kind kind = stacks_frame(stacks, frame).kind;
    summary.python |= kind == FRAME_PYTHON;
    summary.pytorch |= facts.pytorch;
    if (kind == FRAME_RANGE) {
        summary.range = frame;
    } else if (kind == FRAME_OPERATOR) {
        summary.outer_operator = summary.outer_operator ? summary.outer_operator : frame;
        if (!summary.operator_frame ||
            (!is_aten(stacks, summary.operator_frame) && is_aten(stacks, frame)))
            summary.operator_frame = frame;
    } else if (facts.ownership != OWNED_BY_PLATFORM && facts.ownership >= summary.ownership) {
        summary.caller = summary.code;
        summary.code = frame;
        summary.ownership = facts.ownership;
        summary.operator_frame = summary.package = 0;
    } else if (facts.ownership == OWNED_BY_PACKAGE && kind == FRAME_PYTHON) {
        summary.package = frame;
    }
    return summary;
}

struct locator locator_new(const struct trace *trace)
{
    const struct stacks *stacks = &trace->stacks;
    struct frame_facts *facts = memory_new(stacks->frames.count + 1, sizeof *facts);
    for (uint32_t i = 1; i <= stacks->frames.count; i++) {
        const struct stack_frame frame = stacks_frame(stacks, i);
        facts[i] = (struct frame_facts){(uint8_t)ownership_of(frame), ownership_is_pytorch(frame)};
    }
    struct locator locator = {trace, memory_new(stacks->nodes.count + 1, sizeof *locator.stacks)};
    for (uint32_t i = 1; i <= stacks->nodes.count; i++) {
        const struct stack_node node = stacks_node(stacks, i);
        locator.stacks[i] =
            enter(stacks, locator.stacks[node.outer], node.frame, facts[node.frame]);
    }
    free(facts);
    return locator;
}

char *place_name_of(struct stack_frame frame)
{
    const char *file = frame.file;
    for (const char *at = file; *at; at++)
        file = *at == '/' || *at == '\\' ? at + 1 : file;
    return *file && frame.line ? text_format("%s:%u", file, frame.line)
                               : text_copy(*frame.function ? frame.function : file);
}

static const char *operator_of(const struct stacks *stacks, uint32_t frame)
{
    const char *name = frame ? stacks_frame(stacks, frame).function : NULL;
    const char *backward = name ? text_after(name, "autograd::engine::evaluate_function: ") : NULL;
    return backward ? backward : name;
}

static struct place place_of(const struct trace *trace, struct stack_summary s)
{
    const struct stacks *stacks = &trace->stacks;
    const bool pytorch = trace->source == SOURCE_PYTORCH || trace->source == SOURCE_SNAPSHOT ||
                         (s.pytorch && (s.python || !s.code));
    struct place place = {.operator_name = operator_of(stacks, s.operator_frame),
                          .language = pytorch    ? LANGUAGE_PYTORCH
                                      : s.python ? LANGUAGE_PYTHON
                                                 : LANGUAGE_C};
    if (s.code) {
        const struct stack_frame frame = stacks_frame(stacks, s.code);
        place.name = place_name_of(frame);
        place.file = *frame.file ? frame.file : NULL;
        place.function = *frame.function ? frame.function : NULL;
        place.within = s.package ? place_name_of(stacks_frame(stacks, s.package)) : NULL;
        place.line = frame.line;
        place.language = frame.kind == FRAME_NATIVE ? LANGUAGE_C : place.language;
        place.is_code = true;
    } else if (s.outer_operator) {
        place.name = text_copy(operator_of(stacks, s.outer_operator));
    } else if (s.range) {
        place.name = text_copy(stacks_frame(stacks, s.range).function);
    }
    return place;
}

static struct stack_summary merge(struct stack_summary stack, struct stack_summary ranges)
{
    struct stack_summary merged = stack.code || !ranges.code ? stack : ranges;
    merged.operator_frame = ranges.operator_frame ? ranges.operator_frame : stack.operator_frame;
    merged.outer_operator = ranges.outer_operator ? ranges.outer_operator : stack.outer_operator;
    merged.range = ranges.range;
    merged.python = stack.python || ranges.python;
    merged.pytorch = stack.pytorch || ranges.pytorch;
    return merged;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void place_free(const struct place *place)
{
    free((char *)place->name);
    free((char *)place->within);
}

static uint32_t number_of(struct locator *locator, struct place place)
{
    char *key = text_format("%s\n%s\n%s\n%s\n%s\n%d", or_empty(place.name), or_empty(place.within),
                            or_empty(place.file), or_empty(place.function),
                            or_empty(place.operator_name), place.language);
    const uint32_t count = locator->keys.count,
                   number = numbering_add(&locator->keys, key, strlen(key));
    free(key);
    if (number > count) {
        locator->items = memory_extend(locator->items, count, sizeof place);
        locator->items[count] = place;
    } else {
        place_free(&place);
    }
    return number;
}

struct located locator_find(struct locator *locator, uint32_t stack, uint32_t ranges)
{
    const uint32_t pair[] = {stack, ranges};
    struct located *found = NUMBERING_ITEM(&locator->pairs, locator->found, pair);
    if (!found->place) {
        const struct stack_summary summary = merge(locator->stacks[stack], locator->stacks[ranges]);
        *found =
            (struct located){number_of(locator, place_of(locator->trace, summary)), summary.caller};
    }
    return *found;
}

void locator_free(struct locator *locator)
{
    FOR_EACH (place, locator->items, locator->keys.count)
        place_free(place);
    free(locator->items);
    free(locator->found);
    free(locator->stacks);
    numbering_free(&locator->keys);
    numbering_free(&locator->pairs);
}
