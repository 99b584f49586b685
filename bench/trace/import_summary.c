#include "trace/import.h"

#include "base/memory.h"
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
    [OMIT_NO_ADDRESS] = {"allocation or free", "allocations and frees",
                         "with no address to pair them by, as from an old PyTorch"},
    [OMIT_UNKNOWN_FIELDS] = {"allocation or free", "allocations and frees",
                             "with no \"Bytes\" or no \"Device Type\""},
    [OMIT_STRAY_FREE] = {"free", "frees", "with no allocation"},
    [OMIT_STRAY_LINE] = {"line", "lines", "of text among the table's rows"},
    [OMIT_UNREADABLE] = {"event", "events", "other than a copy or allocation that cannot be read"},
};

char *import_omission_text(const struct import *import, enum omission omission)
{
    const size_t count = import->omitted[omission];
    char *text = text_format("%s %s %s", units_count((double)count).text,
                             count == 1 ? omissions[omission].one : omissions[omission].many,
                             omissions[omission].why);
    if (omission == OMIT_OUTSIDE_WINDOW)
        text_append(&text, " (the trace lasts %s)", units_time(import->last_us).text);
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

static void add_share(struct table *table, double us, double whole_us)
{
    const double percent = 100 * us / whole_us;
    if (percent >= 0.1 || percent == 0)
        table_cell(table, TONE_PLAIN, "%.1f%%", percent);
    else
        table_cell(table, TONE_PLAIN, "<0.1%%");
}

/* In the whole trace, or in the mean step. False if the trace gives no such times. */
static bool write_times(const struct import *import, bool per_step, FILE *stream)
{
    const double whole_us = per_step ? import->step_us : import->span_us;
    char *title =
        per_step ? text_format("per step (%s of %s)", units_count((double)import->step_count).text,
                               units_time(whole_us).text)
                 : text_copy("in the trace");
    struct table table = {0};
    table_column(&table, title, ALIGN_LEFT, 0);
    static const char *const headings[] = {"time", "GB/s", "share", "not hidden", "GPU idle", ""};
    FOR_EACH (heading, headings, COUNT_OF(headings))
        table_column(&table, *heading, **heading ? ALIGN_RIGHT : ALIGN_LEFT, 0);
    FOR_EACH (list, import->lists, IMPORT_ROUTES) {
        const struct copy_time time = per_step ? list->cost.per_step : list->cost.whole;
        if (time.us == 0)
            continue;
        table_cell(&table, TONE_STRONG, "%s", list->name);
        table_cell(&table, TONE_PLAIN, "%s", units_time(time.us).text);
        table_cell(&table, TONE_PLAIN, "%s",
                   per_step ? "" : units_number((double)list->cost.bytes / time.us / 1e3).text);
        add_share(&table, time.us, whole_us);
        table_cell(&table, TONE_PLAIN, "%s", units_time(time.exposed_us).text);
        table_cell(&table, TONE_PLAIN, "%s", units_time(time.idle_us).text);
        table_cell(&table, TONE_PLAIN, "%s", list->cost.blocking && !per_step ? "blocking" : "");
    }
    const bool timed = table.cell_count > 0;
    fputs(timed ? "\n" : "", stream);
    table_write(&table, stream, MARKUP_TERMINAL);
    table_free(&table);
    free(title);
    return timed;
}

static void write_costs(const struct import *import, FILE *stream)
{
    if (!write_times(import, false, stream))
        return;
    write_times(import, true, stream);
    fprintf(stream,
            "\nNot hidden: no kernel ran meanwhile%s.\nGPU idle: beyond that, it did nothing while "
            "the host issued them.\n",
            import->has_kernels ? "" : "; this trace shows none");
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

static void write_assumptions(const struct import *import, FILE *stream)
{
    if (import->rounded_count)
        fprintf(stream, "\nThe file rounds %s to %s bytes. An export to SQLite has them exact.\n",
                units_count_of(import->rounded_count, "size").text,
                units_count(import->resolution_bytes).text);
    if (import->assumed_count)
        fprintf(stream,
                "\nAssumed: the host's memory is %s in %s %s where the file does not say.\n"
                "--host %s says otherwise.\n",
                import->host_pinned ? "pinned" : "pageable",
                units_count((double)import->assumed_count).text,
                import->assumed_count == 1 ? "copy" : "copies",
                import->host_pinned ? "pageable" : "pinned");
    size_t copies = 0;
    FOR_EACH (list, import->lists, IMPORT_ROUTES)
        copies += list->pieces;
    if (copies)
        fputs("\nAssumed: a benchmark's copies could all be issued together, from scattered pieces "
              "into one block.\nAn application that works between its copies gains less: the "
              "speed-ups are an upper bound.\n",
              stream);
}

void import_write_summary(const struct import *import, FILE *stream)
{
    escape_plain(stream, import->file);
    fprintf(stream, ": %s%s%s, device %zu\n\n", import->format, import->span_us > 0 ? " of " : "",
            import->span_us > 0 ? units_time(import->span_us).text : "", import->device);
    write_found(import, stream);
    write_costs(import, stream);
    write_omissions(import, stream);
    write_assumptions(import, stream);
}
