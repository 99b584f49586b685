#include "compare/overlay.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

/* A turned row's first series, which holds no times. */
static const char ratio_series[] = "ratio to the first run";

struct estimate overlay_ratio(const struct row *row)
{
    const struct series *series = row_series(row, ratio_series);
    return series ? series->us : ESTIMATE_UNKNOWN;
}

/* The runs share no rounds, so each median's own bounds are combined, in logarithms (Zou and
 * Donner's method of variance estimates recovery). */
static struct estimate ratio_of(const struct series *after, const struct series *before,
                                double offset_us)
{
    if (!after || !before)
        return ESTIMATE_UNKNOWN;
    const struct estimate a = after->us, b = before->us;
    const double top = a.median + offset_us, bottom = b.median + offset_us, ratio = top / bottom;
    if (!(top > 0 && bottom > 0))
        return ESTIMATE_UNKNOWN;
    const double down = hypot(log((a.low + offset_us) / top), log((b.high + offset_us) / bottom));
    const double up = hypot(log((a.high + offset_us) / top), log((b.low + offset_us) / bottom));
    return isfinite(down + up) ? (struct estimate){ratio, ratio / exp(down), ratio * exp(up)}
                               : (struct estimate){ratio, NAN, NAN};
}

/* A case as one run has it. */
struct entry {
    const struct result_case *c;
    size_t label;
    const struct result *result;
};

/* A benchmark while it is being transposed. */
struct benchmark_draft {
    struct overlay_benchmark benchmark;
    struct names labels, strategies;
    struct names common_params; /* those that all of its cases have, in every run */
};

/* A null strategy is the ceiling. */
static const struct row *row_in(const struct result_case *c, const char *strategy)
{
    return !c ? NULL : strategy ? case_row(c, strategy) : c->ceiling;
}

/* It borrows all but its list of series. */
static struct row turned_row(const struct row *row, const char *label, struct estimate ratio)
{
    struct row turned =
        row ? *row : (struct row){.status = ROW_SKIPPED, .reason = "not in that run"};
    turned.name = (char *)label;
    turned.series = memory_new(++turned.series_count, sizeof *turned.series);
    turned.series[0] = (struct series){(char *)ratio_series, ratio};
    for (size_t i = 1; row && i < turned.series_count; i++)
        turned.series[i] = row->series[i - 1];
    return turned;
}

/* A default that one release records and another does not would look like a swept parameter. */
static void copy_params(struct result_case *turned, const struct benchmark_draft *draft,
                        const struct result_case *c)
{
    FOR_EACH (param, c->params, c->param_count) {
        char *in_id = text_format("/%s=", param->name);
        if (strstr(c->id, in_id) ||
            names_find(draft->common_params, param->name) < draft->common_params.count)
            turned->params[turned->param_count++] = *param;
        free(in_id);
    }
}

/* `cases` has one for each label, and `c` is the first of them that is not null. */
static void add_case(struct benchmark_draft *draft, const struct result_case *const *cases,
                     const struct result_case *c, const char *strategy)
{
    struct overlay_benchmark *benchmark = &draft->benchmark;
    const size_t labels = draft->labels.count, index = benchmark->turned.case_count++;
    const char *name = strategy ? strategy : "ceiling";
    struct result_case turned = {.id = text_format("%s/%s", c->id, name),
                                 .benchmark = c->benchmark,
                                 .suite = c->suite,
                                 .rank_by = c->rank_by,
                                 .params = memory_new(c->param_count + 1, sizeof *turned.params),
                                 .bytes = c->bytes,
                                 .rows = memory_new(labels, sizeof *turned.rows),
                                 .row_count = labels};
    turned.params[turned.param_count++] = (struct setting){"", UNIT_TEXT, .text = (char *)name};
    copy_params(&turned, draft, c);
    const struct series *first = row_series(row_in(cases[0], strategy), c->rank_by);
    for (size_t i = 0; i < labels; i++) {
        const struct row *row = row_in(cases[i], strategy);
        const struct estimate ratio = ratio_of(i ? row_series(row, c->rank_by) : NULL, first,
                                               verdict_offset_us(c, c->rank_by));
        turned.rows[i] = turned_row(row, draft->labels.items[i], ratio);
        benchmark->origins =
            memory_extend(benchmark->origins, index * labels + i, sizeof *benchmark->origins);
        benchmark->origins[index * labels + i] = cases[i];
    }
    benchmark->turned.cases = memory_extend(benchmark->turned.cases, index, sizeof turned);
    benchmark->turned.cases[index] = turned;
}

