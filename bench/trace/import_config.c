/* The config is for people to edit, so it has a layout of its own, with its lists wrapped. */
#include "trace/import.h"

#include "base/memory.h"
#include "report/markup/escape.h"
#include "report/markup/markup.h"

#include <cJSON.h>
#include <inttypes.h>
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

static void write_benchmark(const struct import_list *list, FILE *stream)
{
    /* Each baseline is what the application did: a call a copy, and PyTorch's caching allocator. */
    if (list->from)
        fprintf(stream,
                "    {\"name\": \"%s\", \"suite\": \"copy\", \"baseline\": \"split\",\n"
                "     \"params\": {\"from\": \"%s\", \"to\": \"%s\", \"sizes\": [",
                list->name, list->from, list->to);
    else
        fprintf(stream,
                "    {\"name\": \"%s\", \"suite\": \"alloc\", \"baseline\": \"cached\",\n"
                "     \"params\": {\"replay\": [",
                list->name);
    write_entries(list, stream);
    fputs("]}}", stream);
}

void import_write_config(const struct import *import, FILE *stream)
{
    fputs("{\n", stream);
    write_title(import, stream);
    fprintf(stream,
            "  \"description\": \"Device %zu of a %s. Copies are timed as if they could all be "
            "issued together, so their speed-ups are upper bounds.\",\n"
            "  \"measure\": {\"precision\": \"5%%\", \"max_time\": \"2s\"},\n"
            "  \"benchmarks\": [",
            import->device, import->format);
    const char *separator = "\n";
    for (size_t i = 0; i < IMPORT_LISTS; i++) {
        if (import->lists[i].entry_count == 0)
            continue;
        fputs(separator, stream);
        write_benchmark(&import->lists[i], stream);
        separator = ",\n";
    }
    fputs("\n  ]\n}\n", stream);
}
