#include "report/prose/advice.h"

#include "analysis/ranking.h"
#include "analysis/saving.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/keys.h"
#include "plan/traced.h"
#include "report/prose/glossary.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* A saving below this share of the trace is not worth a change. */
static const double least_share = 0.01;

/* A benchmark that came from a trace. */
struct subject {
    const struct result_case *c;
    const struct row *baseline;
    struct stake stake;
    double scale; /* from the benchmark's copies to all those of the trace */
    double length_us, bytes;
    double step_share; /* what one step has of the cost; 0 if no steps are marked */
};

struct item {
    double saving_us; /* 0 for a remark */
    size_t order;
    const char *benchmark;
    enum tone tone;
    char *text;
};

struct advice {
    struct item *items;
    size_t count;
    bool has_alternatives;
};

static void add(struct advice *advice, const struct result_case *c, double saving_us,
                enum tone tone, char *text)
{
    advice->items = memory_extend(advice->items, advice->count, sizeof *advice->items);
    struct item *item = &advice->items[advice->count];
    *item = (struct item){saving_us, advice->count++, c->benchmark, tone};
    item->text = text;
}

static double time_us(const struct subject *s, const struct row *row)
{
    return ranking_time(s->c, row).median * s->scale;
}

static struct subject subject_of(const struct result_case *c, const struct row *baseline,
                                 const struct traced *traced)
{
    const int64_t *figures = traced->figures;
    struct subject s = {c,
                        baseline,
                        {(double)figures[TRACED_TIME] / 1e3, (double)figures[TRACED_EXPOSED] / 1e3,
                         (double)figures[TRACED_IDLE] / 1e3},
                        .length_us = (double)figures[TRACED_LENGTH] / 1e3,
                        .bytes = (double)figures[TRACED_BYTES]};
    s.scale = s.bytes > 0 && c->bytes > 0 ? s.bytes / c->bytes : 1;
    s.stake.baseline_us = time_us(&s, baseline);
    const int64_t at_stake = figures[TRACED_EXPOSED] + figures[TRACED_IDLE];
    if (at_stake > 0)
        s.step_share =
            (double)(figures[TRACED_STEP_EXPOSED] + figures[TRACED_STEP_IDLE]) / (double)at_stake;
    return s;
}

static char *say_change(const struct subject *s, const struct row *row, const char *change,
                        double saving_us)
{
    char *text = text_format("saves at most %s", units_time(saving_us).text);
    if (s->length_us > 0)
        text_append(&text, ", %s of the trace", phrase_share(saving_us / s->length_us).text);
    if (s->step_share > 0)
        text_append(&text, ", %s a step", units_time(saving_us * s->step_share).text);
    text_append(&text, ". %s. Measured as `%s`, %s as fast as `%s`.", change, row->name,
                phrase_factor(verdict_speedup(s->c, row, s->baseline, USE_REPEATED).median).text,
                s->baseline->name);
    return text;
}

static char *say_no_change(const struct subject *s, bool measured, bool beaten, double most_us)
{
    if (!measured)
        return text_copy("no advice, since none of the changes on offer ran.");
    if (beaten)
        return text_format("change nothing. The most to gain is %s, under %g%% of the trace.",
                           units_time(most_us).text, 100 * least_share);
    return text_format("change nothing. No change on offer beats `%s`, which is what it does now.",
                       s->baseline->name);
}

static void add_changes(struct advice *advice, const struct subject *s)
{
    const size_t before = advice->count;
    const bool ties = winners_include(s->c->verdict.repeated, s->baseline->name);
    bool measured = false, beaten = false;
    double most_us = 0;
    FOR_EACH (row, s->c->rows, s->c->row_count) {
        const struct strategy *strategy = glossary_strategy(s->c->suite, row->name);
        if (!strategy || !strategy->change.text || !case_ranked_row(s->c, row->name) ||
            row == s->baseline)
            continue;
        measured = true;
        if (ties || !verdict_beats(s->c, row, s->baseline, USE_REPEATED))
            continue;
        double saving_us = saving_bound(s->stake, time_us(s, row), strategy->change.one_call);
        saving_us = s->length_us > 0 ? fmin(saving_us, s->length_us) : saving_us;
        beaten = true;
        most_us = fmax(most_us, saving_us);
        if (saving_us > 0 && saving_us >= least_share * s->length_us)
            add(advice, s->c, saving_us, TONE_PLAIN,
                say_change(s, row, strategy->change.text, saving_us));
    }
    advice->has_alternatives |= advice->count > before + 1;
    if (advice->count == before)
        add(advice, s->c, 0, measured ? TONE_PLAIN : TONE_FAINT,
            say_no_change(s, measured, beaten, most_us));
}

static struct label rate(const struct subject *s, double us)
{
    return units_number(s->bytes / us / 1e3);
}

