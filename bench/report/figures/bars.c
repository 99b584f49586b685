#include "report/figures/figures.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scale.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { BAR_PITCH = 23, WIDEST_LINEAR_TIMES = 30, WIDEST_STACKS = 15 };

/* Stacks make no sense on a logarithmic axis, and on a linear one the short would vanish. So where
 * they differ widely, each is measured against its panel's longest, or failing that against itself.
 */
enum stacking { STACK_TIMES, STACK_BY_PANEL, STACK_BY_BAR };

struct bars {
    struct frame frame;
    struct span span;
    enum stacking stacking;
    size_t panel, place; /* of the bar in hand */
    size_t count;
};

/* Adds the row's segments, and returns the note for the bar's end, or null for no bar. */
typedef char *bar_maker(struct bars *bars, const struct result_case *c, const struct row *row);

static const struct result_case *case_of(const struct frame *frame, size_t panel)
{
    return &frame->subject->sweep->cases[frame->panels.groups[panel].items[0]];
}

static void add_segment(struct bars *bars, const char *colour, double from, struct estimate to)
{
    fprintf(bars->frame.plot.data, "%zu %zu 0x%s %g %g %g %g\n", bars->panel + 1, bars->place + 1,
            colour + 1, from, to.median, to.low, to.high);
    span_add(&bars->span, to.median);
}

static void add_entry_segment(struct bars *bars, const char *label, struct pen look, double from,
                              double to)
{
    frame_legend(&bars->frame, label, look);
    add_segment(bars, look.colour, from, (struct estimate){to, NAN, NAN});
}

static void begin(struct bars *bars, const struct subject *subject, struct panels panels,
                  const char *kind)
{
    *bars = (struct bars){0};
    frame_begin(&bars->frame, subject, panels, kind);
    plot_array(&bars->frame.plot, "ceiling", panels.count);
    for (size_t i = 0; i < panels.count; i++)
        plot_number_at(&bars->frame.plot, "ceiling", i, NAN);
}

static void label_bar(struct bars *bars, const char *name, const char *note)
{
    struct frame *frame = &bars->frame;
    struct margins *margins = &frame->margins;
    margins->left = fmax(margins->left, 10 + frame_label_at(frame, "bar_name", bars->count, name));
    margins->right =
        fmax(margins->right, 20 + frame_label_at(frame, "bar_note", bars->count, note));
    plot_number_at(&frame->plot, "bar_panel", bars->count, (double)bars->panel + 1);
    plot_number_at(&frame->plot, "bar_place", bars->count++, (double)++bars->place);
}

static void add_bars(struct bars *bars, bar_maker *make)
{
    static const char *const arrays[] = {"bar_name", "bar_note", "bar_panel", "bar_place"};
    struct frame *frame = &bars->frame;
    size_t rows = 0, longest = 1;
    for (size_t i = 0; i < frame->panels.count; i++)
        rows += case_of(frame, i)->row_count;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        plot_array(&frame->plot, arrays[i], rows);
    fputs("# panel, place in it, colour, from, to, its 95% bounds\n", frame->plot.data);

    frame->margins = (struct margins){.top = 6, .bottom = 52};
    for (bars->panel = 0; bars->panel < frame->panels.count; bars->panel++) {
        const struct result_case *c = case_of(frame, bars->panel);
        const struct ranking ranking = ranking_of(frame->subject->sweep, c);
        bars->place = 0;
        for (size_t i = 0; i < ranking.count; i++) {
            char *note = make(bars, c, ranking.rows[i]);
            if (note)
                label_bar(bars, ranking.rows[i]->name, note);
            free(note);
        }
        longest = size_max(longest, bars->place);
        free(ranking.rows);
    }
    plot_number(&frame->plot, "bar_count", (double)bars->count);
    plot_number(&frame->plot, "places", (double)longest);
    frame->plot_height = BAR_PITCH * ((double)longest + 0.4);
}

static void end(struct bars *bars, enum quantity quantity, double widest_linear, const char *what,
                const char *axis, const char *caption)
{
    const size_t most_ticks = (size_t)fmax(frame_plot_width(&bars->frame) / 56, 2);
    const bool logarithmic =
        scale_values(&bars->frame, bars->span, quantity, widest_linear, most_ticks);
    char *title = text_format("%s%s", axis, logarithmic ? " (log scale)" : "");
    plot_text(&bars->frame.plot, "value_title", title);
    frame_end(&bars->frame, "bars", what, caption);
    free(title);
}

