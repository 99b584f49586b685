#include "profile/convert.h"

#include "base/memory.h"
#include "base/text.h"
#include "profile/blocks.h"
#include "profile/chrome_writer.h"
#include "profile/frames.h"
#include "profile/function_name.h"

#include <dirent.h>
#include <stdlib.h>

/* What CUPTI adds to a call, which the recorder cannot time: for its callbacks, and for a record of
 * the GPU's. They are from a loop of cudaMalloc, a small copy and cudaFree, and one of empty
 * launches, timed on an H200 with and without the recorder, less the recorder's own time. */
enum { CALLBACKS_NS = 650, GPU_RECORD_NS = 650 };

/* The layout of a longer batch is cut, so that its event stays under SOURCE_MAX_RECORD_BYTES. */
enum { MOST_PIECES = 16384 };

static const char *const memory_names[] = {
    [MEMORY_UNKNOWN] = "Unknown", [MEMORY_HOST] = "Host",     [MEMORY_PAGEABLE] = "Pageable",
    [MEMORY_PINNED] = "Pinned",   [MEMORY_DEVICE] = "Device", [MEMORY_MANAGED] = "Managed",
    [MEMORY_ARRAY] = "Array"};

struct conversion {
    struct trace *trace;
    struct chrome_writer *writer; /* if not null, it takes the events, and the trace only names */
    struct frames frames;
    struct gpus *gpus;
    uint64_t origin_ns;
    struct trace_piece *pieces;
    uint32_t *owed_ns; /* by thread: what the recorder took after its last call */

    /* Of the current process. */
    const struct records *records;
    uint64_t id_offset; /* keeps its streams and correlation ids apart from the others' */
    uint16_t devices[TRACE_MAX_DEVICES]; /* the trace's number for each of its own */
    struct blocks blocks;
    uint32_t *stacks;    /* by definition */
    char **kernel_names; /* likewise */
};

static int by_first_call(const void *a, const void *b)
{
    const uint64_t x = ((const struct records *)a)->calls->record->start_ns;
    const uint64_t y = ((const struct records *)b)->calls->record->start_ns;
    return (x > y) - (x < y);
}

bool processes_open(struct processes *processes, const char *folder, struct error *error)
{
    *processes = (struct processes){0};
    DIR *listing = opendir(folder);
    bool read = true;
    for (const struct dirent *entry; listing && read && (entry = readdir(listing));) {
        if (!text_after(entry->d_name, RECORDER_PROCESS_PREFIX))
            continue;
        char *path = text_format("%s/%s", folder, entry->d_name);
        struct records records;
        read = records_open(&records, path, error);
        free(path);
        if (!records.call_count) {
            records_close(&records);
            continue;
        }
        processes->all = memory_extend(processes->all, processes->count, sizeof records);
        processes->all[processes->count++] = records;
    }
    if (listing)
        closedir(listing);
    if (processes->count)
        qsort(processes->all, processes->count, sizeof *processes->all, by_first_call);
    return read;
}

void processes_close(struct processes *processes)
{
    for (size_t i = 0; i < processes->count; i++)
        records_close(&processes->all[i]);
    free(processes->all);
    *processes = (struct processes){0};
}

static struct timing timing_of(const struct conversion *c, uint64_t start_ns, uint64_t end_ns)
{
    return (struct timing){start_ns > c->origin_ns ? (double)(start_ns - c->origin_ns) / 1e3 : 0,
                           (double)(end_ns - start_ns) / 1e3};
}

static uint32_t thread_of(struct conversion *c, uint32_t id)
{
    const uint32_t count = c->trace->threads.count;
    const uint32_t thread = trace_add_thread(c->trace, c->records->process, id);
    if (thread > count)
        c->owed_ns = memory_extend(c->owed_ns, thread, sizeof *c->owed_ns);
    return thread;
}

static uint32_t device_of(const struct conversion *c, uint32_t own)
{
    return own < TRACE_MAX_DEVICES ? c->devices[own] : own;
}

static uint32_t stack_of(struct conversion *c, const struct call_record *call)
{
    const struct definition *found =
        call->stack ? records_find(c->records, RECORD_STACK, call->stack) : NULL;
    if (!found)
        return 0;
    uint32_t *stack = &c->stacks[found - c->records->definitions];
    if (!*stack)
        *stack = frames_stack(&c->frames, c->records, (const void *)found->record, call);
    return *stack;
}

