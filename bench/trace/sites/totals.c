#include "trace/sites/show.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>

struct total {
    char *name;
    size_t calls;
    double bytes, us, step_us; /* the time is the GPU's for copies, and otherwise the host's */
    bool moves;
};

static char *name_of(const struct sites *sites, const struct site *site)
{
    static const char *const memories[] = {[TRACE_PAGEABLE] = "pageable",
                                           [TRACE_PINNED] = "pinned",
                                           [TRACE_DEVICE] = "device",
                                           [TRACE_OTHER_MEMORY] = "other"};
    if (!call_is_copy(site->kind) || (site->from == TRACE_OTHER_MEMORY && site->to == site->from))
        return text_copy(site->call);
    return text_format("%s-to-%s", memories[scope_memory(&sites->scope, site->from)],
                       memories[scope_memory(&sites->scope, site->to)]);
}

static void add_share(struct table *table, double us, double whole_us)
{
    const double percent = 100 * us / whole_us;
    if (!(percent > 0) || !isfinite(percent))
        table_skip(table, 1);
    else if (percent >= 0.1)
        table_cell(table, TONE_PLAIN, "%.1f%%", percent);
    else
        table_cell(table, TONE_PLAIN, "<0.1%%");
}

static void add_row(struct table *table, const struct sites *sites, const struct total *total)
{
    const bool has_rate = total->moves && total->us > 0 && total->bytes > 0;
    table_cell(table, TONE_STRONG, "%s", total->name);
    table_cell(table, TONE_PLAIN, "%s", units_count((double)total->calls).text);
    table_cell(table, TONE_PLAIN, "%s", total->bytes > 0 ? units_count(total->bytes).text : "");
    table_cell(table, TONE_PLAIN, "%s", total->us > 0 ? units_time(total->us).text : "");
    table_cell(table, TONE_PLAIN, "%s",
               has_rate ? units_number(total->bytes / total->us / 1e3).text : "");
    const double devices = (double)sites->device_count;
    add_share(table, total->us / devices, sites->length_us);
    add_share(table, total->step_us / devices, sites->step_us * (double)sites->step_count);
}

void sites_write_totals(struct page page, const struct sites *sites)
{
    struct numbering names = {0};
    struct total *totals = NULL;
    FOR_EACH (site, sites->items, sites->count) {
        if (site->from_allocator)
            continue;
        char *name = name_of(sites, site);
        struct total *total = numbering_item(&names, &totals, sizeof *totals, name, strlen(name));
        free(total->name);
        total->name = name;
        total->moves = !isnan(site->whole.gpu_us) || total->moves;
        total->calls += site->whole.calls;
        total->bytes += fmax(site->whole.bytes, 0);
        const bool on_gpu = site->from != TRACE_OTHER_MEMORY || !isnan(site->whole.gpu_us);
        total->us += fmax(on_gpu ? site->whole.gpu_us : site->whole.host_us, 0);
        total->step_us += fmax(on_gpu ? site->in_steps.gpu_us : site->in_steps.host_us, 0);
    }
    struct table table = {0};
    table_column(&table, "what", ALIGN_LEFT, 0);
    static const char *const headings[] = {"count", "bytes",        "time",
                                           "GB/s",  "of the trace", "of a step"};
    FOR_EACH (heading, headings, COUNT_OF(headings))
        table_column(&table, *heading, ALIGN_RIGHT, 0);
    FOR_EACH (total, totals, names.count) {
        add_row(&table, sites, total);
        free(total->name);
    }
    if (names.count)
        page_heading(page, 2, NULL, "Totals (GPU time for copies, host time for other calls)");
    page_table(page, &table);
    numbering_free(&names);
    free(totals);
}
