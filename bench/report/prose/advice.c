#include "report/prose/advice_site.h"

#include "analysis/sweep.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/keys.h"
#include "report/prose/advice_replay.h"
#include "report/prose/advice_winner.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

static const char *text_of(const cJSON *entry, size_t key)
{
    return cJSON_GetStringValue(json_member(entry, benchmark_keys[key].name));
}

static const cJSON *entry_of(const struct result *result, const char *benchmark)
{
    const cJSON *entries = json_member(result->config, top_keys[TOP_BENCHMARKS].name), *entry;
    cJSON_ArrayForEach (entry, entries)
        if (text_of(entry, BENCHMARK_NAME) && text_equal(text_of(entry, BENCHMARK_NAME), benchmark))
            return entry;
    return NULL;
}

static void add_item(struct advice *advice, const struct result *result,
                     const struct result_case *c, size_t count)
{
    const cJSON *entry = entry_of(result, c->benchmark);
    const cJSON *figures = json_member(entry, benchmark_keys[BENCHMARK_TRACED].name);
    const char *site = text_of(entry, BENCHMARK_SITE);
    struct advice_item item = {site ? site : c->benchmark, c->benchmark};
    struct error unused;
    if (!traced_read(&(struct reader){figures, &unused}, figures, &item.traced))
        return;
    if (figures && case_param(c, "replay"))
        advise_replay(&item, result, c, count);
    else if (figures)
        advise_site(&item, result, c, count, text_of(entry, BENCHMARK_BASELINE));
    else if (!site && result_is_judged(result))
        item.text = advise_winner(c, count);
    if (!item.text)
        return;
    advice->items = memory_extend(advice->items, advice->count, sizeof item);
    advice->items[advice->count++] = item;
}

static int largest_first(const void *a, const void *b)
{
    const struct advice_item *left = a, *right = b;
    return (left->saving.median < right->saving.median) -
           (left->saving.median > right->saving.median);
}

/* Changes can hide or help each other, so the sum is scaled by what they gain together. */
static void add_up(struct advice *advice)
{
    struct estimate sum = {0};
    for (; advice->change_count < advice->count; advice->change_count++) {
        const struct estimate us = advice->items[advice->change_count].saving;
        if (!(us.median > 0))
            break;
        sum = (struct estimate){sum.median + us.median, sum.low + us.low, sum.high + us.high};
    }
    if (!advice->change_count)
        return;
    const struct advice_item *first = advice->items;
    const int64_t together = advice->change_count > 1 ? first->traced.figures[TRACED_TOGETHER] : 0;
    advice->length_us = advice_length_us(&first->traced);
    const double least =
        first->traced.figures[TRACED_WITH_OTHERS] ? 0 : first->saving.median / sum.median;
    const double factor = fmax(together ? (double)together / SHARE_WHOLE : 1, least);
    advice->total = advice_within_run(
        (struct estimate){sum.median * factor, sum.low * factor, sum.high * factor},
        &first->traced);
}

struct advice advice_of(const struct result *result)
{
    struct advice advice = {0};
    for (size_t first = 0, count; first < result->case_count; first += count) {
        count = sweep_length(result, first);
        add_item(&advice, result, &result->cases[first], count);
    }
    if (advice.count)
        qsort(advice.items, advice.count, sizeof *advice.items, largest_first);
    add_up(&advice);
    return advice;
}

void advice_free(struct advice *advice)
{
    FOR_EACH (item, advice->items, advice->count)
        free(item->text);
    free(advice->items);
}

/* 0 unless every change is in the steps. */
static double total_step_share(const struct advice *advice)
{
    double step_us = 0, us = 0;
    FOR_EACH (item, advice->items, advice->change_count) {
        if (advice_step_share(&item->traced) == 0)
            return 0;
        step_us += item->saving.median * advice_step_share(&item->traced);
        us += item->saving.median;
    }
    return step_us / us;
}

void advice_write(struct page page, const char *heading, const struct advice *advice)
{
    struct sentences list = {0};
    FOR_EACH (item, advice->items, advice->count) {
        struct sentence *sentence = sentences_add(&list, item->tone, text_copy(item->text));
        size_t at_site = 0;
        FOR_EACH (other, advice->items, item->site == item->benchmark ? 0 : advice->count)
            at_site += text_equal(other->site, item->site);
        sentence->subject =
            text_format(at_site > 1 ? "%s, %s" : "%s%.0s", item->site, item->benchmark);
    }
    if (advice->change_count > 1) {
        char *text = advice_say_saving(advice->total, total_step_share(advice), advice->length_us);
        text_append(&text, ".");
        sentences_add(&list, TONE_STRONG, text)->subject = text_copy("All changes together");
    }
    if (list.count)
        page_heading(page, 2, NULL, heading);
    page_list(page, &list);
}

void advice_write_sites(struct page page, const struct advice *advice)
{
    static const struct {
        const char *heading;
        size_t key;
    } times[] = {
        {"host time", TRACED_HOST}, {"GPU idle", TRACED_IDLE}, {"copying", TRACED_EXPOSED}};
    struct table table = {0};
    table_column(&table, "call site", ALIGN_LEFT, 0);
    table_column(&table, "benchmark", ALIGN_LEFT, 0);
    table_column(&table, "calls", ALIGN_RIGHT, 0);
    table_column(&table, "bytes", ALIGN_RIGHT, 0);
    FOR_EACH (time, times, COUNT_OF(times))
        table_column(&table, time->heading, ALIGN_RIGHT, 0);
    FOR_EACH (item, advice->items, advice->count) {
        const int64_t *figures = item->traced.figures;
        if (item->site == item->benchmark || !item->traced.given)
            continue;
        table_cell(&table, TONE_STRONG, "%s", item->site);
        table_cell(&table, TONE_PLAIN, "%s", item->benchmark);
        table_cell(&table, TONE_PLAIN, "%s", units_count((double)figures[TRACED_CALLS]).text);
        table_cell(&table, TONE_PLAIN, "%s",
                   figures[TRACED_BYTES] ? units_bytes((double)figures[TRACED_BYTES]).text : "");
        FOR_EACH (time, times, COUNT_OF(times))
            table_cell(&table, TONE_PLAIN, "%s",
                       figures[time->key] ? units_time(traced_us(&item->traced, time->key)).text
                                          : "");
    }
    if (table.cell_count)
        page_heading(page, 2, NULL, "Call sites in the trace");
    page_table(page, &table);
}