static bool is_strided(const struct call_record *call)
{
    const struct recorded_shape *shape = call->shape;
    return call->flags & RECORDED_SHAPE &&
           (shape->depth > 1 ||
            (shape->height > 1 && (shape->to_pitch * shape->height != call->piece.bytes ||
                                   shape->from_pitch != shape->to_pitch)));
}

/* Returns how many. The rows of a 2D or 3D copy are not listed. */
static size_t list_pieces(struct conversion *c, const struct recorded_call *call)
{
    const struct recorded_piece *only = &call->record->piece;
    if (!(call->record->flags & RECORDED_BATCH)) {
        c->pieces[0] = (struct trace_piece){only->to, only->from, only->bytes};
        return only->to && only->from && !is_strided(call->record);
    }
    size_t count = 0;
    c->pieces[0] = (struct trace_piece){0};
    for (const struct pieces_record **part = &c->records->pieces[call->first_pieces]; *part; part++)
        FOR_EACH (piece, (*part)->pieces, size_min((*part)->count, MOST_PIECES - count))
            c->pieces[count++] = (struct trace_piece){piece->to, piece->from, piece->bytes};
    return count;
}

/* The GPU's record knows the kinds of memory best, but not every copy has one. */
static struct copy_details describe_copy(struct conversion *c, const struct recorded_call *call,
                                         const struct work_record *work, struct call_report *report)
{
    const struct call_record *record = call->record;
    report->pieces = c->pieces;
    report->piece_count = list_pieces(c, call);
    enum recorded_memory to = work ? work->to_memory : MEMORY_UNKNOWN;
    enum recorded_memory from = work ? work->from_memory : MEMORY_UNKNOWN;
    to = to ? to : blocks_memory(&c->blocks, c->pieces->to, record->to_memory);
    from = from ? from : blocks_memory(&c->blocks, c->pieces->from, record->from_memory);
    const struct copy_details details = {
        memory_names[!from && to == MEMORY_DEVICE ? MEMORY_PAGEABLE : from],
        memory_names[!to && from == MEMORY_DEVICE ? MEMORY_PAGEABLE : to],
        record->flags & RECORDED_SHAPE ? record->shape : NULL};
    report->has_sides = true;
    report->from = trace_memory_called(details.from);
    report->to = trace_memory_called(details.to);
    if (!report->bytes && work && work->kind == RECORDED_COPY)
        report->bytes = work->bytes_or_name;
    return details;
}

static void convert_call(struct conversion *c, const struct recorded_call *call)
{
    const struct call_record *record = call->record;
    const struct work_record *work = records_work_of(c->records, record->correlation);
    struct call_report report = {
        .timing = timing_of(c, record->start_ns, record->end_ns),
        .name = records_text(c->records, record->name),
        .correlation = c->id_offset + record->correlation,
        .thread = thread_of(c, call->thread),
        .stack = stack_of(c, record),
        .bytes = record->piece.bytes,
        .has_device = true,
        .device = device_of(c, record->device),
    };
    uint32_t *owed_ns = &c->owed_ns[report.thread];
    report.overhead_us = ((double)*owed_ns + CALLBACKS_NS + (work ? GPU_RECORD_NS : 0)) / 1e3;
    *owed_ns = record->recorder_ns;
    if (record->flags & RECORDED_STREAM)
        report.stream = trace_add_stream(c->trace, c->id_offset + record->stream);
    struct copy_details details = {0};
    if (record->kind == RECORDED_COPY)
        details = describe_copy(c, call, work, &report);
    else
        report.address = record->piece.to;
    blocks_follow(&c->blocks, record);

    if (c->writer)
        chrome_write_call(c->writer, &report, details);
    else
        trace_add_call(c->trace, &report);
}

static const char *kernel_name(struct conversion *c, uint64_t id)
{
    const struct definition *found = records_find(c->records, RECORD_TEXT, id);
    if (!found)
        return "kernel";
    char **name = &c->kernel_names[found - c->records->definitions];
    if (!*name)
        *name = function_name(records_text(c->records, id));
    return *name;
}

