/* A PyTorch profiler trace is one JSON text of up to gigabytes. This reader only finds where each
 * event ends, and parses the few that can be a copy or an allocation. */
#include "trace/formats.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { DEVICE_TYPE_CUDA = 1 };

struct stream {
    struct source *source;
    struct trace *trace;
    struct error *error;
    char *value;   /* the start of the value last captured */
    size_t length; /* of the whole of it */
};

static bool reject(struct stream *s, const char *cause)
{
    return error_set(s->error, "line %zu: %s", s->source->line,
                     source_peek(s->source) == EOF ? "the trace ends too early" : cause);
}

static int peek_token(struct stream *s)
{
    while (isspace(source_peek(s->source)))
        source_next(s->source);
    return source_peek(s->source);
}

static bool take_token(struct stream *s, char token)
{
    return peek_token(s) == token && source_next(s->source);
}

static void keep(struct stream *s, int byte)
{
    if (s->length < SOURCE_MAX_RECORD_BYTES)
        s->value[s->length] = (char)byte;
    s->length++;
}

static bool capture_string(struct stream *s)
{
    keep(s, source_next(s->source));
    for (bool escaped = false;;) {
        const int byte = source_peek(s->source);
        if (byte == EOF || byte == '\n' || byte == '\r')
            return reject(s, "the line ends inside quotes");
        keep(s, source_next(s->source));
        if (byte == '"' && !escaped)
            return true;
        escaped = byte == '\\' && !escaped;
    }
}

static bool is_word_byte(int byte)
{
    return isalnum(byte) || byte == '-' || byte == '+' || byte == '.';
}

/* The profiler writes a bare `inf` for the bandwidth of a copy that took no time. */
static void capture_word(struct stream *s)
{
    const size_t start = s->length;
    while (is_word_byte(source_peek(s->source)))
        keep(s, source_next(s->source));
    if (s->length > SOURCE_MAX_RECORD_BYTES)
        return;
    s->value[s->length] = '\0';
    const char *word = s->value + start + (s->value[start] == '-');
    if (!isalpha((unsigned char)*word) ||
        (strncasecmp(word, "inf", 3) != 0 && strcasecmp(word, "nan") != 0))
        return;
    s->length = start;
    for (const char *letter = "null"; *letter; letter++)
        keep(s, *letter);
}

static bool capture_value(struct stream *s)
{
    const int first = peek_token(s);
    if (first != '"' && first != '{' && first != '[' && !is_word_byte(first))
        return reject(s, "expected a value");
    s->length = 0;
    size_t depth = 0;
    do {
        const int byte = source_peek(s->source);
        if (byte == EOF)
            return reject(s, "");
        if (byte == '"') {
            if (!capture_string(s))
                return false;
        } else if (is_word_byte(byte)) {
            capture_word(s);
        } else {
            depth += byte == '{' || byte == '[';
            depth -= byte == '}' || byte == ']';
            keep(s, source_next(s->source));
        }
    } while (depth > 0);
    s->value[size_min(s->length, SOURCE_MAX_RECORD_BYTES)] = '\0';
    return true;
}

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

/* The name is like "Memcpy HtoD (Pinned -> Device)". */
static bool read_copy(struct stream *s, const cJSON *event, const char *name)
{
    const cJSON *args = json_member(event, "args");
    char from[32] = "", to[32] = "";
    if (sscanf(name, "%*[^(](%31[^-]->%31[^)])", from, to) != 2)
        *to = '\0';
    struct copy_report report = {.from = from, .to = to, .peer = strstr(name, "PtoP")};
    if (!required_number(event, "ts", &report.time_us, s->error) ||
        !optional_number(args, "bytes", &report.bytes, s->error) ||
        !optional_number(args, json_member(args, "device") ? "device" : "inDevice", &report.device,
                         s->error))
        return false;
    report.device = isnan(report.device) ? 0 : report.device;
    return trace_add_copy(s->trace, &report, s->error);
}

static bool read_heap_event(struct stream *s, const cJSON *event)
{
    const cJSON *args = json_member(event, "args");
    double type, time_us, address, bytes, device;
    if (!required_number(args, "Device Type", &type, s->error))
        return false;
    if (type != DEVICE_TYPE_CUDA) {
        s->trace->omitted[OMIT_HOST_HEAP]++;
        return true;
    }
    return required_number(event, "ts", &time_us, s->error) &&
           required_number(args, "Addr", &address, s->error) &&
           required_number(args, "Bytes", &bytes, s->error) &&
           optional_number(args, "Device Id", &device, s->error) &&
           trace_add_heap_event(s->trace, time_us, address, bytes, isnan(device) ? 0 : device,
                                s->error);
}

static const char *text_member(const cJSON *event, const char *key)
{
    const char *text = cJSON_GetStringValue(json_member(event, key));
    return text ? text : "";
}

static bool parse_event(struct stream *s)
{
    if (s->length > SOURCE_MAX_RECORD_BYTES)
        return source_reject_length(s->error);
    cJSON *event = json_parse(s->value, s->length, s->error);
    const char *name = text_member(event, "name"), *category = text_member(event, "cat");
    bool read = event != NULL;
    if (text_equal(category, "gpu_memcpy") || text_equal(category, "Memcpy"))
        read = read_copy(s, event, name);
    else if (text_equal(name, "[memory]"))
        read = read_heap_event(s, event);
    cJSON_Delete(event);
    return read;
}

static bool read_event(struct stream *s)
{
    if (peek_token(s) != '{')
        return reject(s, "expected an event: {...}");
    const size_t line = s->source->line;
    if (!capture_value(s))
        return false;
    if (!strstr(s->value, "\"[memory]\"") && !strstr(s->value, "emcpy\""))
        return true;
    return parse_event(s) || error_locate(s->error, "the event at line %zu", line);
}

/* Reads the items of a list or an object whose opening bracket has been taken. */
static bool read_items(struct stream *s, bool (*read_item)(struct stream *s), char closer)
{
    while (!take_token(s, closer)) {
        if (!read_item(s))
            return false;
        if (!take_token(s, ',') && peek_token(s) != closer)
            return reject(s, "expected a comma or a closing bracket");
    }
    return true;
}

static bool read_events(struct stream *s)
{
    if (s->trace->format)
        return reject(s, "the key \"traceEvents\" is repeated");
    s->trace->format = "PyTorch profiler trace";
    return take_token(s, '[') ? read_items(s, read_event, ']')
                              : reject(s, "\"traceEvents\" is not a list");
}

static bool read_member(struct stream *s)
{
    if (peek_token(s) != '"')
        return reject(s, "expected a key in double quotes");
    if (!capture_value(s))
        return false;
    if (!take_token(s, ':'))
        return reject(s, "expected \":\" after the key");
    return text_equal(s->value, "\"traceEvents\"") ? read_events(s) : capture_value(s);
}

bool pytorch_read(struct trace *trace, struct source *source, struct error *error)
{
    struct stream s = {source, trace, error, memory_new(SOURCE_MAX_RECORD_BYTES + 1, 1)};
    const bool read = take_token(&s, '{') ? read_items(&s, read_member, '}') : read_events(&s);
    free(s.value);
    if (read && peek_token(&s) != EOF)
        return reject(&s, "text after the end");
    return read &&
           (trace->format || error_set(error, "JSON, but no trace: \"traceEvents\" is missing"));
}