static char *time_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    const struct estimate us = ranking_time(c, row);
    const struct row *baseline = case_ranked_row(c, c->verdict.baseline);
    if (isnan(us.median))
        return NULL;
    add_segment(bars, palette_strategy(c->suite, row->name).colour, 0, us);
    char *note = text_copy(units_time(us.median).text);
    if (!bars->frame.subject->sweep->judged || !baseline || case_ranked_count(c) < 2)
        return note;
    const struct label speedup =
        phrase_factor(verdict_speedup(c, row, baseline, USE_REPEATED).median);
    text_append(&note, ", %s", row == baseline ? "baseline" : speedup.text);
    return note;
}

void figure_time_bars(const struct subject *subject, struct panels panels)
{
    struct bars bars;
    begin(&bars, subject, panels, "time");
    for (size_t i = 0; i < panels.count; i++) {
        const struct result_case *c = case_of(&bars.frame, i);
        const double us = row_median(c->ceiling, c->rank_by);
        if (us > 0) {
            plot_number_at(&bars.frame.plot, "ceiling", i, us);
            frame_legend(&bars.frame, "ceiling", palette_reference);
            span_add(&bars.span, us);
        }
    }
    add_bars(&bars, time_bar);
    char *clock = phrase_clock(subject->sweep->cases);
    const bool compared = subject->sweep->judged && subject->sweep->strategies.count > 1;
    char *what = text_format("%s%s", clock, compared ? ", and speed-up over the baseline" : "");
    end(&bars, QUANTITY_US, WIDEST_LINEAR_TIMES, what, clock,
        "Median times with their 95% intervals; less is better.");
    free(what);
    free(clock);
}

static double sum_of_phases(const struct row *row, struct names phases)
{
    double sum = 0;
    for (size_t i = 0; i < phases.count; i++)
        sum += fmax(row_median(row, phases.items[i]), 0);
    return sum;
}

static struct span span_of_sums(const struct result_case *c)
{
    const struct names phases = ranking_phases(c);
    struct span sums = {0};
    for (size_t i = 0; i < c->row_count; i++)
        span_add(&sums, sum_of_phases(&c->rows[i], phases));
    free(phases.items);
    return sums;
}

static char *phase_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    const struct names phases = ranking_phases(c);
    const double sum = sum_of_phases(row, phases);
    const double units[] = {
        [STACK_TIMES] = 1, [STACK_BY_PANEL] = span_of_sums(c).most, [STACK_BY_BAR] = sum};
    double from = 0;
    for (size_t i = 0; sum > 0 && i < phases.count; i++) {
        const double length = row_median(row, phases.items[i]) / units[bars->stacking];
        if (isnan(length))
            continue;
        add_entry_segment(bars, phases.items[i], palette_phase(c->suite, phases.items[i]), from,
                          from + length);
        from += length;
    }
    free(phases.items);
    return sum > 0 ? text_copy(units_time(sum).text) : NULL;
}

void figure_phase_bars(const struct subject *subject, struct panels panels)
{
    static const char *const axes[] = {"time", "share of the longest bar",
                                       "share of the phases' sum"};
    struct bars bars;
    struct span all = {0};
    begin(&bars, subject, panels, "phases");
    for (size_t i = 0; i < panels.count; i++) {
        const struct span sums = span_of_sums(case_of(&bars.frame, i));
        span_add(&all, sums.least);
        span_add(&all, sums.most);
        if (sums.most > WIDEST_STACKS * sums.least)
            bars.stacking = STACK_BY_BAR;
    }
    if (bars.stacking == STACK_TIMES && all.most > WIDEST_STACKS * all.least)
        bars.stacking = STACK_BY_PANEL;
    add_bars(&bars, phase_bar);
    end(&bars, bars.stacking == STACK_TIMES ? QUANTITY_US : QUANTITY_SHARE, INFINITY,
        "where the time goes", axes[bars.stacking],
        "The phases and their sum. They are timed apart from the whole, so the two may differ.");
}

static char *memory_bar(struct bars *bars, const struct result_case *c, const struct row *row)
{
    (void)c;
    const double requested = row_counter(row, "requested_bytes");
    const double reserved = row_counter(row, "reserved_bytes");
    if (isnan(ranking_overhead(row)))
        return NULL;
    add_entry_segment(bars, "requested", palette_requested, 0, fmin(requested, reserved));
    if (reserved > requested)
        add_entry_segment(bars, "reserved beyond that", palette_wasted, requested, reserved);
    return text_format("%s, %s", units_bytes(reserved).text,
                       phrase_factor(ranking_overhead(row)).text);
}

void figure_memory_bars(const struct subject *subject, struct panels panels)
{
    struct bars bars;
    begin(&bars, subject, panels, "memory");
    add_bars(&bars, memory_bar);
    end(&bars, QUANTITY_BYTES, INFINITY, "reserved against requested memory", "memory reserved",
        "Memory reserved at the peak, and as a multiple of that requested.");
}
