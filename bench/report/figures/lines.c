#include "report/figures/figures.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scale.h"
#include "report/markup/escape.h"
#include "report/prose/phrase.h"
#include "report/tables/rate.h"

#include <stdlib.h>

enum { MOST_POINTS = 200, WIDEST_LINEAR = 8, MOST_NARROW_POINTS = 6 };

/* What a line shows. */
struct measure {
    const char *kind, *caption;
    enum quantity quantity;
    struct estimate (*of)(const struct result_case *c, const struct row *row);
    const char *reference; /* the dashed line, which is the measure of the case's ceiling */
    bool marks_winners;
    double stagger; /* pixels between the lines, where they often coincide */
};

static struct estimate rate_of(const struct result_case *c, const struct row *row)
{
    const struct estimate us = ranking_time(c, row);
    const double rate = rate_gb_s(c, row);
    return (struct estimate){rate, rate * us.median / us.high, rate * us.median / us.low};
}

static struct estimate overhead_of(const struct result_case *c, const struct row *row)
{
    return (struct estimate){row == c->ceiling ? 1 : ranking_overhead(row), NAN, NAN};
}

struct lines {
    struct frame frame;
    const struct measure *measure;
    struct places places;
    struct span span;
};

static double place_of(const struct lines *lines, size_t c)
{
    const struct axis *axis = &lines->frame.subject->sweep->axes[lines->frame.panels.along];
    return lines->places.of_level[axis->level_of[c]];
}

/* A null strategy is the reference. */
static struct estimate point_of(const struct lines *lines, size_t index, const char *strategy)
{
    const struct result_case *c = &lines->frame.subject->sweep->cases[index];
    const struct row *row = strategy ? case_row(c, strategy) : c->ceiling;
    return row || !strategy ? lines->measure->of(c, row) : ESTIMATE_UNKNOWN;
}

static bool has_points(const struct lines *lines, const char *strategy)
{
    const struct panels *panels = &lines->frame.panels;
    FOR_EACH (panel, panels->groups, panels->count)
        for (size_t i = 0; i < panel->count; i++)
            if (point_of(lines, panel->items[i], strategy).median > 0)
                return true;
    return false;
}

static bool wins_somewhere(const struct frame *frame, const char *strategy)
{
    const struct sweep *sweep = frame->subject->sweep;
    for (size_t i = 0; i < sweep->count; i++)
        if (winners_include(sweep_winners(sweep, &sweep->cases[i], USE_REPEATED), strategy))
            return true;
    return false;
}

static void add_line(struct lines *lines, const char *strategy, struct pen look)
{
    if (!has_points(lines, strategy))
        return;
    struct frame *frame = &lines->frame;
    const struct sweep *sweep = frame->subject->sweep;
    const char *param = sweep->axes[frame->panels.along].params.items[0];
    const size_t entry = frame_legend(frame, strategy ? strategy : lines->measure->reference, look);
    plot_number_at(&frame->plot, "leads", entry - 1,
                   strategy && lines->measure->marks_winners && wins_somewhere(frame, strategy));
    for (size_t panel = 0; panel < frame->panels.count; panel++) {
        const struct group *cases = &frame->panels.groups[panel];
        fprintf(frame->plot.data, "# panel %zu: ", panel + 1);
        escape_plain(frame->plot.data, frame->legend.items[entry - 1]);
        fputc('\n', frame->plot.data);
        size_t written = 0;
        for (size_t i = 0; i < cases->count; i++) {
            const size_t c = cases->items[i];
            const struct estimate point = point_of(lines, c, strategy);
            if (isnan(place_of(lines, c)))
                continue;
            fprintf(frame->plot.data, "%.5f %.15g %g %g %g\n", place_of(lines, c),
                    case_param(&sweep->cases[c], param)->number, point.median, point.low,
                    point.high);
            span_add(&lines->span, point.median);
            /* Room for the interval, but not so much that a wild one flattens the rest. */
            if (point.high > 0)
                span_add(&lines->span, fmin(point.high, 1.25 * point.median));
            written++;
        }
        /* gnuplot would not count an empty block. */
        fputs(written ? "\n\n" : "0 nan nan nan nan\n\n\n", frame->plot.data);
    }
}

