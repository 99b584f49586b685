/* The trace of the PyTorch profiler, Kineto, on CUDA and on ROCm, and that of `gpubench profile`,
 * whose additions to Kineto's events docs/profile.md lists under "The trace". */
#include "trace/read/formats.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "trace/read/chrome.h"

#include <math.h>
#include <stdlib.h>

enum { DEVICE_TYPE_CUDA = 1, DEVICE_TYPE_HIP = 6, PROFILE_VERSION = 1 };

struct reader {
    struct trace *trace;
    bool tensorflow, nsys_report;
    struct numbering frame_ids;
    uint32_t *stacks; /* by the number of an id */
    struct numbering devices;
    struct heap_report *totals; /* by the number of a device: what it held before its first event */
};

/* NaN if it is missing. Some tools that rewrite traces put numbers in quotes. */
static bool number_of(const cJSON *item, double *number, struct error *error)
{
    *number = cJSON_GetNumberValue(item);
    if (!item || cJSON_IsNull(item) || cJSON_IsNumber(item))
        return true;
    char *end = NULL;
    if (cJSON_IsString(item) && *item->valuestring)
        *number = strtod(item->valuestring, &end);
    return (end && !*end && isfinite(*number)) ||
           error_set(error, "\"%s\" is not a number", item->string ? item->string : "");
}

static bool optional_number(const cJSON *object, const char *key, double *number,
                            struct error *error)
{
    return number_of(json_member(object, key), number, error);
}

static bool required_number(const cJSON *object, const char *key, double *number,
                            struct error *error)
{
    return optional_number(object, key, number, error) &&
           (!isnan(*number) || error_set(error, "\"%s\" is missing", key));
}

/* For what the import can do without. */
static double number_or_nan(const cJSON *object, const char *key)
{
    struct error unused;
    double number;
    return optional_number(object, key, &number, &unused) ? number : NAN;
}

static const char *text_member(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(json_member(object, key));
    return text ? text : "";
}

static struct timing timing_of(const cJSON *event)
{
    return (struct timing){number_or_nan(event, "ts"), number_or_nan(event, "dur")};
}

/* 0 if it is missing, or is no whole number. */
static uint64_t whole_number(const cJSON *item)
{
    struct error unused;
    double number;
    return item && number_of(item, &number, &unused) && number >= 0 && number < 0x1p64
               ? (uint64_t)number
               : 0;
}

static uint64_t whole_member(const cJSON *object, const char *key)
{
    return whole_number(json_member(object, key));
}

static uint32_t thread_of(struct trace *trace, const cJSON *event)
{
    return trace_add_thread(trace, whole_member(event, "pid"), whole_member(event, "tid"));
}

static double or_first_device(double device)
{
    return isnan(device) ? 0 : device;
}

/* The name is like "Memcpy HtoD (Pinned -> Device)", or only "Memcpy" with the rest in "args". */
static bool read_copy(struct trace *trace, const cJSON *event, struct error *error)
{
    const cJSON *args = json_member(event, "args");
    char from[32] = "", to[32] = "";
    struct copy_report report = {.timing = timing_of(event),
                                 .name = text_member(event, "name"),
                                 .from = from,
                                 .to = to,
                                 .correlation = whole_member(args, "correlation")};
    if (sscanf(report.name, "%*[^(](%31[^-]->%31[^)])", from, to) != 2)
        *from = *to = '\0';
    if (*text_member(args, "copy kind")) {
        report.name = text_member(args, "copy kind");
        report.from = text_member(args, "src kind");
        report.to = text_member(args, "dst kind");
    }
    if (!required_number(event, "ts", &report.timing.time_us, error) ||
        !optional_number(args, "bytes", &report.bytes, error) ||
        !optional_number(args, json_member(args, "device") ? "device" : "inDevice", &report.device,
                         error))
        return false;
    report.device = or_first_device(report.device);
    return trace_add_copy(trace, &report, error);
}

static void note_total(struct reader *reader, const struct heap_report *event, double total_bytes)
{
    struct heap_report *total = NUMBERING_ITEM(&reader->devices, reader->totals, event->device);
    if (!total->is_total || event->time_us < total->time_us)
        *total = (struct heap_report){
            event->time_us,  0, total_bytes - event->bytes, event->device, .at_end = true,
            .is_total = true};
}

static void add_totals(struct reader *reader)
{
    struct error unused;
    FOR_EACH (total, reader->totals, reader->devices.count)
        if (total->bytes > 0)
            trace_add_heap_event(reader->trace, total, &unused);
    numbering_free(&reader->devices);
    free(reader->totals);
}

