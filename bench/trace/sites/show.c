#include "trace/sites/show.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>

enum { MOST_CALLERS = 3, MOST_FUNCTION_BYTES = 60 };

/* A C++ function's arguments can fill lines. */
static int shown_length(const char *name)
{
    const char *arguments = *name ? strchr(name + 1, '(') : NULL;
    return (int)(arguments && strlen(name) > MOST_FUNCTION_BYTES ? (size_t)(arguments - name)
                                                                 : strlen(name));
}

char *place_title(const struct place *place)
{
    const char *const details[] = {place->function, place->operator_name};
    char *text = text_format("%.*s", shown_length(place->name), place->name);
    bool open = false;
    FOR_EACH (detail, details, COUNT_OF(details)) {
        if (*detail && !text_equal(*detail, place->name)) {
            text_append(&text, "%s%.*s", open ? ", " : " (", shown_length(*detail), *detail);
            open = true;
        }
    }
    if (place->within)
        text_append(&text, "%sin %s", open ? " " : " (", place->within);
    text_append(&text, "%s", open || place->within ? ")" : "");
    return text;
}

static void write_failure(struct page page, const struct sites *sites)
{
    const struct out_of_memory *failure = &sites->trace->out_of_memory;
    char *text = text_format("GPU %u ran out of memory", failure->device);
    if (sites->failure.name) {
        char *title = place_title(&sites->failure);
        text_append(&text, " at %s", title);
        free(title);
    }
    if (!isnan(failure->asked_bytes))
        text_append(&text, ", asking for %s (%s bytes)", units_bytes(failure->asked_bytes).text,
                    units_count(failure->asked_bytes).text);
    if (!isnan(failure->device_free_bytes))
        text_append(&text, " with %s free", units_bytes(failure->device_free_bytes).text);
    text_append(&text, ".");
    if (!isnan(failure->reserved_bytes + failure->allocated_bytes))
        text_append(&text, " PyTorch had reserved %s, of which %s was unused.",
                    units_bytes(failure->reserved_bytes).text,
                    units_bytes(fmax(failure->reserved_bytes - failure->allocated_bytes, 0)).text);
    if (failure->count > 1)
        text_append(&text, " That was the last of %s.",
                    units_count_of(failure->count, "failure").text);
    page_heading(page, 2, NULL, text);
    free(text);
}

void sites_write_heading(struct page page, const struct sites *sites, const char *file)
{
    char *text = text_format("%s: %s", file, sites->trace->format);
    if (sites->length_us > 0)
        text_append(&text, " of %s", units_time(sites->length_us).text);
    if (sites->step_count)
        text_append(&text, ", %s of %s", units_count_of(sites->step_count, "step").text,
                    units_time(sites->step_us).text);
    if (sites->scope.device != SCOPE_ALL_DEVICES)
        text_append(&text, ", device %zu", sites->scope.device);
    page_heading(page, 1, NULL, text);
    free(text);
    if (sites->ran_out)
        write_failure(page, sites);
}

static const char *known(double figure, const struct label *label)
{
    return isnan(figure) ? "" : label->text;
}

static void add_time(struct table *table, double us)
{
    const struct label label = units_time(us);
    table_cell(table, TONE_PLAIN, "%s", us == 0 ? "0" : known(us, &label));
}

static void add_bytes(struct table *table, double bytes)
{
    const struct label label = units_bytes(bytes);
    table_cell(table, TONE_PLAIN, "%s", known(bytes, &label));
}

static void add_place(struct table *table, const struct site *site)
{
    char *title = place_title(&site->place);
    table_cell(table, TONE_STRONG, "%s", title);
    free(title);
}

/* A wrapper's own line says little, so the lines that call it follow. */
static void add_callers(struct table *table, const struct sites *sites, const struct site *site)
{
    enum { CALLS_COLUMN = 2 };
    const size_t count = site->caller_count > 1 ? size_min(site->caller_count, MOST_CALLERS) : 0;
    FOR_EACH (caller, site->callers, count) {
        char *name = place_name_of(stacks_frame(&sites->trace->stacks, caller->frame));
        table_cell(table, TONE_FAINT, "- from %s", name);
        table_skip(table, CALLS_COLUMN - 1);
        table_cell(table, TONE_FAINT, "%s", units_count((double)caller->calls).text);
        table_skip(table, table->column_count - CALLS_COLUMN - 1);
        free(name);
    }
}

