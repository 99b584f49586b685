/* The kinds of bar figure: what each takes from a row, and what its caption says. */
#include "report/figures/figures.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/overlay.h"
#include "compare/row_summary.h"
#include "report/figures/bar_chart.h"
#include "report/figures/caption.h"
#include "report/figures/scale.h"
#include "report/prose/advice.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { WIDEST_LINEAR_TIMES = 30 };

static const double group_gap = 0.4;

/* Adds the row's segments, and returns the note for the bar's end, or null for no bar. */
typedef char *bar_maker(struct bars *bars, const struct result_case *c, const struct row *row);

/* An overlay's case is a group of bars: a strategy's runs in their order, named at the first. */
static void add_case(struct bars *bars, const struct result_case *c, bar_maker *make)
{
    const struct subject *subject = bars->frame.subject;
    const struct ranking ranking =
        ranking_of(subject->of_runs ? &(struct sweep){0} : subject->sweep, c);
    const size_t before = bars->count;
    for (size_t i = 0; i < ranking.count; i++) {
        char *note = make(bars, c, ranking.rows[i]);
        if (!note)
            continue;
        const char *name = !subject->of_runs       ? subject_name(subject, ranking.rows[i]->name)
                           : bars->count == before ? c->params->text
                                                   : "";
        bar_chart_add(bars, name, note);
    }
    if (subject->of_runs && bars->count > before + 1)
        bars->places[bars->panel] += group_gap;
    free(ranking.rows);
}

static void begin(struct bars *bars, const struct subject *subject, struct panels panels,
                  bar_maker *make)
{
    bar_chart_begin(bars, subject, panels);
    for (; bars->panel < panels.count; bars->panel++) {
        const struct group *cases = &panels.groups[bars->panel];
        FOR_EACH (index, cases->items, cases->count)
            add_case(bars, &subject->sweep->cases[*index], make);
    }
}

static struct pen pen_of(const struct bars *bars, const struct row *row)
{
    struct pen pen = frame_strategy_fill(&bars->frame, row->name);
    pen.marker = frame_strategy_line(&bars->frame, row->name).marker;
    return pen;
}

static char *time_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    const struct estimate us = ranking_time(c, row);
    const struct row *baseline = case_ranked_row(c, c->verdict.baseline);
    if (isnan(us.median))
        return NULL;
    bar_chart_segment(bars, row, pen_of(bars, row), 0, us);
    char *note = scale_time(us.median);
    const bool compared =
        bars->frame.subject->sweep->judged && baseline && case_ranked_count(c) > 1;
    const struct label speedup = compared ? phrase_speedup(c, row, baseline) : (struct label){""};
    if (*speedup.text)
        text_append(&note, ", %s", row == baseline ? "baseline" : speedup.text);
    bars->has_mark |= strstr(speedup.text, PHRASE_PAIRED_MARK) != NULL;
    return note;
}

void figure_time_bars(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    struct bars bars;
    begin(&bars, subject, panels, time_bar);
    for (size_t i = 0; i < panels.count; i++) {
        const struct result_case *c = frame_case(&bars.frame, i);
        const double us = row_median(c->ceiling, c->rank_by);
        if (isnan(us))
            continue;
        plot_number_at(&bars.frame.plot, "ceiling", i, us);
        frame_legend(&bars.frame, "ceiling", palette_reference(false));
        span_add(&bars.spans[i], us);
        bars.has_ceiling = true;
    }
    const bool is_signed = series_is_signed(sweep->cases->rank_by);
    const bool compared = sweep->judged && sweep->strategies.count > 1 && !is_signed;
    char *clock = phrase_clock(sweep->cases),
         *key = text_copy("Times are medians; lower is better.");
    char *what = text_format("%s%s", clock, compared ? ", and speed-up over the baseline" : "");
    caption_error_bars(&key, sweep, panels);
    if (bars.has_ceiling)
        text_append(&key, " " FIGURE_CEILING_KEY);
    if (bars.has_mark)
        text_append(&key, " " PHRASE_PAIRED_NOTE);
    bar_chart_end(&bars, QUANTITY_US, is_signed ? INFINITY : WIDEST_LINEAR_TIMES, what, clock, key);
    free(what);
    free(clock);
}

static char *run_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    char *note = time_bar(bars, c, row);
    if (note && overlay_has_ratio(row))
        text_append(&note, ", %s", phrase_factor(overlay_ratio(row).median).text);
    return note;
}

/* The legend names the runs from `first` on. */
static void add_runs(struct bars *bars, size_t first)
{
    const struct result_case *c = bars->frame.subject->sweep->cases;
    FOR_EACH (row, c->rows + first, c->row_count - first)
        frame_legend(&bars->frame, row->name, pen_of(bars, row));
}

void figure_run_bars(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    struct bars bars;
    begin(&bars, subject, panels, run_bar);
    add_runs(&bars, 0);
    char *clock = phrase_clock(sweep->cases),
         *key = text_copy("Times are medians; lower is better.");
    char *what = text_format("%s, and its ratio to %s", clock, sweep->strategies.items[0]);
    const bool is_signed = series_is_signed(sweep->cases->rank_by);
    caption_error_bars(&key, sweep, panels);
    if (is_signed)
        text_append(&key, " " ROW_SUMMARY_OFFSET_NOTE);
    bar_chart_end(&bars, QUANTITY_US, is_signed ? INFINITY : WIDEST_LINEAR_TIMES, what, clock, key);
    free(what);
    free(clock);
}

