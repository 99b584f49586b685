/* The config is for people to edit, so it has a layout of its own, with its lists wrapped. */
#include "trace/import/import.h"

#include "base/memory.h"
#include "base/text.h"
#include "plan/value.h"
#include "report/markup/markup.h"
#include "report/prose/remedies.h"
#include "result/emit.h"
#include "trace/sites/show.h"

#include <inttypes.h>
#include <stdlib.h>

/* `before` is what leads up to the key. Frees the text. */
static void write_text(FILE *stream, const char *before, const char *key, char *text)
{
    cJSON *item = memory_require(cJSON_CreateString(text));
    fprintf(stream, "%s\"%s\": ", before, key);
    emit_print(stream, item);
    cJSON_Delete(item);
    free(text);
}

/* Writes a benchmark's "params", and adds each to the fingerprint in its "traced". */
struct params_writer {
    FILE *stream;
    struct traced traced;
    const char *before; /* what leads up to the next key */
};

static struct params_writer start_params(FILE *stream, struct traced traced)
{
    return (struct params_writer){stream, traced, "     \"params\": {"};
}

static void write_key(struct params_writer *writer, const char *key)
{
    fprintf(writer->stream, "%s\"%s\": ", writer->before, key);
    writer->before = ", ";
}

static void write_word(struct params_writer *writer, const char *key, const char *word)
{
    write_key(writer, key);
    fprintf(writer->stream, "\"%s\"", word);
    traced_add_word(&writer->traced, key, word);
}

static void write_number(struct params_writer *writer, const char *key, size_t number)
{
    write_key(writer, key);
    fprintf(writer->stream, "%zu", number);
    traced_add_numbers(&writer->traced, key, &(int64_t){(int64_t)number}, 1);
}

static void write_list(struct params_writer *writer, const char *key, const int64_t *entries,
                       size_t count)
{
    enum { WIDEST_ENTRY = sizeof " 1099511627776," };
    FILE *stream = writer->stream;
    int column = TERMINAL_COLUMNS;
    write_key(writer, key);
    fputc('[', stream);
    for (size_t i = 0; i < count; i++) {
        if (column > TERMINAL_COLUMNS - WIDEST_ENTRY)
            column = fprintf(stream, "\n      ");
        column += fprintf(stream, " %" PRId64 "%s", entries[i], i + 1 < count ? "," : "");
    }
    fputc(']', stream);
    writer->before = ",\n      ";
    traced_add_numbers(&writer->traced, key, entries, count);
}

/* Closes "params", writes "traced" and closes the benchmark. */
static void finish_benchmark(const struct params_writer *writer)
{
    FILE *stream = writer->stream;
    const struct traced *traced = &writer->traced;
    fputs("},\n     \"traced\": {", stream);
    for (size_t i = 0, written = 0; i < TRACED_KEYS; i++) {
        const struct param *param = &traced_params[i];
        const int64_t figure = param->words || traced->figures[i] < value_most(param)
                                   ? traced->figures[i]
                                   : value_most(param);
        if (figure == 0 && i != TRACED_LENGTH)
            continue;
        fprintf(stream, "%s\"%s\": ",
                !written      ? ""
                : written % 3 ? ", "
                              : ",\n                ",
                param->name);
        written++;
        if (param->kind == PARAM_TIME)
            fprintf(stream, "\"%.3fus\"", (double)figure / 1e3);
        else if (param->kind == PARAM_WORD || param->kind == PARAM_SHARE)
            fprintf(stream, "\"%s\"", value_spell(param, figure).text);
        else
            fprintf(stream, "%" PRId64, figure);
    }
    fputs("}}", stream);
}

/* What the application does now. */
static const char *baseline_of(const struct import *import, const struct job *job)
{
    const char *call = job->made->call;
    if (job->pattern == PATTERN_MIGRATIONS)
        return "managed";
    if (job_allocates(job))
        return strstr(call, "Async") ? "async" : strstr(call, "Register") ? "register" : "separate";
    if (strstr(call, "Graph"))
        return "graph";
    if (strstr(call, "Batch"))
        return "batch";
    /* Where the file does not say, programs that copy pageable memory mostly do so with cudaMemcpy.
     */
    const bool blocks = !isnan(job->whole.host_us)
                            ? job_blocks(job)
                            : strstr(job_route(&import->jobs, job), "pageable") != NULL;
    return blocks ? "split-sync" : "split";
}

static void write_strategies(FILE *stream, const char *suite, const char *baseline)
{
    fprintf(stream, "     \"strategies\": [\"%s\"", baseline);
    struct names names = remedies_strategies(suite);
    FOR_EACH (name, names.items, names.count)
        if (!text_equal(*name, baseline))
            fprintf(stream, ", \"%s\"", *name);
    free(names.items);
    fputs("],\n", stream);
}

