/* Any trace is imported or refused, and an import is JSON whose figures can be read back and whose
 * replay frees only what is alive. */
#include "base/json.h"
#include "plan/traced.h"
#include "tests/fuzz/fuzz.h"
#include "trace/import.h"

#include <math.h>
#include <stdlib.h>

static void check_replay(const struct import_list *replay)
{
    bool *alive = calloc(replay->entry_count + 1, sizeof *alive);
    int64_t made = 0;
    for (size_t i = 0; alive && i < replay->entry_count; i++) {
        const int64_t entry = replay->entries[i];
        fuzz_require(entry > 0 || (-entry <= made && alive[-entry]), "a free of nothing");
        alive[entry > 0 ? ++made : -entry] = entry > 0;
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct import_request requests[] = {{IMPORT_BUSIEST_DEVICE, 0, INFINITY},
                                              {0, 1, 1000, 5000, true}};
    struct import import;
    struct error error;
    if (!import_make(&import, fuzz_file(bytes, length), &requests[length % 2], &error))
        return 0;
    check_replay(&import.lists[IMPORT_ROUTES]);

    char *text;
    size_t text_length;
    FILE *stream = open_memstream(&text, &text_length);
    import_write_config(&import, stream);
    fflush(stream);
    cJSON *config = json_parse(text, text_length, &error);
    fuzz_require(config != NULL, error.text);
    fuzz_require(cJSON_GetArraySize(json_member(config, "benchmarks")) > 0, "no benchmark");
    check_traced(config);
    import_write_summary(&import, stream);
    fclose(stream);

    cJSON_Delete(config);
    free(text);
    import_free(&import);
    return 0;
}