static const char *direction_of(const struct work_record *work)
{
    static const char *const directions[2][2] = {{"DtoD", "DtoH"}, {"HtoD", "HtoH"}};
    const bool from_host =
        work->from_memory == MEMORY_PAGEABLE || work->from_memory == MEMORY_PINNED;
    const bool to_host = work->to_memory == MEMORY_PAGEABLE || work->to_memory == MEMORY_PINNED;
    return work->between_devices ? "PtoP" : directions[from_host][to_host];
}

static void convert_work(struct conversion *c, const struct work_record *work)
{
    const struct timing timing = timing_of(c, work->start_ns, work->end_ns);
    const uint64_t correlation = c->id_offset + work->correlation;
    const struct track_key track = {c->records->process, device_of(c, work->device), work->stream};
    if (work->kind != RECORDED_COPY) {
        if (!c->writer)
            trace_add_kernel(c->trace, timing, track.device, correlation);
        else
            chrome_write_kernel(
                c->writer, work->kind == RECORDED_FILL ? NULL : kernel_name(c, work->bytes_or_name),
                timing, correlation, track);
        return;
    }
    const struct copy_report report = {timing,
                                       (double)work->bytes_or_name,
                                       track.device,
                                       direction_of(work),
                                       memory_names[work->from_memory],
                                       memory_names[work->to_memory],
                                       correlation};
    struct error impossible;
    if (c->writer)
        chrome_write_copy(c->writer, &report, track);
    else
        trace_add_copy(c->trace, &report, &impossible);
}

static void convert_range(struct conversion *c, const struct recorded_range *range)
{
    const struct timing timing = timing_of(c, range->start_ns, range->end_ns);
    const uint32_t thread = thread_of(c, range->thread);
    if (c->writer)
        chrome_write_range(c->writer, range->name, timing, thread);
    else
        trace_add_range(c->trace, (struct stack_frame){FRAME_RANGE, range->name}, timing, thread);
}

static void convert_process(struct conversion *c, const struct records *records)
{
    c->records = records;
    gpus_add(c->gpus, records, c->devices);
    c->stacks = memory_new(records->definition_count, sizeof *c->stacks);
    c->kernel_names = memory_new(records->definition_count, sizeof *c->kernel_names);
    FOR_EACH (call, records->calls, records->call_count)
        convert_call(c, call);
    FOR_EACH (work, records->work, records->work_count)
        convert_work(c, *work);
    FOR_EACH (range, records->ranges, records->range_count)
        convert_range(c, range);
    FOR_EACH (name, c->kernel_names, records->definition_count)
        free(*name);
    free(c->kernel_names);
    free(c->stacks);
    blocks_free(&c->blocks);
    c->id_offset += (uint64_t)1 << 32;
}

static uint64_t first_moment_ns(const struct processes *processes)
{
    uint64_t first_ns = UINT64_MAX;
    FOR_EACH (records, processes->all, processes->count) {
        FOR_EACH (call, records->calls, records->call_count)
            first_ns = size_min(first_ns, call->record->start_ns);
        FOR_EACH (range, records->ranges, records->range_count)
            first_ns = size_min(first_ns, range->start_ns);
    }
    return first_ns;
}

static char *convert(const struct processes *processes, struct trace *trace, struct gpus *gpus,
                     struct chrome_writer *writer)
{
    struct conversion c = {trace,
                           writer,
                           {.stacks = &trace->stacks},
                           gpus,
                           first_moment_ns(processes),
                           memory_new(MOST_PIECES, sizeof *c.pieces),
                           memory_extend(NULL, 0, sizeof *c.owed_ns)};
    FOR_EACH (records, processes->all, processes->count)
        convert_process(&c, records);
    char *note = !c.frames.replaced ? NULL
                                    : text_format("%s was changed or removed after it ran, so its "
                                                  "functions and lines are not known",
                                                  c.frames.replaced);
    frames_free(&c.frames);
    free(c.pieces);
    free(c.owed_ns);
    return note;
}

char *processes_fill_trace(const struct processes *processes, struct trace *trace,
                           struct gpus *gpus)
{
    trace->source = SOURCE_PROFILE;
    trace->format = "gpubench trace";
    return convert(processes, trace, gpus, NULL);
}

void processes_write_json(const struct processes *processes, const char *incomplete, FILE *stream)
{
    struct trace names = {0};
    struct chrome_writer writer = chrome_start(stream, &names, incomplete);
    free(convert(processes, &names, &(struct gpus){0}, &writer));
    chrome_finish(&writer);
    trace_free(&names);
}