static void write_params(struct params_writer *writer, const struct scope *scope,
                         const struct job *job, const struct burst_shape *shape)
{
    static const char *const memories[] = {
        [TRACE_PAGEABLE] = "pageable", [TRACE_PINNED] = "pinned", [TRACE_DEVICE] = "device"};
    if (job->pattern == PATTERN_MIGRATIONS) {
        write_number(writer, "width", size_divide_up(shape->bytes, sizeof(float)));
        return;
    }
    if (job_allocates(job)) {
        write_word(writer, "memory", job->made->kind == CALL_PIN ? "pinned" : "device");
        write_word(writer, "heap", "warm");
    } else {
        write_word(writer, "from", memories[scope_memory(scope, job->made->from)]);
        write_word(writer, "to", memories[scope_memory(scope, job->made->to)]);
        writer->before = ",\n                ";
        write_word(writer, "from_layout", shape->from_layout);
        write_word(writer, "to_layout", shape->to_layout);
    }
    if (shape->run > 1)
        write_number(writer, "run", shape->run);
    if (shape->gap)
        write_number(writer, "gap", shape->gap);
    write_list(writer, "sizes", shape->sizes, shape->count);
}

static void write_job(FILE *stream, const struct import *import, size_t index)
{
    const struct import_item *item = &import->items[index];
    const struct job *job = item->job;
    const char *suite = job->pattern == PATTERN_MIGRATIONS ? "managed"
                        : job_allocates(job)               ? "alloc"
                                                           : "copy";
    fprintf(stream, "    {\"name\": \"%s\", \"suite\": \"%s\", \"baseline\": \"%s\",\n", item->name,
            suite, baseline_of(import, job));
    if (import->request.only_advisable)
        write_strategies(stream, suite, baseline_of(import, job));
    char *site = job->pattern == PATTERN_MIGRATIONS ? text_copy("managed memory")
                                                    : place_title(&job->site->place);
    write_text(stream, "     ", "title", text_format("%s: %s", item->name, site));
    write_text(stream, ",\n     ", "site", site);
    fputs(",\n", stream);
    struct params_writer writer = start_params(stream, item->traced);
    write_params(&writer, &import->sites.scope, job, &item->shape);
    finish_benchmark(&writer);
}

/* The strategies of the torch plug-in are skipped where it is not loaded. */
static void write_replay(FILE *stream, const struct import *import, const struct replay *replay)
{
    struct traced traced = {true};
    traced.figures[TRACED_LENGTH] =
        (int64_t)fmin(fmax(replay->end_us - import->sites.scope.from_us, 0) * 1e3, 1e15);
    traced.figures[TRACED_LANGUAGE] = LANGUAGE_PYTORCH;
    traced.figures[TRACED_EARLIER_BYTES] = (int64_t)replay->earlier_bytes;
    traced.figures[TRACED_PATTERN] = replay->limit_bytes ? PATTERN_OUT_OF_MEMORY : 0;
    fprintf(stream,
            "    {\"name\": \"%s\", \"suite\": \"alloc\", \"baseline\": \"torch\",\n"
            "     \"strategies\": [\"pool\", \"torch\", \"torch-expandable\"],\n",
            replay_name(replay));
    if (replay->limit_bytes)
        fputs("     \"rank_by\": \"" COUNTER_RESERVED "\", \"measure\": {\"rounds\": 1},\n",
              stream);
    struct params_writer writer = start_params(stream, traced);
    if (replay->limit_bytes)
        write_number(&writer, "limit", replay->limit_bytes);
    write_list(&writer, "replay", replay->entries, replay->entry_count);
    if (replay->stream_count > 1)
        write_list(&writer, "replay_streams", replay->streams, replay->allocation_count);
    finish_benchmark(&writer);
}

void import_write_config(const struct import *import, FILE *stream)
{
    write_text(stream, "{\n  ", "title", text_format("Imported from %s", import->file));
    fprintf(stream,
            ",\n"
            "  \"description\": \"Device %zu of the %s. Each benchmark repeats one typical burst "
            "of the calls at one call site.\",\n"
            "  \"measure\": {\"precision\": \"5%%\", \"max_time\": \"2s\"},\n"
            "  \"benchmarks\": [\n",
            import->sites.scope.device, import->sites.trace->format);
    for (size_t i = 0; i < import->count; i++) {
        write_job(stream, import, i);
        fputs(i + 1 < import->count || import->replay.entry_count ? ",\n" : "", stream);
    }
    if (import->replay.entry_count)
        write_replay(stream, import, &import->replay);
    if (import->failure.entry_count) {
        fputs(",\n", stream);
        write_replay(stream, import, &import->failure);
    }
    fputs("\n  ]\n}\n", stream);
}
