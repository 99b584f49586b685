/* A trace can have tens of millions of events, for which printf and cJSON would take a minute. */
#include "profile/chrome_writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/utf8.h"

#include <math.h>
#include <stdio_ext.h>

/* Above any thread's id. */
enum { FIRST_TRACK = 10000000 };

static void put_digits(FILE *stream, uint64_t number, int least_digits)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while ((number /= 10) || digits + sizeof digits - first < least_digits);
    fwrite(first, 1, (size_t)(digits + sizeof digits - first), stream);
}

/* Each of these writes `before` as it is, and then the value. */
static void put_whole(FILE *stream, const char *before, uint64_t number)
{
    fputs(before, stream);
    put_digits(stream, number, 1);
}

static void put_us(FILE *stream, const char *before, double us)
{
    const uint64_t ns = (uint64_t)llround(us * 1e3);
    put_whole(stream, before, ns / 1000);
    fputc('.', stream);
    put_digits(stream, ns % 1000, 3);
}

static void put_text(FILE *stream, const char *before, const char *text)
{
    fputs(before, stream);
    fputc('"', stream);
    while (*text) {
        const char *end = text;
        while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
            end++;
        fwrite(text, 1, (size_t)(end - text), stream);
        if (!*end)
            break;
        const struct character next = utf8_at(end);
        if (next.code >= 0x80)
            fwrite(end, 1, next.length, stream);
        else
            fprintf(stream, "\\u%04x", next.code < 0 ? 0xFFFD : (unsigned)next.code);
        text = end + next.length;
    }
    fputc('"', stream);
}

struct chrome_writer chrome_start(FILE *stream, const struct trace *trace, const char *incomplete)
{
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"gpubench_profile\",\"args\":{\"version\":1",
          stream);
    if (incomplete)
        put_text(stream, ",\"incomplete\":", incomplete);
    fputs("}}", stream);
    return (struct chrome_writer){stream, trace};
}

void chrome_finish(struct chrome_writer *writer)
{
    fputs("\n]}\n", writer->stream);
    numbering_free(&writer->tracks);
}

static void write_new_stacks(struct chrome_writer *writer)
{
    const struct stacks *stacks = &writer->trace->stacks;
    FILE *stream = writer->stream;
    while (writer->stacks_written < stacks->nodes.count) {
        const struct stack_node node = stacks_node(stacks, ++writer->stacks_written);
        const struct stack_frame frame = stacks_frame(stacks, node.frame);
        put_whole(stream, ",\n{\"ph\":\"M\",\"name\":\"stack_frame\",\"args\":{\"id\":",
                  writer->stacks_written);
        put_whole(stream, ",\"parent\":", node.outer);
        put_text(stream, ",\"function\":", frame.function);
        put_text(stream, ",\"file\":", frame.file);
        put_whole(stream, ",\"line\":", frame.line);
        put_text(stream, ",\"module\":", frame.module);
        fputs(frame.kind == FRAME_PYTHON     ? ",\"python\":true}}"
              : frame.kind == FRAME_OPERATOR ? ",\"operator\":true}}"
                                             : "}}",
              stream);
    }
}

static void begin_event(FILE *stream, const char *category, const char *name, struct timing timing,
                        struct trace_thread thread)
{
    put_text(stream, ",\n{\"ph\":\"X\",\"cat\":", category);
    put_text(stream, ",\"name\":", name);
    put_whole(stream, ",\"pid\":", thread.process);
    put_whole(stream, ",\"tid\":", thread.id);
    put_us(stream, ",\"ts\":", timing.time_us);
    put_us(stream, ",\"dur\":", timing.duration_us);
}

static void write_copied(FILE *stream, const struct call_report *call, struct copy_details copy)
{
    const struct recorded_shape *shape = copy.shape;
    put_text(stream, ",\"from\":", copy.from);
    put_text(stream, ",\"to\":", copy.to);
    if (shape) {
        put_whole(stream, ",\"height\":", shape->height);
        put_whole(stream, ",\"depth\":", shape->depth);
        put_whole(stream, ",\"from_pitch\":", shape->from_pitch);
        put_whole(stream, ",\"to_pitch\":", shape->to_pitch);
    }
    FOR_EACH (piece, call->pieces, call->piece_count) {
        put_whole(stream, piece == call->pieces ? ",\"pieces\":[[" : "],[", piece->to);
        put_whole(stream, ",", piece->from);
        put_whole(stream, ",", piece->bytes);
    }
    if (call->piece_count)
        fputs("]]", stream);
}

void chrome_write_call(struct chrome_writer *writer, const struct call_report *call,
                       struct copy_details copy)
{
    FILE *stream = writer->stream;
    write_new_stacks(writer);
    begin_event(stream, text_after(call->name, "cuda") ? "cuda_runtime" : "cuda_driver", call->name,
                call->timing, trace_thread(writer->trace, call->thread));
    put_whole(stream, ",\"args\":{\"correlation\":", call->correlation);
    put_whole(stream, ",\"device\":", call->device);
    put_us(stream, ",\"overhead\":", call->overhead_us);
    if (call->stream)
        put_whole(stream, ",\"stream\":",
                  *(const uint64_t *)numbering_key(&writer->trace->streams, call->stream));
    if (call->stack)
        put_whole(stream, ",\"stack\":", call->stack);
    if (call->bytes)
        put_whole(stream, ",\"bytes\":", call->bytes);
    if (call->address)
        put_whole(stream, ",\"address\":", call->address);
    if (call->has_sides)
        write_copied(stream, call, copy);
    fputs("}}", stream);
}

static void begin_work(struct chrome_writer *writer, const char *category, const char *name,
                       struct timing timing, uint64_t correlation, struct track_key track)
{
    FILE *stream = writer->stream;
    const uint32_t count = writer->tracks.count;
    const uint32_t number = numbering_add(&writer->tracks, &track, sizeof track);
    if (number > count)
        fprintf(stream,
                ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,"
                "\"args\":{\"name\":\"GPU %u, stream %u\"}}",
                track.process, FIRST_TRACK + number, track.device, track.stream);
    begin_event(stream, category, name, timing,
                (struct trace_thread){track.process, FIRST_TRACK + number});
    put_whole(stream, ",\"args\":{\"correlation\":", correlation);
    put_whole(stream, ",\"device\":", track.device);
}

void chrome_write_copy(struct chrome_writer *writer, const struct copy_report *copy,
                       struct track_key track)
{
    char name[64], *end = stpcpy(stpcpy(name, "Memcpy "), copy->name);
    stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(end, " ("), copy->from), " -> "), copy->to), ")");
    begin_work(writer, "gpu_memcpy", name, copy->timing, copy->correlation, track);
    put_whole(writer->stream, ",\"bytes\":", (uint64_t)copy->bytes);
    fputs("}}", writer->stream);
}

void chrome_write_kernel(struct chrome_writer *writer, const char *name, struct timing timing,
                         uint64_t correlation, struct track_key track)
{
    begin_work(writer, name ? "kernel" : "gpu_memset", name ? name : "Memset", timing, correlation,
               track);
    fputs("}}", writer->stream);
}

void chrome_write_range(struct chrome_writer *writer, const char *name, struct timing timing,
                        uint32_t thread)
{
    begin_event(writer->stream, "user_annotation", name, timing,
                trace_thread(writer->trace, thread));
    fputc('}', writer->stream);
}
