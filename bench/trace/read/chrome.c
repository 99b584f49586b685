#include "trace/read/chrome.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

struct stream {
    struct source *source;
    chrome_visitor *visit;
    void *reader;
    struct error *error;
    char *value;   /* the start of the value last captured */
    size_t length; /* of the whole of it */
    bool has_events;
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

static bool read_event(struct stream *s)
{
    if (peek_token(s) != '{')
        return reject(s, "expected an event: {...}");
    const size_t line = s->source->line;
    return capture_value(s) && (s->visit(s->reader, s->value, s->length, s->error) ||
                                error_locate(s->error, "the event at line %zu", line));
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
    if (s->has_events)
        return reject(s, "the key \"traceEvents\" is repeated");
    s->has_events = true;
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

bool chrome_read(struct source *source, chrome_visitor *visit, void *reader, struct error *error)
{
    struct stream s = {source, visit, reader, error, memory_new(SOURCE_MAX_RECORD_BYTES + 1, 1)};
    const bool read = take_token(&s, '{') ? read_items(&s, read_member, '}') : read_events(&s);
    free(s.value);
    if (read && peek_token(&s) != EOF)
        return reject(&s, "text after the end");
    return read &&
           (s.has_events || error_set(error, "JSON, but not a trace: \"traceEvents\" is missing"));
}