static void add_unexplained(struct advice *advice, const struct subject *s)
{
    if (!saving_is_unexplained(s->stake) || s->stake.traced_us < least_share * s->length_us ||
        s->bytes == 0)
        return;
    char *text = text_format("ran at %s GB/s in the trace; here the same calls reach %s GB/s",
                             rate(s, s->stake.traced_us).text, rate(s, s->stake.baseline_us).text);
    if (time_us(s, s->c->ceiling) > 0)
        text_append(&text, ", and one plain copy %s", rate(s, time_us(s, s->c->ceiling)).text);
    text_append(&text, ". No strategy explains that: look for a slower GPU or link, other traffic "
                       "on it, or host memory on the far socket.");
    add(advice, s->c, 0, TONE_WARNING, text);
}

static const char *obstacle(const struct result *result, const struct result_case *c, size_t count,
                            const struct row *baseline)
{
    if (!result_is_judged(result))
        return "an emulated or smoke run has no verdicts";
    if (count > 1)
        return "it has several cases, and the trace's figures are those of one";
    if (!text_equal(c->rank_by, "time"))
        return "it is not ranked by `time`";
    if (!baseline || !(ranking_time(c, baseline).median > 0))
        return "its baseline, the application's own way, did not run";
    return c->verdict.repeated.count ? NULL : "it has no verdict";
}

/* A budget keeps the first copies. If those are small and the bulk follows, they scale up to far
 * more than the trace took, and their speed-ups are not the bulk's. */
static bool is_poor_sample(const struct subject *s)
{
    const double cost_us = s->stake.traced_us + s->stake.idle_us;
    return s->scale > 2 && cost_us > 0 && s->stake.baseline_us > 4 * cost_us;
}

static void add_benchmark(struct advice *advice, const struct result *result, const cJSON *entry,
                          const struct result_case *c, size_t count)
{
    struct error unused;
    struct traced traced;
    const cJSON *figures = json_member(entry, benchmark_keys[BENCHMARK_TRACED].name);
    if (!traced_read(&(struct reader){figures, &unused}, figures, &traced))
        return;
    const struct row *baseline = case_ranked_row(
        c, cJSON_GetStringValue(json_member(entry, benchmark_keys[BENCHMARK_BASELINE].name)));
    const char *why = obstacle(result, c, count, baseline);
    if (why) {
        add(advice, c, 0, TONE_FAINT, text_format("no advice, since %s.", why));
        return;
    }
    const struct subject s = subject_of(c, baseline, &traced);
    if (is_poor_sample(&s)) {
        add(advice, c, 0, TONE_WARNING,
            text_format("no advice, since it holds only %s of the trace's %s, in copies far slower "
                        "than the rest. Import with a larger `--budget`, or a later `--from`.",
                        units_bytes(c->bytes).text, units_bytes(s.bytes).text));
        return;
    }
    add_changes(advice, &s);
    add_unexplained(advice, &s);
}

static void add_entry(struct advice *advice, const struct result *result, const cJSON *entry,
                      bool *advised)
{
    const char *name =
        cJSON_GetStringValue(json_member(entry, benchmark_keys[BENCHMARK_NAME].name));
    if (!name || !json_member(entry, benchmark_keys[BENCHMARK_TRACED].name))
        return;
    for (size_t first = 0; first < result->case_count; first++) {
        if (!text_equal(result->cases[first].benchmark, name))
            continue;
        if (!advised[first])
            add_benchmark(advice, result, entry, &result->cases[first],
                          sweep_length(result, first));
        advised[first] = true;
        return;
    }
}

static int largest_first(const void *a, const void *b)
{
    const struct item *left = a, *right = b;
    if (left->saving_us != right->saving_us)
        return left->saving_us < right->saving_us ? 1 : -1;
    return (left->order > right->order) - (left->order < right->order);
}

void advice_write(struct page page, const char *heading, const struct result *result)
{
    struct advice advice = {0};
    bool *advised = memory_new(result->case_count, sizeof *advised);
    const cJSON *entries = json_member(result->config, top_keys[TOP_BENCHMARKS].name), *entry;
    cJSON_ArrayForEach (entry, entries)
        add_entry(&advice, result, entry, advised);
    free(advised);
    if (advice.count == 0)
        return;

    qsort(advice.items, advice.count, sizeof *advice.items, largest_first);
    struct sentences list = {0};
    FOR_EACH (item, advice.items, advice.count)
        sentences_add(&list, item->tone, item->text)->subject = text_copy(item->benchmark);
    if (advice.has_alternatives)
        sentences_add(&list, TONE_FAINT,
                      text_copy("Changes to one benchmark are alternatives: they do not add up."));
    page_heading(page, 2, NULL, heading);
    page_list(page, &list);
    free(advice.items);
}
