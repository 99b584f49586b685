/* The config is for people to edit, so it has a layout of its own, with its lists wrapped. */
#include "trace/import.h"

#include "base/memory.h"
#include "plan/keys.h"
#include "plan/traced.h"
#include "plan/value.h"
#include "report/markup/escape.h"
#include "report/markup/markup.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void write_title(const struct import *import, FILE *stream)
{
    char *title;
    size_t length;
    FILE *draft = memory_require(open_memstream(&title, &length));
    fputs("Imported from ", draft);
    escape_plain(draft, import->file); /* a file's name need not be UTF-8 */
    cJSON *item = memory_require(fclose(draft) == 0 ? cJSON_CreateString(title) : NULL);
    char *quoted = memory_require(cJSON_PrintUnformatted(item));
    fprintf(stream, "  \"title\": %s,\n", quoted);
    cJSON_free(quoted);
    cJSON_Delete(item);
    free(title);
}

static void write_entries(const struct import_list *list, FILE *stream)
{
    enum { WIDEST_ENTRY = sizeof " 1099511627776," };
    int column = TERMINAL_COLUMNS;
    for (size_t i = 0; i < list->entry_count; i++) {
        if (column > TERMINAL_COLUMNS - WIDEST_ENTRY)
            column = fprintf(stream, "\n      ");
        column += fprintf(stream, " %" PRId64 "%s", list->entries[i],
                          i + 1 < list->entry_count ? "," : "");
    }
}

static void write_traced(const struct import *import, const struct import_list *list, FILE *stream)
{
    const struct cost *cost = &list->cost;
    const double figures[TRACED_KEYS] = {
        [TRACED_LENGTH] = list->span_us,
        [TRACED_BYTES] = (double)cost->bytes,
        [TRACED_TIME] = cost->whole.us,
        [TRACED_EXPOSED] = cost->whole.exposed_us,
        [TRACED_IDLE] = cost->whole.idle_us,
        [TRACED_STEPS] = (double)import->step_count,
        [TRACED_STEP_TIME] = cost->per_step.us,
        [TRACED_STEP_EXPOSED] = cost->per_step.exposed_us,
        [TRACED_STEP_IDLE] = cost->per_step.idle_us,
    };
    const size_t count = cost->per_step.us > 0 ? TRACED_KEYS
                         : cost->whole.us > 0  ? TRACED_STEPS
                                               : TRACED_TIME;
    fprintf(stream, "     \"%s\": {", benchmark_keys[BENCHMARK_TRACED].name);
    for (size_t i = 0; i < count; i++) {
        const struct param *param = &traced_params[i];
        const bool is_time = param->kind == PARAM_TIME;
        const double figure = fmin(figures[i], (double)value_most(param) / (is_time ? 1e3 : 1));
        if (i == TRACED_BYTES && !list->from)
            continue;
        fprintf(stream, "%s\"%s\": ",
                i == 0  ? ""
                : i % 3 ? ", "
                        : ",\n                ",
                param->name);
        fprintf(stream, is_time ? "\"%.3fus\"" : "%.0f", figure);
    }
    fputs("},\n", stream);
}

static void write_benchmark(const struct import *import, const struct import_list *list,
                            FILE *stream)
{
    /* Each baseline is what the application did: a call a copy, and PyTorch's caching allocator. */
    const char *baseline = !list->from ? "cached" : list->cost.blocking ? "split-sync" : "split";
    fprintf(stream, "    {\"name\": \"%s\", \"suite\": \"%s\", \"baseline\": \"%s\",\n", list->name,
            list->from ? "copy" : "alloc", baseline);
    write_traced(import, list, stream);
    if (list->from)
        fprintf(stream, "     \"params\": {\"from\": \"%s\", \"to\": \"%s\", \"sizes\": [",
                list->from, list->to);
    else
        fputs("     \"params\": {\"replay\": [", stream);
    write_entries(list, stream);
    fputs("]}}", stream);
}

void import_write_config(const struct import *import, FILE *stream)
{
    fputs("{\n", stream);
    write_title(import, stream);
    fprintf(stream,
            "  \"description\": \"Device %zu of the %s. Copies are timed as if they could all be "
            "issued together, so their speed-ups are upper bounds.\",\n"
            "  \"measure\": {\"precision\": \"5%%\", \"max_time\": \"2s\"},\n"
            "  \"benchmarks\": [",
            import->device, import->format);
    const char *separator = "\n";
    for (size_t i = 0; i < IMPORT_LISTS; i++) {
        if (import->lists[i].entry_count == 0)
            continue;
        fputs(separator, stream);
        write_benchmark(import, &import->lists[i], stream);
        separator = ",\n";
    }
    fputs("\n  ]\n}\n", stream);
}
