#include "trace/read/events.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/keyword.h"

#include <ctype.h>
#include <math.h>

static const double latest_us = 1e19, longest_us = 1e12;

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

static enum trace_memory memory_called(const char *name)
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
    {"Unified", "UVM", "", "", OMIT_OTHER_MEMORY},
    {"PtoP", "Peer", "", "", OMIT_PEER},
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
    return memory_called(*said && !strcasestr(said, "Unknown") ? said : implied);
}

bool trace_add_copy(struct trace *trace, const struct copy_report *report, struct error *error)
{
    const double bytes = isnan(report->bytes) ? 0 : report->bytes;
    if (!is_placed(report->timing.time_us, report->device, error) ||
        !is_whole("a copy's size in bytes", bytes, 0, TRACE_MAX_BYTES, error))
        return false;
    const struct way *way = way_called(report->name);
    trace->copies = memory_extend(trace->copies, trace->copy_count, sizeof *trace->copies);
    trace->copies[trace->copy_count++] = (struct trace_copy){
        .time_us = report->timing.time_us,
        .duration_us = is_duration(report->timing.duration_us) ? report->timing.duration_us : 0,
        .correlation = report->correlation,
        .bytes = (uint64_t)bytes & (2 * TRACE_MAX_BYTES - 1),
        .device = (unsigned)report->device & (TRACE_MAX_DEVICES - 1),
        .from = side_of(report->from, way->from),
        .to = side_of(report->to, way->to),
        .omission = !way->omission && isnan(report->bytes) ? OMIT_NO_SIZE : way->omission & 15,
    };
    return true;
}

void copy_set_direction(struct trace_copy *copy, enum direction direction)
{
    if (direction == DIRECTION_UNKNOWN)
        return;
    if (direction != DIRECTION_UP)
        copy->from = TRACE_DEVICE;
    else if (copy->from == TRACE_DEVICE)
        copy->from = TRACE_HOST;
    if (direction != DIRECTION_DOWN)
        copy->to = TRACE_DEVICE;
    else if (copy->to == TRACE_DEVICE)
        copy->to = TRACE_HOST;
}

void trace_note_rounding(struct trace *trace, double resolution_bytes)
{
    trace->rounded_count++;
    trace->resolution_bytes = fmax(trace->resolution_bytes, resolution_bytes);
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

static bool is_usable(struct trace *trace, struct timing timing, double device)
{
    struct error unused;
    const bool usable =
        is_placed(timing.time_us, device, &unused) && is_duration(timing.duration_us);
    trace->omitted[OMIT_UNREADABLE] += !usable;
    return usable;
}

static void add_period(struct trace_period **periods, size_t *count, struct timing timing,
                       double device)
{
    *periods = memory_extend(*periods, *count, sizeof **periods);
    (*periods)[(*count)++] =
        (struct trace_period){timing.time_us, (float)timing.duration_us, (uint32_t)device};
}

void trace_add_kernel(struct trace *trace, struct timing timing, double device)
{
    if (is_usable(trace, timing, device))
        add_period(&trace->kernels, &trace->kernel_count, timing, device);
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

void trace_add_range(struct trace *trace, const char *name, struct timing timing)
{
    if (names_a_step(name) && is_usable(trace, timing, 0))
        add_period(&trace->steps, &trace->step_count, timing, 0);
}

void trace_add_call(struct trace *trace, const char *name, struct timing timing,
                    uint64_t correlation, enum direction direction)
{
    const bool copies = strstr(name, "Memcpy") && correlation != 0;
    const bool waits = copies ? !strstr(name, "Async") : strstr(name, "StreamSynchronize") != NULL;
    if (isnan(timing.duration_us))
        timing.duration_us = 0;
    if (!(copies || waits) || !is_usable(trace, timing, 0))
        return;
    trace->calls = memory_extend(trace->calls, trace->call_count, sizeof *trace->calls);
    trace->calls[trace->call_count++] = (struct trace_call){
        timing.time_us, correlation, (float)timing.duration_us, copies, waits, (uint8_t)direction};
}