static bool read_heap_event(struct reader *reader, const cJSON *event, struct error *error)
{
    struct trace *trace = reader->trace;
    const cJSON *args = json_member(event, "args");
    struct heap_report report = {.thread = thread_of(trace, event)};
    double type;
    if (!optional_number(args, "Device Type", &type, error))
        return false;
    if (isnan(type) || !json_member(args, "Bytes")) {
        trace->omitted[OMIT_UNKNOWN_FIELDS]++;
        return true;
    }
    trace->rocm |= type == DEVICE_TYPE_HIP;
    const bool on_gpu = type == DEVICE_TYPE_CUDA || type == DEVICE_TYPE_HIP;
    if (!on_gpu || !json_member(args, "Addr")) {
        trace->omitted[on_gpu ? OMIT_NO_ADDRESS : OMIT_HOST_HEAP]++;
        return true;
    }
    if (!required_number(event, "ts", &report.time_us, error) ||
        !required_number(args, "Addr", &report.address, error) ||
        !required_number(args, "Bytes", &report.bytes, error) ||
        !optional_number(args, "Device Id", &report.device, error))
        return false;
    report.device = or_first_device(report.device);
    note_total(reader, &report, number_or_nan(args, "Total Allocated"));
    return trace_add_heap_event(trace, &report, error);
}

static void read_out_of_memory(struct trace *trace, const cJSON *event)
{
    const cJSON *args = json_member(event, "args");
    if (!isnan(number_or_nan(event, "ts")) && whole_member(args, "Device Type") != 0)
        trace->out_of_memory = (struct out_of_memory){
            .count = trace->out_of_memory.count + 1,
            .time_us = number_or_nan(event, "ts"),
            .device = (uint32_t)(whole_member(args, "Device Id") % TRACE_MAX_DEVICES),
            .thread = thread_of(trace, event),
            .asked_bytes = number_or_nan(args, "Bytes"),
            .reserved_bytes = number_or_nan(args, "Total Reserved"),
            .allocated_bytes = number_or_nan(args, "Total Allocated"),
            .device_free_bytes = NAN,
        };
}

static uint32_t stack_named(const struct reader *reader, const cJSON *args, const char *key)
{
    const uint64_t id = whole_member(args, key);
    const uint32_t number = id ? numbering_find(&reader->frame_ids, &id, sizeof id) : 0;
    return number ? reader->stacks[number - 1] : 0;
}

static void read_frame(struct reader *reader, const cJSON *args)
{
    struct stacks *stacks = &reader->trace->stacks;
    const struct stack_frame frame = {cJSON_IsTrue(json_member(args, "python"))     ? FRAME_PYTHON
                                      : cJSON_IsTrue(json_member(args, "operator")) ? FRAME_OPERATOR
                                                                                    : FRAME_NATIVE,
                                      text_member(args, "function"), text_member(args, "file"),
                                      text_member(args, "module"),
                                      (uint32_t)whole_member(args, "line")};
    const uint32_t stack =
        stacks_push(stacks, stack_named(reader, args, "parent"), stacks_add_frame(stacks, frame));
    const uint64_t id = whole_member(args, "id");
    *NUMBERING_ITEM(&reader->frame_ids, reader->stacks, id) = stack;
}

static void read_call(const struct reader *reader, const cJSON *event, const char *name)
{
    static const enum call_kind directions[] = {CALL_COPY, CALL_UPLOAD, CALL_DOWNLOAD,
                                                CALL_DEVICE_COPY};
    struct trace *trace = reader->trace;
    const cJSON *args = json_member(event, "args"), *list = json_member(args, "pieces"), *item;
    const uint64_t kind = whole_member(args, "kind");
    struct call_report report = {timing_of(event), name, whole_member(args, "correlation"),
                                 thread_of(trace, event),
                                 .direction = directions[kind < COUNT_OF(directions) ? kind : 0]};
    struct trace_piece *pieces = NULL;
    trace->rocm |= text_after(name, "hip") != NULL;
    report.bytes = whole_member(args, "bytes");
    if (trace->source == SOURCE_PROFILE) {
        if (json_member(args, "stream"))
            report.stream = trace_add_stream(trace, whole_member(args, "stream"));
        report.stack = stack_named(reader, args, "stack");

        report.address = whole_member(args, "address");
        report.has_sides = json_member(args, "from");
        report.from = trace_memory_called(text_member(args, "from"));
        report.to = trace_memory_called(text_member(args, "to"));
        report.overhead_us = number_or_nan(args, "overhead");
        report.has_device = json_member(args, "device");
        report.device = (uint32_t)whole_member(args, "device");
        cJSON_ArrayForEach (item, list) {
            pieces = memory_extend(pieces, report.piece_count, sizeof *pieces);
            pieces[report.piece_count++] =
                (struct trace_piece){whole_number(cJSON_GetArrayItem(item, 0)),
                                     whole_number(cJSON_GetArrayItem(item, 1)),
                                     whole_number(cJSON_GetArrayItem(item, 2))};
        }
        report.pieces = pieces;
    }
    trace_add_call(trace, &report);
    free(pieces);
}

/* The name is like "train.py(14): step". Those of built-in functions and modules name no place. */
static void read_function(struct trace *trace, const cJSON *event, const char *name)
{
    struct stack_frame frame = {FRAME_PYTHON};
    const char *end = strstr(name, "): "), *line = end;
    while (line && line > name && *line != '(')
        line--;
    char *file = line && line > name ? text_format("%.*s", (int)(line - name), name) : NULL;
    if (file)
        frame = (struct stack_frame){FRAME_PYTHON, end + 3, file,
                                     .line = (uint32_t)strtoul(line + 1, NULL, 10)};
    trace_add_range(trace, frame, timing_of(event), thread_of(trace, event));
    free(file);
}

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

