#include "report/figures/scatter.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/callouts.h"
#include "report/figures/caption.h"
#include "report/figures/figures.h"
#include "report/markup/escape.h"

#include <stdlib.h>

enum { WIDEST_LINEAR = 4 };

struct point {
    size_t panel;
    const char *name;
    struct estimate time, cost;
};

struct scatter {
    const struct scatter_kind *kind;
    struct frame frame;
    struct span times, costs[FRAME_MOST_PANELS];
    double cost_lines[FRAME_MOST_PANELS]; /* or NaN */
    struct point *points;
    size_t count;
    bool has_ceiling;
};

/* Whether the row has both figures. */
static bool add_point(struct scatter *scatter, size_t panel, const struct row *row, bool ceiling)
{
    const struct series *time = row_series(row, "time");
    const struct estimate cost = scatter->kind->cost(row);
    if (!time || isnan(cost.median))
        return false;
    struct frame *frame = &scatter->frame;
    const size_t entry = ceiling ? frame_legend(frame, row->name, palette_reference_point)
                                 : frame_legend_strategy(frame, row->name, false);
    fprintf(frame->plot.data, "%zu %zu %g %g %g %g %g %g # ", panel + 1, entry, time->us.median,
            time->us.low, time->us.high, cost.median, cost.low, cost.high);
    escape_plain(frame->plot.data, row->name);
    fputc('\n', frame->plot.data);

    span_add_estimate(&scatter->times, time->us);
    span_add_estimate(&scatter->costs[panel], cost);
    scatter->points = memory_extend(scatter->points, scatter->count, sizeof *scatter->points);
    scatter->points[scatter->count++] =
        (struct point){panel, frame->legend.items[entry - 1], time->us, cost};
    return true;
}

static void add_points(struct scatter *scatter)
{
    struct frame *frame = &scatter->frame;
    const struct scatter_kind *kind = scatter->kind;
    fprintf(frame->plot.data,
            "# panel, entry, time and its 95%% bounds in microseconds, %s and its bounds in %s\n",
            kind->axis, kind->quantity == QUANTITY_BYTES ? "bytes" : "microseconds");
    for (size_t panel = 0; panel < frame->panels.count; panel++) {
        const struct result_case *c = frame_case(frame, panel);
        FOR_EACH (row, c->rows, c->row_count)
            add_point(scatter, panel, row, false);
        scatter->cost_lines[panel] = kind->cost_line ? kind->cost_line(c) : NAN;
    }
    for (size_t panel = 0; panel < frame->panels.count; panel++)
        scatter->has_ceiling |= add_point(scatter, panel, frame_case(frame, panel)->ceiling, true);
    plot_number(&frame->plot, "point_count", (double)frame->legend.count);
}

/* The part of the panel within those bounds, and a margin. */
static struct box cover(struct box panel, const struct ruler *times, const struct ruler *costs,
                        struct estimate time, struct estimate cost, double margin)
{
    const double left = ruler_share(times, fmin(time.low, time.median));
    const double right = ruler_share(times, fmax(time.high, time.median));
    const double bottom = ruler_share(costs, fmin(cost.low, cost.median));
    const double top = ruler_share(costs, fmax(cost.high, cost.median));
    return (struct box){
        panel.left + panel.width * left - margin, panel.top + panel.height * (1 - top) - margin,
        panel.width * (right - left) + 2 * margin, panel.height * (top - bottom) + 2 * margin};
}

static struct estimate exactly(double value)
{
    return (struct estimate){value, value, value};
}

static void name_points(struct scatter *scatter, size_t panel, const struct ruler *times,
                        const struct ruler *costs)
{
    const struct box box = scatter->frame.boxes[panel];
    struct callouts callouts = {.panel = box};
    FOR_EACH (point, scatter->points, scatter->count) {
        if (point->panel != panel)
            continue;
        callouts_add(&callouts, point->name,
                     cover(box, times, costs, exactly(point->time.median),
                           exactly(point->cost.median), POINT_RADIUS));
        callouts_avoid(&callouts, cover(box, times, costs, point->time, point->cost, 1), false);
    }
    const struct estimate all_times = {times->low, times->low, times->high};
    callouts_avoid(&callouts, cover(box, times, costs, all_times, exactly(0), 0.5), true);
    if (scatter->cost_lines[panel] > 0)
        callouts_avoid(
            &callouts,
            cover(box, times, costs, all_times, exactly(scatter->cost_lines[panel]), 0.5), true);
    callouts_write(&callouts, &scatter->frame.plot);
}

static void lay_out(struct scatter *scatter)
{
    struct frame *frame = &scatter->frame;
    const double height = frame->panels.count > 1 ? 170 : fmin(0.55 * frame_plot_width(frame), 310);
    struct ruler costs[FRAME_MOST_PANELS] = {0};
    frame->margins = (struct margins){.right = RULER_OVERHANG + 4, .top = 9};
    for (size_t i = 0; i < frame->panels.count; i++) {
        /* Room for the names of the points at either end. */
        span_add(&scatter->costs[i], 1.1 * scatter->costs[i].most);
        if (scatter->kind->quantity != QUANTITY_BYTES)
            span_add(&scatter->costs[i], -0.06 * scatter->costs[i].most);
        costs[i] = scale_values(scatter->costs[i], scatter->kind->quantity, INFINITY,
                                (size_t)(height / 28), scatter->kind->axis);
        frame->margins.left = fmax(frame->margins.left, ruler_breadth(frame, &costs[i], height));
        frame->boxes[i].height = height;
    }
    const double width = frame_plot_width(frame);
    const bool wide = scatter->times.most > WIDEST_LINEAR * scatter->times.least;
    span_add(&scatter->times, scatter->times.least / 1.3);
    struct ruler times = scale_values(scatter->times, QUANTITY_US, wide ? 1 : INFINITY,
                                      (size_t)(width / 56), wide ? "time (log scale)" : "time");
    frame->margins.bottom = ruler_depth(&times, width);
    frame_lay_out(frame, scatter->kind->what);
    plot_array(&frame->plot, "cost_line", frame->panels.count);
    for (size_t i = 0; i < frame->panels.count; i++) {
        plot_number_at(&frame->plot, "cost_line", i, scatter->cost_lines[i]);
        ruler_below(frame, i, &times);
        ruler_beside(frame, i, &costs[i], frame->margins.left);
        name_points(scatter, i, &times, &costs[i]);
        ruler_free(&costs[i]);
    }
    ruler_free(&times);
}

void scatter_draw(const struct subject *subject, struct panels panels,
                  const struct scatter_kind *kind)
{
    struct scatter scatter = {kind};
    struct frame *frame = &scatter.frame;
    const bool has_line = kind->cost_line != NULL;
    frame_begin(frame, subject, panels, "scatter", 340);
    add_points(&scatter);
    if (has_line)
        frame_legend(frame, kind->line_label, palette_limit);
    lay_out(&scatter);

    char *key = text_copy(kind->key);
    caption_error_bars(&key, subject->sweep, panels);
    if (has_line)
        text_append(&key, " %s", kind->line_key);
    if (scatter.has_ceiling)
        text_append(&key, " " FIGURE_CEILING_KEY);
    if (panels.count > 1)
        text_append(&key, " Each panel has its own vertical scale.");
    frame_end(frame, key);
    free(key);
    free(scatter.points);
}