static char *ratio_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    (void)c;
    if (!overlay_has_ratio(row))
        return NULL;
    bar_chart_segment(bars, row, pen_of(bars, row), overlay_ratio(row).median, overlay_ratio(row));
    return text_copy(phrase_factor(overlay_ratio(row).median).text);
}

void figure_ratio_bars(const struct subject *subject, struct panels panels)
{
    const char *first = subject->sweep->strategies.items[0];
    struct bars bars;
    begin(&bars, subject, panels, ratio_bar);
    bars.of_ratios = true;
    frame_legend(&bars.frame, first, palette_reference(false));
    add_runs(&bars, 1);
    for (size_t i = 0; i < panels.count; i++) {
        plot_number_at(&bars.frame.plot, "ceiling", i, 1);
        span_add(&bars.spans[i], 1);
    }
    char *what = phrase_ratio(subject->sweep->cases, first);
    bar_chart_end(&bars, QUANTITY_FACTOR, 0, what, what, text_copy(FIGURE_RATIO_KEY));
    free(what);
}

static char *phase_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    const struct names phases = ranking_phases(c);
    double sum = 0;
    for (size_t i = 0; i < phases.count; i++) {
        const char *phase = phases.items[i];
        /* Even one that this row lacks, so that the legend is in the order of the stacks. */
        const size_t entry = frame_legend_fill(
            &bars->frame, phase, palette_phase(c->suite, phase, i), bars->frame.legend.count);
        const double us = fmax(row_median(row, phase), 0);
        if (us > 0)
            bar_chart_part(bars, row, entry, sum, sum + us);
        sum += us;
    }
    free(phases.items);
    return sum > 0 ? scale_time(sum) : NULL;
}

void figure_phase_bars(const struct subject *subject, struct panels panels)
{
    struct bars bars;
    begin(&bars, subject, panels, phase_bar);
    bar_chart_end(
        &bars, QUANTITY_US, INFINITY, "time by phase", "time",
        text_copy("Bars stack the medians of the phases, without error bars. The phases are timed "
                  "in separate iterations, so their sum may differ from the total time."));
}

static char *memory_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    (void)c;
    struct frame *frame = &bars->frame;
    const double requested = row_counter(row, "requested_bytes");
    const double reserved = row_counter(row, "reserved_bytes");
    if (isnan(ranking_overhead(row)))
        return NULL;
    bar_chart_part(bars, row, frame_legend_fill(frame, "requested", palette_requested, 1), 0,
                   fmin(requested, reserved));
    if (reserved > requested)
        bar_chart_part(bars, row,
                       frame_legend_fill(frame, "reserved in addition", palette_wasted, 0),
                       requested, reserved);
    return text_format("%s, %s", units_bytes(reserved).text,
                       phrase_factor(ranking_overhead(row)).text);
}

void figure_memory_bars(const struct subject *subject, struct panels panels)
{
    struct bars bars;
    begin(&bars, subject, panels, memory_bar);
    bar_chart_end(&bars, QUANTITY_BYTES, INFINITY, "reserved against requested memory",
                  "memory reserved",
                  text_copy("Memory reserved at the peak, and as a multiple of that "
                            "requested. " FIGURE_COUNTED_KEY));
}

static void add_saving(struct bars *bars, const char *name, double now_us, struct estimate saving)
{
    struct frame *frame = &bars->frame;
    const struct row row = {(char *)name};
    const struct estimate after = {now_us - saving.median, fmax(now_us - saving.high, 0),
                                   now_us - saving.low};
    const size_t kept = frame_legend_fill(frame, "time that remains", palette_requested, 1);
    if (saving.median > 0)
        bar_chart_part(bars, &row, frame_legend_fill(frame, "time saved", palette_wasted, 0),
                       after.median, now_us);
    bar_chart_segment(bars, &row, frame->pens[kept - 1], 0,
                      saving.median > 0 ? after : (struct estimate){now_us, NAN, NAN});
    bar_chart_add(bars, name, scale_time(after.median));
}

void figure_saving_bars(const struct subject *subject, const struct advice *advice)
{
    struct bars bars;
    bar_chart_begin(&bars, subject,
                    (struct panels){subject->stem, &(struct group){0}, 1, NO_AXIS, NO_AXIS, 1});
    add_saving(&bars, "now", advice->length_us, (struct estimate){0});
    FOR_EACH (item, advice->items, advice->change_count)
        add_saving(&bars, item->site, advice->length_us, item->saving);
    if (advice->change_count > 1)
        add_saving(&bars, "all changes together", advice->length_us, advice->total);
    bar_chart_end(
        &bars, QUANTITY_US, INFINITY, "time now and after each change",
        "run time, without profiler overhead",
        text_copy("The traced run's time now, and after the change at each call site. These are "
                  "estimates from the trace and from benchmarks of its calls. Error bars show the "
                  "range of each estimate."));
}