static bool is_tensorflow_process(const cJSON *event)
{
    static const char *const places[] = {"/job:", "/device:", "/host:", "/gpu:", NULL};
    return holds_any(text_member(json_member(event, "args"), "name"), places);
}

static bool read_version(struct trace *trace, const cJSON *args, struct error *error)
{
    trace->source = SOURCE_PROFILE;
    if (!trace->incomplete && *text_member(args, "incomplete"))
        trace->incomplete = text_copy(text_member(args, "incomplete"));
    return whole_member(args, "version") <= PROFILE_VERSION ||
           error_set(error, "a trace from a newer gpubench; update this one to read it");
}

#define IS_ANY(text, ...) is_any(text, (const char *const[]){__VA_ARGS__, NULL})
static bool is_any(const char *text, const char *const *words)
{
    while (*words && !text_equal(text, *words))
        words++;
    return *words != NULL;
}

/* gpubench's own ranges are NVTX's, whatever their names. */
static enum frame_kind range_kind(const struct trace *trace, const char *category, const char *name)
{
    const bool is_nvtx = trace->source == SOURCE_PROFILE && text_equal(category, "user_annotation");
    return !is_nvtx && strstr(name, "::") ? FRAME_OPERATOR : FRAME_RANGE;
}

/* The categories with a capital are what Kineto wrote until 2022. */
static bool read_event(struct reader *reader, const cJSON *event, struct error *error)
{
    struct trace *trace = reader->trace;
    const char *name = text_member(event, "name"), *category = text_member(event, "cat");
    const cJSON *args = json_member(event, "args");
    if (IS_ANY(category, "gpu_memcpy", "Memcpy"))
        return read_copy(trace, event, error);
    if (text_equal(name, "[memory]"))
        return read_heap_event(reader, event, error);
    if (!*category && text_equal(name, "gpubench_profile"))
        return read_version(trace, args, error);

    if (IS_ANY(category, "kernel", "Kernel", "gpu_memset", "Memset"))
        trace_add_kernel(trace, timing_of(event), or_first_device(number_or_nan(args, "device")),
                         whole_member(args, "correlation"));
    else if (IS_ANY(category, "cuda_runtime", "Runtime", "cuda_driver"))
        read_call(reader, event, name);
    else if (text_equal(category, "python_function"))
        read_function(trace, event, name);
    else if (IS_ANY(category, "cpu_op", "Operator", "user_annotation") && json_member(event, "dur"))
        trace_add_range(trace, (struct stack_frame){range_kind(trace, category, name), name},
                        timing_of(event), thread_of(trace, event));
    else if (text_equal(name, "[OutOfMemory]"))
        read_out_of_memory(trace, event);
    else if (text_equal(name, "stack_frame"))
        read_frame(reader, args);
    else if (text_equal(name, "process_name"))
        reader->tensorflow |= is_tensorflow_process(event);
    return true;
}

static bool visit(void *context, char *text, size_t length, struct error *error)
{
    static const char *const needed[] = {"\"gpu_memcpy\"", "\"Memcpy\"", "\"[memory]\"", NULL};
    static const char *const arrows[] = {"\"cat\": \"ac2g\"", "\"cat\": \"fwdbwd\"", NULL};
    struct reader *reader = context;
    reader->nsys_report |= strstr(text, "\"[CUDA mem") != NULL;
    const bool is_needed = holds_any(text, needed);
    if (!is_needed && holds_any(text, arrows)) /* a fifth of a trace, and of no use here */
        return true;

    cJSON *event = NULL;
    if (length > SOURCE_MAX_RECORD_BYTES)
        source_reject_length(error);
    else
        event = json_parse(text, length, error);
    reader->trace->omitted[OMIT_UNREADABLE] += !event;
    const bool read = event ? read_event(reader, event, error) : !is_needed;
    cJSON_Delete(event);
    return read;
}

bool pytorch_read(struct trace *trace, struct source *source, struct error *error)
{
    struct reader reader = {trace};
    const bool read = chrome_read(source, visit, &reader, error);
    add_totals(&reader);
    numbering_free(&reader.frame_ids);
    free(reader.stacks);
    if (!read)
        return false;
    trace->format = trace->source == SOURCE_PROFILE ? "gpubench trace"
                    : trace->rocm                   ? "PyTorch ROCm trace"
                                                    : "PyTorch profiler trace";
    if (trace->copy_count + trace->heap_count + trace->call_count > 0)
        return true;
    if (reader.nsys_report)
        return error_set(error, "a report of Nsight Systems as JSON; " EXPORT_WITH_NSYS);
    return !reader.tensorflow ||
           error_set(error,
                     "a TensorFlow or JAX timeline, which cannot be imported; " RECORD_WITH_NSYS);
}
