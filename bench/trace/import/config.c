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

static void write_list(FILE *stream, const char *key, const int64_t *entries, size_t count)
{
    enum { WIDEST_ENTRY = sizeof " 1099511627776," };
    int column = TERMINAL_COLUMNS;
    fprintf(stream, "\"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        if (column > TERMINAL_COLUMNS - WIDEST_ENTRY)
            column = fprintf(stream, "\n      ");
        column += fprintf(stream, " %" PRId64 "%s", entries[i], i + 1 < count ? "," : "");
    }
    fputc(']', stream);
}

static void write_traced(FILE *stream, const struct traced *traced)
{
    fputs("     \"traced\": {", stream);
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
    fputs("},\n", stream);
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

static void write_params(FILE *stream, const struct scope *scope, const struct job *job,
                         const struct burst_shape *shape)
{
    static const char *const memories[] = {
        [TRACE_PAGEABLE] = "pageable", [TRACE_PINNED] = "pinned", [TRACE_DEVICE] = "device"};
    if (job->pattern == PATTERN_MIGRATIONS) {
        fprintf(stream, "\"width\": %zu", size_divide_up(shape->bytes, sizeof(float)));
        return;
    }
    if (job_allocates(job))
        fprintf(stream, "\"memory\": \"%s\", \"heap\": \"warm\", ",
                job->made->kind == CALL_PIN ? "pinned" : "device");
    else
        fprintf(stream,
                "\"from\": \"%s\", \"to\": \"%s\",\n                \"from_layout\": \"%s\", "
                "\"to_layout\": \"%s\", ",
                memories[scope_memory(scope, job->made->from)],
                memories[scope_memory(scope, job->made->to)], shape->from_layout, shape->to_layout);
    if (shape->run > 1)
        fprintf(stream, "\"run\": %zu, ", shape->run);
    if (shape->gap)
        fprintf(stream, "\"gap\": %zu, ", shape->gap);
    write_list(stream, "sizes", shape->sizes, shape->count);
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
    write_traced(stream, &item->traced);
    fputs("     \"params\": {", stream);
    write_params(stream, &import->sites.scope, job, &item->shape);
    fputs("}}", stream);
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
    write_traced(stream, &traced);
    fputs("     \"params\": {", stream);
    if (replay->limit_bytes)
        fprintf(stream, "\"limit\": %zu, ", replay->limit_bytes);
    write_list(stream, "replay", replay->entries, replay->entry_count);
    if (replay->stream_count > 1) {
        fputs(",\n      ", stream);
        write_list(stream, "replay_streams", replay->streams, replay->allocation_count);
    }
    fputs("}}", stream);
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
