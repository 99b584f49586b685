/* Any trace is read or refused. Its sites are JSON in which no idle time is counted twice, and an
 * import is JSON whose figures can be read back and whose replay frees only what is alive. */
#include "base/json.h"
#include "base/memory.h"
#include "tests/fuzz/fuzz.h"
#include "trace/import/import.h"
#include "trace/sites/show.h"

#include <stdlib.h>

static void check_replay(const struct replay *replay)
{
    bool *alive = memory_new(replay->entry_count + 1, sizeof *alive);
    int64_t made = 0;
    FOR_EACH (entry, replay->entries, replay->entry_count) {
        fuzz_require(*entry > 0 || (-*entry <= made && alive[-*entry]), "a free of nothing");
        alive[*entry > 0 ? ++made : -*entry] = *entry > 0;
    }
    free(alive);
}

static void check_traced(const cJSON *config)
{
    struct error error;
    struct traced traced;
    const cJSON *benchmarks = json_member(config, "benchmarks"), *benchmark;
    cJSON_ArrayForEach (benchmark, benchmarks) {
        const struct reader reader = {config, &error};
        fuzz_require(traced_read(&reader, json_member(benchmark, "traced"), &traced), error.text);
        fuzz_require(traced.figures[TRACED_EXPOSED] <= traced.figures[TRACED_TIME],
                     "more is exposed than ran");
    }
}

struct text {
    char *bytes;
    size_t length;
};

/* Closes the stream. */
static cJSON *parsed(FILE *stream, struct text *text)
{
    struct error error;
    fclose(stream);
    cJSON *json = json_parse(text->bytes, text->length, &error);
    fuzz_require(json != NULL, error.text);
    free(text->bytes);
    return json;
}

static void check_import(const struct import *import)
{
    struct text text;
    FILE *stream = open_memstream(&text.bytes, &text.length);
    import_write_config(import, stream);
    cJSON *config = parsed(stream, &text);
    fuzz_require(cJSON_GetArraySize(json_member(config, "benchmarks")) > 0, "no benchmark");
    check_traced(config);
    cJSON_Delete(config);
    check_replay(&import->replay);
    check_replay(&import->failure);

    double idle_us = 0;
    FOR_EACH (site, import->sites.items, import->sites.count)
        idle_us += fmax(site->whole.idle_us, 0);
    fuzz_require(idle_us <= 1.01 * import->sites.trace->length_us + 1,
                 "idle time is counted twice");

    stream = open_memstream(&text.bytes, &text.length);
    import_write_summary(import, stream);
    fclose(stream);
    free(text.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct import_request requests[] = {{SCOPE_WHOLE}, {{0, 1, 1000, true}, 5000}};
    const struct import_request *request = &requests[length % 2];
    struct trace trace;
    struct import import;
    struct error error;
    if (!trace_read(&trace, fuzz_file(bytes, length), &error))
        return 0;

    struct sites sites = sites_of(&trace, scope_of(&trace, &request->scope));
    struct text text;
    FILE *stream = open_memstream(&text.bytes, &text.length);
    sites_write_json(stream, &sites);
    cJSON_Delete(parsed(stream, &text));
    sites_free(&sites);

    if (import_make(&import, &trace, "fuzz", request, &error)) {
        check_import(&import);
        import_free(&import);
    }
    trace_free(&trace);
    return 0;
}
