/* The trace of the PyTorch profiler, Kineto, on CUDA and on ROCm. Only the few events that can
 * matter are parsed. */
#include "trace/read/formats.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "trace/read/chrome.h"

#include <math.h>
#include <stdlib.h>

enum { DEVICE_TYPE_CUDA = 1, DEVICE_TYPE_HIP = 6 };

struct reader {
    struct trace *trace;
    bool tensorflow, nsys_report;
};

/* NaN if the member is missing. Some tools that rewrite traces put numbers in quotes. */
static bool optional_number(const cJSON *object, const char *key, double *number,
                            struct error *error)
{
    const cJSON *item = json_member(object, key);
    *number = cJSON_GetNumberValue(item);
    if (!item || cJSON_IsNull(item) || cJSON_IsNumber(item))
        return true;
    char *end = NULL;
    if (cJSON_IsString(item) && *item->valuestring)
        *number = strtod(item->valuestring, &end);
    return (end && !*end && isfinite(*number)) || error_set(error, "\"%s\" is not a number", key);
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

static uint64_t correlation_of(const cJSON *args)
{
    const double number = number_or_nan(args, "correlation");
    return number >= 0 && number < 0x1p63 ? (uint64_t)number : 0;
}

static double or_first_device(double device)
{
    return isnan(device) ? 0 : device;
}

/* The name is like "Memcpy HtoD (Pinned -> Device)". */
static bool read_copy(struct trace *trace, const cJSON *event, struct error *error)
{
    const cJSON *args = json_member(event, "args");
    char from[32] = "", to[32] = "";
    struct copy_report report = {.timing = timing_of(event),
                                 .name = text_member(event, "name"),
                                 .from = from,
                                 .to = to,
                                 .correlation = correlation_of(args)};
    if (sscanf(report.name, "%*[^(](%31[^-]->%31[^)])", from, to) != 2)
        *from = *to = '\0';
    if (!required_number(event, "ts", &report.timing.time_us, error) ||
        !optional_number(args, "bytes", &report.bytes, error) ||
        !optional_number(args, json_member(args, "device") ? "device" : "inDevice", &report.device,
                         error))
        return false;
    report.device = or_first_device(report.device);
    return trace_add_copy(trace, &report, error);
}

static bool read_heap_event(struct trace *trace, const cJSON *event, struct error *error)
{
    const cJSON *args = json_member(event, "args");
    double type, time_us, address, bytes, device;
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
    return required_number(event, "ts", &time_us, error) &&
           required_number(args, "Addr", &address, error) &&
           required_number(args, "Bytes", &bytes, error) &&
           optional_number(args, "Device Id", &device, error) &&
           trace_add_heap_event(trace, time_us, address, bytes, or_first_device(device), error);
}

/* ROCm names a small upload or download after the device copy that does it. Its call knows better.
 */
static void read_call(struct trace *trace, const cJSON *event, const char *name)
{
    const cJSON *args = json_member(event, "args");
    const bool hip = strncmp(name, "hip", 3) == 0;
    const double kind = hip ? number_or_nan(args, "kind") : NAN;
    trace->rocm |= hip;
    trace_add_call(trace, name, timing_of(event), correlation_of(args),
                   kind == 1   ? DIRECTION_UP
                   : kind == 2 ? DIRECTION_DOWN
                   : kind == 3 ? DIRECTION_DEVICE
                               : DIRECTION_UNKNOWN);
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

/* Of each pair of categories, the second is what Kineto wrote until 2022. */
static bool read_event(struct reader *reader, const cJSON *event, struct error *error)
{
    struct trace *trace = reader->trace;
    const char *name = text_member(event, "name"), *category = text_member(event, "cat");
    if (text_equal(category, "gpu_memcpy") || text_equal(category, "Memcpy"))
        return read_copy(trace, event, error);
    if (text_equal(name, "[memory]"))
        return read_heap_event(trace, event, error);

    if (text_equal(category, "kernel") || text_equal(category, "Kernel"))
        trace_add_kernel(trace, timing_of(event),
                         or_first_device(number_or_nan(json_member(event, "args"), "device")));
    else if (text_equal(category, "cuda_runtime") || text_equal(category, "Runtime") ||
             text_equal(category, "cuda_driver"))
        read_call(trace, event, name);
    else if (text_equal(name, "process_name"))
        reader->tensorflow |= is_tensorflow_process(event);
    else if (!text_equal(category, "gpu_user_annotation") && json_member(event, "dur"))
        trace_add_range(trace, name, timing_of(event));
    return true;
}

static bool visit(void *context, char *text, size_t length, struct error *error)
{
    static const char *const needed[] = {"\"gpu_memcpy\"", "\"Memcpy\"", "\"[memory]\"", NULL};
    static const char *const useful[] = {"\"kernel\"",        "\"Kernel\"", "Memcpy",
                                         "StreamSynchronize", "tep",        "teration",
                                         "\"process_name\"",  NULL};
    struct reader *reader = context;
    reader->nsys_report |= strstr(text, "\"[CUDA mem") != NULL;
    const bool is_needed = holds_any(text, needed);
    if (!is_needed && !holds_any(text, useful))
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
    if (!chrome_read(source, visit, &reader, error))
        return false;
    trace->format = trace->rocm ? "PyTorch ROCm trace" : "PyTorch profiler trace";
    if (trace->copy_count + trace->heap_count > 0)
        return true;
    if (reader.nsys_report)
        return error_set(error, "a report of Nsight Systems as JSON; " EXPORT_WITH_NSYS);
    return !reader.tensorflow ||
           error_set(error,
                     "a TensorFlow or JAX timeline, which cannot be imported; " RECORD_WITH_NSYS);
}