static void add_call_row(struct table *table, const struct site *site)
{
    const char *memory = site_host_memory(site);
    const bool says_kind = call_is_copy(site->kind) && site->kind != CALL_COPY;
    if (says_kind && memory)
        table_cell(table, TONE_PLAIN, "%s %s", memory, call_kind_names[site->kind]);
    else if (says_kind || site->place.name == site->call)
        table_cell(table, TONE_PLAIN, "%s", call_kind_names[site->kind]);
    else
        table_cell(table, TONE_PLAIN, "%s", site->call);
    table_cell(table, TONE_PLAIN, "%s", units_count((double)site->whole.calls).text);
    add_bytes(table, site->whole.bytes);
    add_time(table, site->whole.host_us);
    add_time(table, site->whole.idle_us);
    add_time(table, site->whole.exposed_us);
}

static void write_rest(struct page page, size_t count, size_t most_rows)
{
    if (count <= most_rows)
        return;
    char *text = text_format("%s more; `gpubench sites --format json` lists them all.",
                             units_count((double)(count - most_rows)).text);
    page_paragraph(page, TONE_FAINT, text);
    free(text);
}

/* The calls of one source line, such as a copy and its synchronization, are listed together, at the
 * rank of the costliest. */
static void add_line(struct table *table, const struct sites *sites, const struct site *first)
{
    add_place(table, first);
    add_call_row(table, first);
    for (const struct site *site = first + 1;
         first->place_number && site < sites->items + sites->count; site++) {
        if (site->place_number == first->place_number && site->repeats == first->repeats &&
            !site->from_allocator) {
            table_skip(table, 1);
            add_call_row(table, site);
        }
    }
    add_callers(table, sites, first);
}

static bool write_calls(struct page page, const struct sites *sites, bool repeats, size_t most_rows)
{
    struct table table = {0};
    table_column(&table, "call site", ALIGN_LEFT, 0);
    table_column(&table, "what", ALIGN_LEFT, 0);
    static const char *const headings[] = {"calls", "bytes", "host time", "GPU idle", "copying"};
    FOR_EACH (heading, headings, COUNT_OF(headings))
        table_column(&table, *heading, ALIGN_RIGHT, 0);
    size_t count = 0;
    bool *shown = memory_new(sites->locator.keys.count + 1, sizeof *shown);
    FOR_EACH (site, sites->items, sites->count) {
        if (site->from_allocator || site->repeats != repeats || shown[site->place_number])
            continue;
        shown[site->place_number] = site->place_number != 0;
        if (count++ < most_rows)
            add_line(&table, sites, site);
    }
    free(shown);
    if (count)
        page_heading(page, 2, NULL, repeats ? "Calls that repeat" : "Calls that do not repeat");
    page_table(page, &table);
    write_rest(page, count, most_rows);
    return count > 0;
}

static void write_peak(struct page page, const struct sites *sites, size_t most_rows)
{
    const struct peaks *peaks = &sites->peaks;
    if (isnan(peaks->allocator_bytes))
        return;
    char *text = text_format("Memory held at the peak of %s on GPU %zu",
                             units_bytes(peaks->allocator_bytes).text, peaks->allocator_device);
    if (peaks->earlier_bytes > 0)
        text_append(&text, ", with %s from before the trace",
                    units_bytes(peaks->earlier_bytes).text);
    page_heading(page, 2, NULL, text);
    free(text);

    struct table table = {0};
    table_column(&table, "call site", ALIGN_LEFT, 0);
    static const char *const headings[] = {"at the peak", "allocations", "total allocated"};
    FOR_EACH (heading, headings, COUNT_OF(headings))
        table_column(&table, *heading, ALIGN_RIGHT, 0);
    size_t count = 0;
    FOR_EACH (site, sites->items, sites->count) {
        if (!(site->peak_bytes > 0) || count++ >= most_rows)
            continue;
        add_place(&table, site);
        add_bytes(&table, site->peak_bytes);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)site->whole.calls).text);
        add_bytes(&table, site->whole.bytes);
    }
    page_table(page, &table);
    write_rest(page, count, most_rows);
}

static void explain(struct sentences *key, const char *heading, const char *meaning)
{
    sentences_add(key, TONE_FAINT, text_copy(meaning))->subject = text_copy(heading);
}

static void write_key(struct page page, const struct sites *sites)
{
    struct sentences key = {0};
    if (sites->trace->has_calls)
        explain(&key, "host time", "time spent inside the calls");
    explain(&key, "GPU idle", "the GPU had no work during the calls, or after a synchronization");
    explain(&key, "copying", "copies ran with no kernel overlapping them");
    sentences_add(&key, TONE_FAINT, text_copy("Call sites are sorted by GPU idle plus copying."));
    page_list(page, &key);
}

void sites_write_tables(struct page page, const struct sites *sites, size_t most_rows)
{
    const bool repeated = write_calls(page, sites, true, most_rows);
    if ((write_calls(page, sites, false, most_rows) || repeated) && sites->has_gpu_records)
        write_key(page, sites);
    write_peak(page, sites, most_rows);
}
