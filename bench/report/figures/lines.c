#include "report/figures/figures.h"

#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/overlay.h"
#include "report/figures/caption.h"
#include "report/figures/scale.h"
#include "report/markup/escape.h"
#include "report/prose/phrase.h"
#include "report/tables/rate.h"

#include <stdlib.h>

enum { MOST_POINTS = 200, WIDEST_LINEAR = 8, MOST_NARROW_POINTS = 6, STAGGER_OF_RUNS = 4 };

/* What a line shows. */
struct measure {
    const char *unit, *key;
    enum quantity quantity;
    struct estimate (*of)(const struct result_case *c, const struct row *row);
    const char
        *reference; /* the line without markers, which is the measure of the case's ceiling */
    bool timed;     /* so it has intervals, and winners */
    double stagger; /* between the lines, where they often coincide */
    bool closely;   /* the scale spans only the values */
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

static struct estimate ratio_of(const struct result_case *c, const struct row *row)
{
    return row == c->ceiling ? (struct estimate){1, NAN, NAN} : overlay_ratio(row);
}

/* Where the lead changes in a panel. */
struct band {
    size_t panel;
    double from, to;
    const char *winner;
};

struct lines {
    struct frame frame;
    const struct measure *measure;
    struct places places[FRAME_MOST_PANELS];
    struct span span;
    struct band *bands;
    size_t band_count;
    bool has_reference;
};

static double place_of(const struct lines *lines, size_t panel, size_t c)
{
    const struct axis *axis = &lines->frame.subject->sweep->axes[lines->frame.panels.along];
    return lines->places[panel].of_level[axis->level_of[c]];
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
            if (!isnan(point_of(lines, panel->items[i], strategy).median))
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

static void write_block(struct lines *lines, size_t panel, const char *strategy)
{
    struct frame *frame = &lines->frame;
    const struct sweep *sweep = frame->subject->sweep;
    const struct group *cases = &frame->panels.groups[panel];
    const char *param = sweep->axes[frame->panels.along].params.items[0];
    fprintf(frame->plot.data, "# panel %zu: ", panel + 1);
    escape_plain(frame->plot.data, strategy ? strategy : lines->measure->reference);
    fputc('\n', frame->plot.data);
    for (size_t i = 0; i < cases->count; i++) {
        const size_t c = cases->items[i];
        const struct estimate point = point_of(lines, c, strategy);
        if (isnan(place_of(lines, panel, c)))
            continue;
        fprintf(frame->plot.data, "%.5f %.15g %g %g %g\n", place_of(lines, panel, c),
                case_param(&sweep->cases[c], param)->number, point.median, point.low, point.high);
        span_add_estimate(&lines->span, point);
    }
    fputs("\n\n", frame->plot.data);
}

static bool add_line(struct lines *lines, const char *strategy)
{
    if (!has_points(lines, strategy))
        return false;
    struct frame *frame = &lines->frame;
    const size_t entry = strategy ? frame_legend_strategy(frame, strategy, true)
                                  : frame_legend(frame, lines->measure->reference,
                                                 palette_reference(frame->style.grey));
    if (strategy && lines->measure->timed && wins_somewhere(frame, strategy))
        frame->pens[entry - 1].weight *= frame->style.grey ? 1.4 : 1.8;
    for (size_t panel = 0; panel < frame->panels.count; panel++)
        write_block(lines, panel, strategy);
    return true;
}

static void find_bands(struct lines *lines)
{
    struct frame *frame = &lines->frame;
    const struct sweep *sweep = frame->subject->sweep;
    const struct crossovers found = crossovers_find(sweep);
    size_t *panel_of = memory_new(sweep->count, sizeof *panel_of);
    for (size_t panel = 0; panel < frame->panels.count; panel++)
        for (size_t i = 0; i < frame->panels.groups[panel].count; i++)
            panel_of[frame->panels.groups[panel].items[i]] = panel + 1;
    lines->bands = memory_new(found.count, sizeof *lines->bands);
    FOR_EACH (x, found.items, found.count) {
        if (!x->takes_lead || x->axis != frame->panels.along || !panel_of[x->after])
            continue;
        const size_t panel = panel_of[x->after] - 1;
        const struct band band = {panel, place_of(lines, panel, x->before),
                                  place_of(lines, panel, x->after), x->winner};
        if (!isnan(band.from + band.to))
            lines->bands[lines->band_count++] = band;
    }
    if (lines->band_count) {
        frame_legend(frame, "the winner changes", palette_band);
        frame->margins.top += LINE_PITCH - 4;
    }
    free(panel_of);
    free(found.items);
}

/* Over each band stands the strategy that takes the lead, where there is room. It is in words
 * alone, since a marker would be taken for data. */
static void write_bands(struct lines *lines, size_t panel)
{
    struct frame *frame = &lines->frame;
    const struct box box = frame->boxes[panel];
    const struct ruler *ruler = &lines->places[panel].ruler;
    const double gap = (ruler->high - ruler->low) / box.width;
    double taken = 0;
    FOR_EACH (band, lines->bands, lines->band_count) {
        if (band->panel != panel)
            continue;
        text_append(&frame->axes[panel], "; evaluate band(%.5f, %.5f)", band->from + gap,
                    band->to - gap);
        char *text = text_format("→ %s", subject_name(frame->subject, band->winner));
        const double width = typeset_width(text, FACE_FAINT);
        const double middle = box.width * ruler_share(ruler, (band->from + band->to) / 2);
        const double left = fmax(fmin(middle - width / 2, box.width - width), taken);
        if (left < middle && left + width <= box.width + RULER_OVERHANG) {
            plot_label(&frame->plot, typeset(text, FACE_FAINT, width, 1), ANCHOR_CENTRE,
                       box.left + left + width / 2, box.top - LINE_PITCH - 1);
            taken = left + width + 8;
        }
        free(text);
    }
}

static double stagger_of(const struct lines *lines)
{
    return lines->frame.subject->of_runs ? STAGGER_OF_RUNS : lines->measure->stagger;
}

static char *key_of(const struct lines *lines, const struct ruler *values)
{
    const struct frame *frame = &lines->frame;
    char *key = text_copy(lines->measure->key);
    if (lines->measure->timed)
        caption_error_bars(&key, frame->subject->sweep, frame->panels);
    if (lines->measure->timed && lines->has_reference)
        text_append(&key, " " FIGURE_CEILING_KEY);
    if (lines->band_count)
        text_append(&key,
                    " Within each grey band, the strategy named above it becomes the winner.");
    if (stagger_of(lines) > 0)
        text_append(&key, " The lines are moved a little sideways, so that none hides another.");
    if (values->logarithmic)
        text_append(&key, " The vertical scale is logarithmic.");

    bool uneven = false, thinned = false, apart = false;
    FOR_EACH (places, lines->places, frame->panels.count) {
        uneven |= places->even && places->shown > 2;
        thinned |= places->shown < places->swept;
        apart |= places->swept < frame->subject->sweep->axes[frame->panels.along].levels.count;
    }
    if (apart)
        text_append(&key, " Each panel has its own horizontal scale.");
    if (uneven)
        text_append(&key, " The values swept are evenly spaced, not to scale.");
    if (thinned)
        text_append(&key, " Only some of the values swept are drawn.");
    return key;
}

static void lay_out(struct lines *lines, const struct ruler *values, const char *what)
{
    struct frame *frame = &lines->frame;
    const struct sweep *sweep = frame->subject->sweep;
    frame->margins.axis = ruler_breadth(frame, values, frame->boxes->height);
    size_t most_points = 0;
    FOR_EACH (places, lines->places, frame->panels.count) {
        frame->margins.bottom =
            fmax(frame->margins.bottom, ruler_depth(&places->ruler, frame_plot_width(frame)));
        most_points = size_max(most_points, places->shown);
    }
    char *axis = phrase_axis_title(sweep, frame->panels.along);
    char *title = text_format("%s by %s", what, axis);
    frame_lay_out(frame, title);
    for (size_t i = 0; i < frame->panels.count; i++) {
        ruler_below(frame, i, &lines->places[i].ruler);
        ruler_beside(frame, i, values, i % frame->columns ? 0 : frame->margins.axis);
        write_bands(lines, i);
    }
    plot_number(&frame->plot, "marker_step",
                ceil(14 * (double)most_points / frame_plot_width(frame)));
    plot_number(&frame->plot, "stagger", stagger_of(lines) / frame_plot_width(frame));
    free(title);
    free(axis);
}

static void draw(const struct subject *subject, struct panels panels, const struct measure *measure,
                 const char *what)
{
    const struct sweep *sweep = subject->sweep;
    struct lines lines = {.measure = measure};
    struct frame *frame = &lines.frame;
    const bool slim =
        sweep->axes[panels.along].levels.count <= MOST_NARROW_POINTS && sweep->axis_count == 2;
    frame_begin(frame, subject, panels, "lines", slim ? 240 : 330);
    frame->margins =
        (struct margins){.right = (double)size_min(frame->columns, 2) * RULER_OVERHANG, .top = 9};
    const double width = frame_plot_width(frame);
    const double height =
        panels.count > 1 ? frame->columns > 1 ? 210 : 150 : fmin(0.5 * width, 310);
    for (size_t i = 0; i < panels.count; i++) {
        lines.places[i] = scale_places(sweep, panels.along, &panels.groups[i], MOST_POINTS, true);
        frame->boxes[i].height = height;
    }

    fprintf(frame->plot.data, "# place on the axis, parameter, %s, its 95%% bounds\n",
            measure->unit);
    for (size_t i = 0; i < sweep->strategies.count; i++)
        add_line(&lines, sweep->strategies.items[i]);
    lines.has_reference = add_line(&lines, NULL);
    plot_number(&frame->plot, "line_count", (double)frame->legend.count);
    if (measure->timed)
        find_bands(&lines);

    const bool linear = measure->quantity == QUANTITY_US && series_is_signed(sweep->cases->rank_by);
    struct ruler values =
        measure->closely
            ? scale_closely(lines.span, measure->quantity, (size_t)(height / 24), what)
            : scale_values(lines.span, measure->quantity, linear ? INFINITY : WIDEST_LINEAR,
                           (size_t)(height / 24), what);
    lay_out(&lines, &values, what);
    char *key = key_of(&lines, &values);
    frame_end(frame, key);
    free(key);
    ruler_free(&values);
    for (size_t i = 0; i < panels.count; i++)
        places_free(&lines.places[i]);
    free(lines.bands);
}

void figure_time_lines(const struct subject *subject, struct panels panels)
{
    static const struct measure time = {"microseconds", "Points are medians; lower is better.",
                                        QUANTITY_US,    ranking_time,
                                        "ceiling",      true};
    char *clock = phrase_clock(subject->sweep->cases);
    draw(subject, panels, &time, clock);
    free(clock);
}

void figure_rate_lines(const struct subject *subject, struct panels panels)
{
    static const struct measure rate = {
        "GB/s", "Points are medians; higher is better.", QUANTITY_NUMBER, rate_of, "ceiling", true};
    const struct result_case *c = subject->sweep->cases;
    char *what = rate_is_of_phase(c) ? text_format("%s bandwidth (GB/s)", c->rank_by)
                                     : text_copy("bandwidth (GB/s)");
    draw(subject, panels, &rate, what);
    free(what);
}

void figure_ratio_lines(const struct subject *subject, struct panels panels)
{
    const struct names runs = subject->sweep->strategies;
    const struct measure ratio = {"ratio",  FIGURE_RATIO_KEY, QUANTITY_FACTOR,
                                  ratio_of, runs.items[0],    .closely = true};
    char *what = phrase_ratio(subject->sweep->cases, runs.items[0]);
    draw(subject, panels, &ratio, what);
    free(what);
}

void figure_memory_lines(const struct subject *subject, struct panels panels)
{
    static const struct measure memory = {"their ratio",
                                          "Memory reserved at the peak, as a multiple of that "
                                          "requested; lower is better. " FIGURE_COUNTED_KEY,
                                          QUANTITY_FACTOR,
                                          overhead_of,
                                          "no waste",
                                          false,
                                          5};
    draw(subject, panels, &memory, "reserved / requested memory");
}
