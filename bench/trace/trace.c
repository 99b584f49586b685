#include "trace/formats.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"

#include <math.h>
#include <stdlib.h>

static bool is_whole(const char *what, double number, double least, double most,
                     struct error *error)
{
    return (number >= least && number <= most && number == floor(number)) ||
           error_set(error, "%.16g cannot be %s", number, what);
}

static bool is_placed(double time_us, double device, struct error *error)
{
    return (fabs(time_us) < 1e19 || error_set(error, "%g cannot be a time", time_us)) &&
           is_whole("a device's number", device, 0, TRACE_MAX_DEVICES - 1, error);
}

static enum trace_memory memory_called(const char *name)
{
    static const struct {
        const char *name;
        enum trace_memory memory;
    } kinds[] = {{"Pageable", TRACE_PAGEABLE},
                 {"Pinned", TRACE_PINNED},
                 {"Device", TRACE_DEVICE},
                 {"Device Static", TRACE_DEVICE},
                 {NULL, TRACE_OTHER_MEMORY}};
    return kinds[keyword_index(KEYWORDS(kinds), name)].memory;
}

static enum omission judge(const struct copy_report *report, enum trace_memory from,
                           enum trace_memory to)
{
    if (report->peer)
        return OMIT_PEER;
    if (isnan(report->bytes))
        return OMIT_NO_SIZE;
    if (from == TRACE_OTHER_MEMORY || to == TRACE_OTHER_MEMORY)
        return OMIT_OTHER_MEMORY;
    if (from != TRACE_DEVICE && to != TRACE_DEVICE)
        return OMIT_HOST_TO_HOST;
    return report->bytes == 0 ? OMIT_ZERO_SIZE : OMIT_NOTHING;
}

bool trace_add_copy(struct trace *trace, const struct copy_report *report, struct error *error)
{
    const double bytes = isnan(report->bytes) ? 0 : report->bytes;
    if (!is_placed(report->time_us, report->device, error) ||
        !is_whole("a copy's size in bytes", bytes, 0, TRACE_MAX_BYTES, error))
        return false;
    const enum trace_memory from = memory_called(report->from), to = memory_called(report->to);
    trace->copies = memory_extend(trace->copies, trace->copy_count, sizeof *trace->copies);
    trace->copies[trace->copy_count++] = (struct trace_copy){
        .time_us = report->time_us,
        .bytes = (uint64_t)bytes & (2 * TRACE_MAX_BYTES - 1),
        .device = (unsigned)report->device & (TRACE_MAX_DEVICES - 1),
        .from = from,
        .to = to,
        .omission = judge(report, from, to),
    };
    return true;
}

bool trace_add_heap_event(struct trace *trace, double time_us, double address, double bytes,
                          double device, struct error *error)
{
    if (!is_placed(time_us, device, error) || !is_whole("an address", address, 0, 0x1p53, error) ||
        !is_whole("an allocation's size in bytes", bytes, -TRACE_MAX_BYTES, TRACE_MAX_BYTES, error))
        return false;
    trace->heap = memory_extend(trace->heap, trace->heap_count, sizeof *trace->heap);
    trace->heap[trace->heap_count] = (struct trace_heap_event){
        time_us, (uint64_t)address, (int64_t)bytes, (uint32_t)trace->heap_count, (uint32_t)device};
    trace->heap_count++;
    return true;
}

static int compare_copies(const void *a, const void *b)
{
    const struct trace_copy *left = a, *right = b;
    return (left->time_us > right->time_us) - (left->time_us < right->time_us);
}

static int compare_heap_events(const void *a, const void *b)
{
    const struct trace_heap_event *left = a, *right = b;
    if (left->time_us != right->time_us)
        return left->time_us > right->time_us ? 1 : -1;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

/* qsort takes as much memory again, which events that are in order can do without. */
static void sort(void *events, size_t count, size_t size,
                 int (*compare)(const void *, const void *))
{
    const char *bytes = events;
    size_t ordered = 1;
    while (ordered < count && compare(bytes + (ordered - 1) * size, bytes + ordered * size) <= 0)
        ordered++;
    if (ordered < count)
        qsort(events, count, size, compare);
}

/* A notice above a table may start with a bracket too: "[1/8] ...". */
static bool starts_as_json(const char *text)
{
    static const char space[] = " \t\r\n";
    text += strspn(text, space);
    return *text == '{' || (*text == '[' && strchr("{]", text[1 + strspn(text + 1, space)]));
}

bool trace_read(struct trace *trace, const char *path, struct error *error)
{
    *trace = (struct trace){0};
    struct source source;
    bool read = source_open(&source, path, error) &&
                (starts_as_json(source.at) ? pytorch_read : nsys_read)(trace, &source, error);
    /* Whatever the reader made of the early end, this is its cause. */
    if (*source.fault.text && source_peek(&source) == EOF)
        read = error_set(error, "line %zu: %s", source.line, source.fault.text);
    source_close(&source);
    if (!read) {
        trace_free(trace);
        return error_locate(error, "%s", file_name(path));
    }
    sort(trace->copies, trace->copy_count, sizeof *trace->copies, compare_copies);
    sort(trace->heap, trace->heap_count, sizeof *trace->heap, compare_heap_events);
    return true;
}

void trace_free(struct trace *trace)
{
    free(trace->copies);
    free(trace->heap);
    *trace = (struct trace){0};
}
