#include "trace/import/import.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "trace/sites/show.h"

#include <stdlib.h>

enum { MOST_SITES = 6 };

static const struct {
    const char *one, *many, *why;
} omissions[OMISSION_KINDS] = {
    [OMIT_OUTSIDE_WINDOW] = {"event", "events", "outside --from and --to"},
    [OMIT_OTHER_DEVICE] = {"event", "events", "on other devices"},
    [OMIT_PEER] = {"peer copy", "peer copies", "from one GPU to another"},
    [OMIT_NO_SIZE] = {"copy", "copies", "with no size recorded"},
    [OMIT_ZERO_SIZE] = {"event", "events", "whose size is zero or was rounded to zero"},
    [OMIT_OTHER_MEMORY] = {"copy", "copies", "of managed, array or unknown memory"},
    [OMIT_HOST_TO_HOST] = {"copy", "copies", "from host to host"},
    [OMIT_NO_RECORD] = {"copy", "copies", "with no record from the GPU"},
    [OMIT_TOO_MANY] = {"event", "events", "after a replay's first 300,000; --from reaches them"},
    [OMIT_HOST_HEAP] = {"allocation or free", "allocations and frees", "not in CUDA device memory"},
    [OMIT_NO_ADDRESS] =
        {"allocation or free", "allocations and frees",
         "without addresses, so frees cannot be matched to allocations (old PyTorch)"},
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
        text_append(&text, " (the trace lasts %s)",
                    units_time(import->sites.trace->length_us).text);
    if (omission == OMIT_OTHER_DEVICE) {
        char *devices = scope_devices(import->sites.trace);
        text_append(&text, " (--device picks one of %.200s)", devices);
        free(devices);
    }
    return text;
}

static void add_replay(struct table *table, const struct replay *replay)
{
    if (!replay->entry_count)
        return;
    const size_t kept = 2 * replay->allocation_count - replay->entry_count;
    table_cell(table, TONE_STRONG, "%s", replay_name(replay));
    table_skip(table, 1);
    table_cell(table, TONE_PLAIN, "%s", units_count((double)replay->allocation_count).text);
    table_cell(table, TONE_PLAIN, "%s", units_count((double)replay->peak_bytes).text);
    if (replay->limit_bytes)
        table_cell(table, TONE_PLAIN, "up to the one that failed, within %s",
                   units_bytes((double)replay->limit_bytes).text);
    else
        table_cell(table, TONE_PLAIN, "alive at the peak; %s%s",
                   kept ? units_count((double)kept).text : "all", kept ? " not freed" : " freed");
}

static void write_benchmarks(struct page page, const struct import *import)
{
    struct table table = {0};
    table_column(&table, "benchmark", ALIGN_LEFT, 0);
    table_column(&table, "call site", ALIGN_LEFT, 0);
    table_column(&table, "pieces", ALIGN_RIGHT, 0);
    table_column(&table, "bytes", ALIGN_RIGHT, 0);
    table_column(&table, "", ALIGN_LEFT, 0);
    for (size_t i = 0; i < import->count; i++) {
        const struct job *job = import->items[i].job;
        const struct burst_shape *shape = &import->items[i].shape;
        const bool migrates = job->pattern == PATTERN_MIGRATIONS;
        table_cell(&table, TONE_STRONG, "%s", import->items[i].name);
        char *site = migrates ? text_copy("") : place_title(&job->site->place);
        table_cell(&table, TONE_PLAIN, "%s", site);
        free(site);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)shape->count).text);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)shape->bytes).text);
        if (shape->assumed)
            table_cell(&table, TONE_WARNING, "the size is assumed");
        else if (shape->cut)
            table_cell(&table, TONE_WARNING, "%s",
                       shape->count == IMPORT_MAX_ENTRIES ? "the first 100,000"
                                                          : "cut to fit --budget");
        else if (job->burst_count > 1 && !migrates)
            table_cell(&table, TONE_PLAIN, "one of %s",
                       units_count_of(job->burst_count, "burst").text);
        else
            table_skip(&table, 1);
    }
    add_replay(&table, &import->replay);
    add_replay(&table, &import->failure);
    page_heading(page, 2, NULL, "Benchmarks in the config");
    page_table(page, &table);
}

static void add_omissions(struct sentences *notes, const struct import *import)
{
    for (enum omission omission = OMIT_NOTHING + 1; omission < OMISSION_KINDS; omission++) {
        if (!import->omitted[omission])
            continue;
        char *text = import_omission_text(import, omission);
        sentences_add(notes, TONE_PLAIN, text_format("Left out: %s.", text));
        free(text);
    }
    const size_t cheap = import->jobs.left_out + import->jobs.count - import->count;
    if (cheap)
        sentences_add(
            notes, TONE_PLAIN,
            text_format("Left out: %s.", units_count_of(cheap, "cheaper call site").text));
}

static void add_assumptions(struct sentences *notes, const struct import *import)
{
    const struct trace *trace = import->sites.trace;
    const bool pinned = import->request.scope.host_pinned;
    size_t count = 0;
    FOR_EACH (site, import->sites.items, import->sites.count)
        if (call_is_copy(site->kind) && (site->from == TRACE_HOST || site->to == TRACE_HOST))
            count += site->whole.calls;
    if (trace->rounded_count)
        sentences_add(
            notes, TONE_PLAIN,
            text_format(
                "The file rounds %s to %s bytes. `nsys export --type sqlite` gives exact sizes.",
                units_count_of(trace->rounded_count, "size").text,
                units_count(trace->resolution_bytes).text));
    if (count)
        sentences_add(notes, TONE_PLAIN,
                      text_format("Assumed: host memory is %s in %s %s for which the file does not "
                                  "record it. If that is wrong, pass `--host %s`.",
                                  pinned ? "pinned" : "pageable", units_count((double)count).text,
                                  count == 1 ? "copy" : "copies", pinned ? "pageable" : "pinned"));
}

void import_write_summary(const struct import *import, FILE *stream)
{
    const struct page page = {stream, MARKUP_TERMINAL};
    sites_write_heading(page, &import->sites, import->file);
    sites_write_tables(page, &import->sites, MOST_SITES);
    sites_write_totals(page, &import->sites);
    write_benchmarks(page, import);
    struct sentences notes = sites_notes(&import->sites);
    add_omissions(&notes, import);
    add_assumptions(&notes, import);
    if (import->replay.entry_count)
        sentences_add(
            &notes, TONE_PLAIN,
            text_copy("To replay the allocations on PyTorch's own allocator, run "
                      "`gpubench-build-plugin torch` once, and add `--plugin torch` to the run."));
    sites_write_notes(page, &notes);
}
