#include "trace/read/snapshot_content.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/read/events.h"

#include <math.h>
#include <stdlib.h>

static struct memo member(const struct value *dict, enum meaning key)
{
    return dict->others[key - NUMBER_KEYS];
}

static const char *text_member(const struct stacks *stacks, const struct value *dict,
                               enum meaning key)
{
    const struct memo text = member(dict, key);
    return stacks_text(stacks, text.meaning <= TEXT ? text.id : 0);
}

static uint32_t stack_member(const struct value *dict)
{
    return member(dict, FRAMES_KEY).meaning == LIST ? member(dict, FRAMES_KEY).id : 0;
}

static uint32_t stream_of(struct snapshot_content *content, const struct value *event)
{
    const double stream = event->numbers[STREAM_KEY];
    return stream >= 0 && stream < 0x1p64 ? trace_add_stream(content->trace, (uint64_t)stream) : 0;
}

static void note_failure(struct snapshot_content *content, const struct value *event, double device)
{
    struct out_of_memory *failure = &content->trace->out_of_memory;
    *failure = (struct out_of_memory){failure->count + 1,
                                      content->latest_us,
                                      (uint32_t)device,
                                      stack_member(event),
                                      .stream = stream_of(content, event),
                                      .asked_bytes = event->numbers[SIZE_KEY],
                                      .device_free_bytes = event->numbers[DEVICE_FREE_KEY]};
    content->since_failure = (struct usage){0};
}

/* The list's order is the allocator's. Its clock may step back, and old versions have none. */
bool snapshot_take_event(struct snapshot_content *content, const struct value *event, double device,
                         struct error *error)
{
    if (event->is.meaning == RECALLED_DICT)
        return error_set(error, "an event is given twice, which PyTorch never does");
    const enum meaning action =
        event->is.meaning == DICT ? member(event, ACTION_KEY).meaning : NOTHING;
    if (action < ALLOC || action > OUT_OF_MEMORY || device >= TRACE_MAX_DEVICES)
        return true;
    content->latest_us = fmax(content->latest_us, event->numbers[TIME_KEY]);
    const double size = event->numbers[SIZE_KEY];
    const double bytes = action == FREE || action >= SEGMENT_FREE ? -size : size;
    if (action == OUT_OF_MEMORY)
        note_failure(content, event, device);
    else if (device == content->trace->out_of_memory.device)
        *(action <= FREE ? &content->since_failure.allocated_bytes
                         : &content->since_failure.reserved_bytes) += bytes;
    if (action > FREE)
        return true;

    if (!(event->numbers[ADDR_KEY] >= 0 && size >= 0))
        return error_set(error, "an event has no valid \"%s\"", size >= 0 ? "addr" : "size");
    struct heap_report report = {content->latest_us, event->numbers[ADDR_KEY], bytes, device,
                                 stack_member(event)};
    report.stream = stream_of(content, event);
    return trace_add_heap_event(content->trace, &report, error);
}

/* Old versions give no address for a block: the blocks fill their segment in order. */
bool snapshot_take_block(struct snapshot_content *content, const struct value *block,
                         double segment_address, double device, struct error *error)
{
    const double *numbers = block->numbers;
    struct heap_report report = {
        .address = isnan(numbers[ADDRESS_KEY]) ? segment_address + content->block_offset
                                               : numbers[ADDRESS_KEY],
        .bytes = numbers[numbers[REQUESTED_KEY] > 0 ? REQUESTED_KEY : SIZE_KEY],
        .device = device,
        .stack = stack_member(block),
        .at_end = true};
    content->block_offset += numbers[SIZE_KEY];
    if (member(block, STATE_KEY).meaning != ALIVE || !(report.bytes > 0) ||
        isnan(report.address + report.device))
        return true;
    if (!trace_add_heap_event(content->trace, &report, error))
        return false;
    content->at_end[(size_t)report.device].allocated_bytes += report.bytes;
    return true;
}

void snapshot_take_segment(struct snapshot_content *content, const struct value *segment)
{
    const double device = segment->numbers[DEVICE_KEY];
    if (device >= 0 && device < TRACE_MAX_DEVICES)
        content->at_end[(size_t)device].reserved_bytes += segment->numbers[TOTAL_KEY];
}

/* Of PyTorch's C++ frames, only those that name an operator or a backward function are kept. */
uint32_t snapshot_frame(struct stacks *stacks, const struct value *dict)
{
    const char *file = text_member(stacks, dict, FILE_KEY),
               *name = text_member(stacks, dict, NAME_KEY);
    const double line = dict->numbers[LINE_KEY];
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

/* The blocks that are alive follow the last event. What the allocator held at a failure is what it
 * holds in the end, less what has changed since. */
void snapshot_finish(struct snapshot_content *content)
{
    struct trace *trace = content->trace;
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
    const struct usage end = content->at_end[failure->device];
    const bool known = end.reserved_bytes > 0;
    failure->reserved_bytes =
        known ? end.reserved_bytes - content->since_failure.reserved_bytes : NAN;
    failure->allocated_bytes =
        known ? end.allocated_bytes - content->since_failure.allocated_bytes : NAN;
}