static void add_crossovers(struct lines *lines)
{
    static const char *const arrays[] = {"band_panel", "band_from", "band_to", "band_entry"};
    struct frame *frame = &lines->frame;
    const struct sweep *sweep = frame->subject->sweep;
    const struct crossovers found =
        lines->measure->marks_winners ? crossovers_find(sweep) : (struct crossovers){0};
    size_t *panel_of = memory_new(sweep->count, sizeof *panel_of), count = 0;
    for (size_t panel = 0; panel < frame->panels.count; panel++)
        for (size_t i = 0; i < frame->panels.groups[panel].count; i++)
            panel_of[frame->panels.groups[panel].items[i]] = panel + 1;
    for (size_t i = 0; i < found.count; i++) {
        const struct crossover x = found.items[i];
        if (x.takes_lead && x.axis == frame->panels.along && panel_of[x.after] &&
            !isnan(place_of(lines, x.before) + place_of(lines, x.after)))
            found.items[count++] = x;
    }

    plot_number(&frame->plot, "bands", (double)count);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        plot_array(&frame->plot, arrays[i], count);
    for (size_t i = 0; i < count; i++) {
        const struct crossover *x = &found.items[i];
        const double values[] = {
            (double)panel_of[x->after], place_of(lines, x->before), place_of(lines, x->after),
            (double)frame_legend(frame, x->winner,
                                 palette_strategy(sweep->cases->suite, x->winner))};
        for (size_t j = 0; j < COUNT_OF(arrays); j++)
            plot_number_at(&frame->plot, arrays[j], i, values[j]);
    }
    if (count) {
        frame_legend(frame, "new leader, marked above", palette_band);
        frame->margins.top += 10;
    }
    free(panel_of);
    free(found.items);
}

static void draw(const struct subject *subject, struct panels panels, const struct measure *measure,
                 const char *what, const char *unit)
{
    const struct sweep *sweep = subject->sweep;
    struct lines lines = {.measure = measure,
                          .places = scale_places(sweep, panels.along, MOST_POINTS, true)};
    struct frame *frame = &lines.frame;
    frame_begin(frame, subject, panels, measure->kind);
    frame->margins = (struct margins){.axis = 68, .right = 16, .top = 12};
    if (panels.count % 3 == 0 && lines.places.shown <= MOST_NARROW_POINTS && sweep->axis_count == 2)
        frame->columns = 3;
    frame->plot_height = panels.count > 1 ? 210 : 310;

    fprintf(frame->plot.data, "# place on the axis, parameter, %s, its 95%% bounds\n", unit);
    plot_array(&frame->plot, "leads", sweep->strategies.count + 1);
    for (size_t i = 0; i < sweep->strategies.count; i++)
        add_line(&lines, sweep->strategies.items[i],
                 palette_strategy(sweep->cases->suite, sweep->strategies.items[i]));
    add_line(&lines, NULL, palette_reference);
    plot_number(&frame->plot, "line_count", (double)frame->legend.count);
    plot_number(&frame->plot, "point_count", (double)lines.places.shown);
    plot_number(&frame->plot, "stagger", measure->stagger);
    add_crossovers(&lines);
    scale_bottom(frame, panels.along, lines.places);
    scale_values(frame, lines.span, measure->quantity, WIDEST_LINEAR, panels.count > 1 ? 8 : 13);
    plot_text(&frame->plot, "value_title", what);

    char *axis = phrase_axis(&sweep->axes[panels.along]);
    char *title = text_format("%s by %s", what, axis), *caption = text_copy(measure->caption);
    if (measure->stagger > 0)
        text_append(&caption,
                    " The lines are moved a little sideways, so that none hides another.");
    if (!lines.places.logarithmic)
        text_append(&caption, " The values swept are evenly spaced, not to scale.");
    if (lines.places.shown < sweep->axes[panels.along].levels.count)
        text_append(&caption, " Only %zu of them are drawn.", lines.places.shown);
    frame_end(frame, "lines", title, caption);
    free(caption);
    free(title);
    free(axis);
    free(lines.places.of_level);
}

void figure_time_lines(const struct subject *subject, struct panels panels)
{
    static const struct measure time = {
        "time",      "Median times with their 95% intervals; lower is better.",
        QUANTITY_US, ranking_time,
        "ceiling",   true};
    char *clock = phrase_clock(subject->sweep->cases);
    draw(subject, panels, &time, clock, "microseconds");
    free(clock);
}

void figure_rate_lines(const struct subject *subject, struct panels panels)
{
    static const struct measure rate = {
        "bandwidth",     "Bandwidth with its 95% interval; higher is better.",
        QUANTITY_NUMBER, rate_of,
        "ceiling",       true};
    const struct result_case *c = subject->sweep->cases;
    char *what = rate_is_of_phase(c) ? text_format("%s bandwidth (GB/s)", c->rank_by)
                                     : text_copy("bandwidth (GB/s)");
    draw(subject, panels, &rate, what, "GB/s");
    free(what);
}

void figure_memory_lines(const struct subject *subject, struct panels panels)
{
    static const struct measure memory = {
        "memory",
        "Memory reserved as a multiple of that requested; lower is better.",
        QUANTITY_FACTOR,
        overhead_of,
        "no waste",
        false,
        5};
    draw(subject, panels, &memory, "reserved / requested memory", "their ratio");
}
