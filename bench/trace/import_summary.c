#include "trace/import.h"

#include "base/text.h"
#include "base/units.h"
#include "report/markup/escape.h"
#include "report/markup/table.h"

#include <stdlib.h>

static const struct {
    const char *one, *many, *why;
} omissions[OMISSION_KINDS] = {
    [OMIT_OUTSIDE_WINDOW] = {"event", "events", "outside the window of time"},
    [OMIT_OTHER_DEVICE] = {"event", "events", "on other devices"},
    [OMIT_PEER] = {"peer copy", "peer copies", "from one GPU to another"},
    [OMIT_NO_SIZE] = {"copy", "copies", "with no size recorded"},
    [OMIT_ZERO_SIZE] = {"event", "events", "whose size is zero or was rounded to zero"},
    [OMIT_OTHER_MEMORY] = {"copy", "copies", "of managed, array or unknown memory"},
    [OMIT_HOST_TO_HOST] = {"copy", "copies", "from host to host"},
    [OMIT_OVER_BUDGET] = {"copy", "copies", "beyond the budget, which --budget raises"},
    [OMIT_TOO_MANY] = {"event", "events", "after a benchmark's first 100,000; --from reaches them"},
    [OMIT_HOST_HEAP] = {"allocation or free", "allocations and frees", "not in CUDA device memory"},
    [OMIT_STRAY_FREE] = {"free", "frees", "with no allocation"},
    [OMIT_STRAY_LINE] = {"line", "lines", "of text among the table's rows"},
};

char *import_omission_text(const struct import *import, enum omission omission)
{
    const size_t count = import->omitted[omission];
    char *text = text_format("%s %s %s", units_count((double)count).text,
                             count == 1 ? omissions[omission].one : omissions[omission].many,
                             omissions[omission].why);
    if (omission == OMIT_OUTSIDE_WINDOW)
        text_append(&text, " (the trace lasts %s)", units_time(import->span_us).text);
    if (omission == OMIT_OTHER_DEVICE)
        text_append(&text, " (--device picks one of %.200s)", import->devices);
    return text;
}

static void write_found(const struct import *import, FILE *stream)
{
    struct table table = {0};
    table_column(&table, "benchmark", ALIGN_LEFT, 0);
    table_column(&table, "pieces", ALIGN_RIGHT, 0);
    table_column(&table, "bytes", ALIGN_RIGHT, 0);
    table_column(&table, "", ALIGN_LEFT, 0);
    for (size_t i = 0; i < IMPORT_LISTS; i++) {
        const struct import_list *list = &import->lists[i];
        if (list->entry_count == 0 && !list->ended)
            continue;
        table_cell(&table, TONE_STRONG, "%s", list->name);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)list->pieces).text);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)list->bytes).text);
        if (!list->from && import->never_freed)
            table_cell(&table, TONE_PLAIN, "alive at the peak; %s not freed",
                       units_count((double)import->never_freed).text);
        else if (!list->from)
            table_cell(&table, TONE_PLAIN, "alive at the peak; all freed");
        else if (list->ended == OMIT_OVER_BUDGET)
            table_cell(&table, TONE_WARNING, "the first that fit a budget of %s",
                       units_exact_bytes((double)list->budget_bytes).text);
        else
            table_skip(&table, 1);
    }
    table_write(&table, stream, MARKUP_TERMINAL);
    table_free(&table);
}

static void write_omissions(const struct import *import, FILE *stream)
{
    const char *heading = "\nLeft out:\n";
    for (enum omission omission = OMIT_NOTHING + 1; omission < OMISSION_KINDS; omission++) {
        if (!import->omitted[omission])
            continue;
        char *text = import_omission_text(import, omission);
        fprintf(stream, "%s  %s\n", heading, text);
        free(text);
        heading = "";
    }
    if (*heading)
        fputs("\nNo copy or allocation was left out.\n", stream);
}

void import_write_summary(const struct import *import, FILE *stream)
{
    escape_plain(stream, import->file);
    fprintf(stream, ": %s of %s, device %zu\n\n", import->format, units_time(import->span_us).text,
            import->device);
    write_found(import, stream);
    write_omissions(import, stream);

    size_t copies = 0;
    for (size_t i = 0; i < IMPORT_ROUTES; i++)
        copies += import->lists[i].pieces;
    if (copies && import->resolution_bytes > 0)
        fprintf(stream, "\nThe report rounds each size to %s bytes.\n",
                units_count(import->resolution_bytes).text);
    if (copies)
        fputs("\nAssumed: a benchmark's copies could all be issued together, from scattered pieces "
              "into one block.\nAn application that works between its copies gains less: the "
              "speed-ups are an upper bound.\n",
              stream);
}
