#include "trace/read/events.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"
#include "trace/read/call_names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static const double latest_us = 1e19, longest_us = 1e12;

/* What a profiler adds to the host's time for each event, where it does not say: PyTorch's, in
 * loops of one operation with and without it. Nsight Systems' calls get the same figures.
 * settle/overhead.c scales them to the trace's host. */
static const float python_call_us = 0.25f, operator_us = 1, call_us = 1, call_with_work_us = 3.5f;

static bool is_whole(const char *what, double number, double least, double most,
                     struct error *error)
{
    return (number >= least && number <= most && number == floor(number)) ||
           error_set(error, "%.16g cannot be %s", number, what);
}

static bool is_placed(double time_us, double device, struct error *error)
{
    return (fabs(time_us) < latest_us || error_set(error, "%g cannot be a time", time_us)) &&
           is_whole("a device's number", device, 0, TRACE_MAX_DEVICES - 1, error);
}

static bool is_duration(double us)
{
    return us >= 0 && us < longest_us;
}

enum trace_memory trace_memory_called(const char *name)
{
    static const struct {
        const char *name;
        enum trace_memory memory;
    } kinds[] = {{"Pageable", TRACE_PAGEABLE}, {"Pinned", TRACE_PINNED},
                 {"Device", TRACE_DEVICE},     {"Device Static", TRACE_DEVICE},
                 {"Host", TRACE_HOST},         {NULL, TRACE_OTHER_MEMORY}};
    return kinds[keyword_index(KEYWORDS(kinds), name)].memory;
}

/* What the names of copies say of their sides. The last row is for arrays and the unknown. */
static const struct way {
    const char *name, *long_name, *from, *to;
    enum omission omission;
} ways[] = {
    {"PtoP", "Peer", "Device", "Device", OMIT_PEER},
    {"HtoD", "Host-to-Device", "Host", "Device"},
    {"DtoH", "Device-to-Host", "Device", "Host"},
    {"DtoD", "Device-to-Device", "Device", "Device"},
    {"HtoH", "Host-to-Host", "Host", "Host"},
    {"", "", "", ""},
};

static const struct way *way_called(const char *name)
{
    const struct way *way = ways;
    while (!strcasestr(name, way->name) && !strcasestr(name, way->long_name))
        way++;
    return way;
}

static enum trace_memory side_of(const char *said, const char *implied)
{
    return trace_memory_called(*said && !strcasestr(said, "Unknown") ? said : implied);
}

bool trace_add_copy(struct trace *trace, const struct copy_report *report, struct error *error)
{
    const double bytes = isnan(report->bytes) ? 0 : report->bytes;
    if (!is_placed(report->timing.time_us, report->device, error) ||
        !is_whole("a copy's size in bytes", bytes, 0, TRACE_MAX_BYTES, error))
        return false;
    const struct way *way = way_called(report->name);
    const bool migrates = strcasestr(report->name, "Unified") || strcasestr(report->name, "UVM");
    const struct timing timing = report->timing;
    trace->copies = memory_extend(trace->copies, trace->copy_count, sizeof *trace->copies);
    trace->copies[trace->copy_count++] = (struct trace_copy){
        .work = {timing.time_us, .correlation = report->correlation,
                 .duration_us = is_duration(timing.duration_us) ? (float)timing.duration_us : 0,
                 .device = (uint32_t)report->device},
        .bytes = (uint64_t)bytes & (2 * TRACE_MAX_BYTES - 1),
        .from = side_of(migrates ? "" : report->from, way->from),
        .to = side_of(migrates ? "" : report->to, way->to),
        .omission = !way->omission && isnan(report->bytes) ? OMIT_NO_SIZE : way->omission & 15,
        .migrates = migrates,
    };
    return true;
}

void trace_note_rounding(struct trace *trace, double resolution_bytes)
{
    trace->rounded_count++;
    trace->resolution_bytes = fmax(trace->resolution_bytes, resolution_bytes);
}

bool trace_add_heap_event(struct trace *trace, const struct heap_report *report,
                          struct error *error)
{
    if (!is_placed(report->time_us, report->device, error) ||
        !is_whole("an address", report->address, 0, 0x1p53, error) ||
        !is_whole("an allocation's size in bytes", report->bytes, -TRACE_MAX_BYTES, TRACE_MAX_BYTES,
                  error))
        return false;
    trace->heap = memory_extend(trace->heap, trace->heap_count, sizeof *trace->heap);
    trace->heap[trace->heap_count] = (struct trace_heap_event){
        .time_us = report->time_us,
        .address = (uint64_t)report->address,
        .bytes = (int64_t)report->bytes,
        .serial = (uint32_t)trace->heap_count,
        .stack = report->stack,
        .thread = report->thread,
        .stream = report->stream,
        .device = (uint16_t)report->device,
        .at_end = report->at_end,
        .is_total = report->is_total,
    };
    trace->heap_count++;
    return true;
}

uint32_t trace_add_thread(struct trace *trace, uint64_t process, uint64_t id)
{
    const struct trace_thread thread = {process, id};
    return numbering_add(&trace->threads, &thread, sizeof thread);
}

uint32_t trace_add_stream(struct trace *trace, uint64_t id)
{
    return numbering_add(&trace->streams, &id, sizeof id);
}