/* A parameter that only one has is no difference: a later release may have added it. */
static bool same_work(const struct result_case *a, const struct result_case *b)
{
    FOR_EACH (param, a->params, a->param_count) {
        const struct setting *other = case_param(b, param->name);
        if (other && !setting_equal(param, other))
            return false;
    }
    return true;
}

/* Every case gets every strategy, or the sweep would take the strategy to vary with a parameter.
 * Returns how many of the entries, which have one id, were of no use. */
static size_t add_cases(struct benchmark_draft *draft, const struct entry *entries,
                        const struct group *same, bool with_ceiling)
{
    const struct result_case **cases = memory_new(draft->labels.count, sizeof *cases);
    const struct result_case *first = entries[same->items[0]].c;
    size_t matched = 0, different = 0;
    FOR_EACH (index, same->items, same->count) {
        const struct entry *entry = &entries[*index];
        if (!same_work(first, entry->c)) {
            different++;
        } else if (!cases[entry->label]) {
            cases[entry->label] = entry->c;
            matched++;
        }
    }
    for (size_t i = 0; matched > 1 && i < draft->strategies.count + with_ceiling; i++)
        add_case(draft, cases, first,
                 i < draft->strategies.count ? draft->strategies.items[i] : NULL);
    free(cases);
    return different + (matched == 1);
}

static struct names common_params_of(const struct entry *entries, const struct group *benchmark)
{
    struct names common = {0};
    const struct result_case *first = entries[benchmark->items[0]].c;
    FOR_EACH (param, first->params, first->param_count) {
        bool in_all = true;
        FOR_EACH (index, benchmark->items, benchmark->count)
            in_all = in_all && case_param(entries[*index].c, param->name);
        if (in_all)
            names_add(&common, param->name);
    }
    return common;
}

static void add_benchmark(struct overlay *overlay, const struct entry *entries,
                          const struct group *benchmark, bool with_ceilings)
{
    struct benchmark_draft draft = {{entries[benchmark->items[0]].result},
                                    overlay->labels,
                                    .common_params = common_params_of(entries, benchmark)};
    struct group_by ids = {0};
    bool has_ceiling = false;
    FOR_EACH (index, benchmark->items, benchmark->count) {
        const struct result_case *c = entries[*index].c;
        group_by_add(&ids, *index, "%s", c->id);
        has_ceiling |= row_series(c->ceiling, c->rank_by) != NULL;
        FOR_EACH (row, c->rows, c->row_count)
            if (row->status == ROW_OK)
                names_add(&draft.strategies, row->name);
    }
    group_by_close(&ids);
    FOR_EACH (same, ids.groups, ids.count)
        overlay->unmatched += add_cases(&draft, entries, same, with_ceilings && has_ceiling);
    if (draft.benchmark.turned.case_count) {
        overlay->benchmarks =
            memory_extend(overlay->benchmarks, overlay->count, sizeof *overlay->benchmarks);
        overlay->benchmarks[overlay->count++] = draft.benchmark;
    }
    group_by_free(&ids);
    free(draft.strategies.items);
    free(draft.common_params.items);
}

struct overlay overlay_of(const struct overlay_run *runs, size_t count, bool with_ceilings)
{
    struct overlay overlay = {0};
    struct entry *entries = NULL;
    struct group_by benchmarks = {0};
    FOR_EACH (run, runs, count) {
        const size_t label = names_add(&overlay.labels, run->label);
        FOR_EACH (c, run->result->cases, run->result->case_count) {
            entries = memory_extend(entries, benchmarks.count, sizeof *entries);
            entries[benchmarks.count] = (struct entry){c, label, run->result};
            group_by_add(&benchmarks, benchmarks.count, "%s/%s/%s", c->benchmark, c->suite,
                         c->rank_by);
        }
    }
    group_by_close(&benchmarks);
    for (size_t i = 0; entries && i < benchmarks.count; i++)
        add_benchmark(&overlay, entries, &benchmarks.groups[i], with_ceilings);
    group_by_free(&benchmarks);
    free(entries);
    return overlay;
}

void overlay_free(struct overlay *overlay)
{
    FOR_EACH (benchmark, overlay->benchmarks, overlay->count) {
        FOR_EACH (c, benchmark->turned.cases, benchmark->turned.case_count) {
            FOR_EACH (row, c->rows, c->row_count)
                free(row->series);
            free(c->rows);
            free(c->params);
            free(c->id);
        }
        free(benchmark->turned.cases);
        free(benchmark->origins);
    }
    free(overlay->benchmarks);
    free(overlay->labels.items);
    *overlay = (struct overlay){0};
}