static bool is_usable(struct trace *trace, struct timing timing, double device)
{
    struct error unused;
    const bool usable =
        is_placed(timing.time_us, device, &unused) && is_duration(timing.duration_us);
    trace->omitted[OMIT_UNREADABLE] += !usable;
    return usable;
}

void trace_add_kernel(struct trace *trace, struct timing timing, double device,
                      uint64_t correlation)
{
    if (!is_usable(trace, timing, device))
        return;
    trace->kernels = memory_extend(trace->kernels, trace->kernel_count, sizeof *trace->kernels);
    trace->kernels[trace->kernel_count++] =
        (struct trace_work){timing.time_us, .correlation = correlation,
                            .duration_us = (float)timing.duration_us, .device = (uint32_t)device};
}

/* A bare "step" is as often the optimizer's, so the name must end in a number. */
static bool names_a_step(const char *name)
{
    static const char *const words[] = {"ProfilerStep", "step", "iteration"};
    FOR_EACH (word, words, COUNT_OF(words)) {
        if (strncasecmp(name, *word, strlen(*word)) != 0)
            continue;
        const char *number = name + strlen(*word);
        number += strspn(number, " #_-:=");
        return isdigit((unsigned char)*number) && !number[strspn(number, "0123456789")];
    }
    return false;
}

/* "level 1" and "level 2" are one place: "level #". */
static char *without_numbers(const char *name)
{
    char *text = text_copy(name), *end = text;
    for (const char *at = name; *at; at++) {
        const bool in_word = at > name && isalpha((unsigned char)at[-1]);
        const size_t digits = strspn(at, "0123456789");
        if (digits && !in_word)
            *end++ = '#';
        else
            end = mempcpy(end, at, size_max(digits, 1));
        at += size_max(digits, 1) - 1;
    }
    *end = '\0';
    return text;
}

void trace_add_range(struct trace *trace, struct stack_frame frame, struct timing timing,
                     uint32_t thread)
{
    if (!is_usable(trace, timing, 0))
        return;
    if (frame.kind != FRAME_PYTHON && frame.function && names_a_step(frame.function)) {
        trace->steps = memory_extend(trace->steps, trace->step_count, sizeof *trace->steps);
        trace->steps[trace->step_count++] =
            (struct trace_step){timing.time_us, timing.duration_us, thread};
        return;
    }
    char *name =
        frame.kind == FRAME_RANGE && frame.function ? without_numbers(frame.function) : NULL;
    frame.function = name ? name : frame.function;
    const float overhead_us = frame.kind == FRAME_PYTHON ? python_call_us : operator_us;
    trace->ranges = memory_extend(trace->ranges, trace->range_count, sizeof *trace->ranges);
    trace->ranges[trace->range_count++] =
        (struct trace_range){timing.time_us, (float)timing.duration_us, thread,
                             frame.function ? stacks_add_frame(&trace->stacks, frame) : 0,
                             trace->source == SOURCE_PYTORCH ? overhead_us : 0};
    free(name);
}

static void add_pieces(struct trace *trace, struct trace_call *call,
                       const struct call_report *report)
{
    call->first_piece = (uint32_t)trace->piece_count;
    call->piece_count = (uint32_t)report->piece_count;
    FOR_EACH (piece, report->pieces, report->piece_count) {
        trace->pieces = memory_extend(trace->pieces, trace->piece_count, sizeof *trace->pieces);
        trace->pieces[trace->piece_count++] =
            (struct trace_piece){piece->to, piece->from, size_min(piece->bytes, TRACE_MAX_BYTES)};
    }
}

void trace_add_call(struct trace *trace, const struct call_report *report)
{
    struct timing timing = report->timing;
    timing.duration_us = isnan(timing.duration_us) ? 0 : timing.duration_us;
    if (!is_usable(trace, timing, report->has_device ? report->device : 0))
        return;
    const struct call_name name = call_name_read(report->name);
    const enum call_kind kind =
        name.kind == CALL_COPY && call_is_copy(report->direction) ? report->direction : name.kind;
    const float typical_us =
        kind == CALL_LAUNCH || call_is_copy(kind) ? call_with_work_us : call_us;

    trace->calls = memory_extend(trace->calls, trace->call_count, sizeof *trace->calls);
    struct trace_call *call = &trace->calls[trace->call_count++];
    *call = (struct trace_call){
        .time_us = timing.time_us,
        .duration_us = (float)timing.duration_us,
        .overhead_us = report->overhead_us > 0 && is_duration(report->overhead_us)
                           ? (float)report->overhead_us
                           : typical_us,
        .correlation = report->correlation,
        .bytes = size_min(report->bytes, TRACE_MAX_BYTES),
        .address = report->address,
        .name = kind == CALL_OTHER ? 0 : stacks_add_text(&trace->stacks, name.text),
        .stack = report->stack,
        .thread = report->thread,
        .stream = report->stream,
        .kind = kind & 15,
        .from = TRACE_OTHER_MEMORY,
        .to = TRACE_OTHER_MEMORY,
        .omission = call_is_copy(kind) ? OMIT_NO_RECORD : OMIT_NOTHING,
        .device = report->device & (TRACE_MAX_DEVICES - 1),
        .sized = report->bytes > 0,
        .has_device = report->has_device,
        .blocks = name.blocks,
    };
    if (call_is_copy(kind))
        add_pieces(trace, call, report);
    if (call_is_copy(kind) && report->has_sides)
        call_set_sides(call, report->from, report->to);
}
