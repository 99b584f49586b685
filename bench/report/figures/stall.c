/* Each strategy's time against the delay that it causes to the work beside it: a panel a case. */
#include "report/figures/figures.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/callouts.h"
#include "report/figures/caption.h"
#include "report/figures/scale.h"
#include "report/markup/escape.h"

#include <stdlib.h>

enum { WIDEST_LINEAR = 4 };

struct point {
    size_t panel;
    const char *name;
    struct estimate time, stall;
};

struct scatter {
    struct frame frame;
    struct span times, stalls[FRAME_MOST_PANELS];
    double limits[FRAME_MOST_PANELS];
    struct point *points;
    size_t count;
    bool has_ceiling;
};

/* Whether the row has both figures. */
static bool add_point(struct scatter *scatter, size_t panel, const struct row *row, bool ceiling)
{
    const struct series *time = row_series(row, "time"), *stall = row_series(row, "stall");
    if (!time || !stall)
        return false;
    struct frame *frame = &scatter->frame;
    const size_t entry = ceiling ? frame_legend(frame, row->name, palette_reference_point)
                                 : frame_legend_strategy(frame, row->name, false);
    fprintf(frame->plot.data, "%zu %zu %g %g %g %g %g %g # ", panel + 1, entry, time->us.median,
            time->us.low, time->us.high, stall->us.median, stall->us.low, stall->us.high);
    escape_plain(frame->plot.data, row->name);
    fputc('\n', frame->plot.data);

    span_add_estimate(&scatter->times, time->us);
    span_add_estimate(&scatter->stalls[panel], stall->us);
    scatter->points = memory_extend(scatter->points, scatter->count, sizeof *scatter->points);
    scatter->points[scatter->count++] =
        (struct point){panel, frame->legend.items[entry - 1], time->us, stall->us};
    return true;
}

static void add_points(struct scatter *scatter)
{
    struct frame *frame = &scatter->frame;
    fputs("# panel, entry, time and its 95% bounds, stall and its bounds; in microseconds\n",
          frame->plot.data);
    for (size_t panel = 0; panel < frame->panels.count; panel++) {
        const struct result_case *c = frame_case(frame, panel);
        double fastest = NAN;
        FOR_EACH (row, c->rows, c->row_count)
            if (add_point(scatter, panel, row, false))
                fastest = fmin(fastest, row_median(row, "time"));
        scatter->limits[panel] =
            frame->subject->sweep->judged ? VERDICT_GENTLE_SLACK * fastest : NAN;
        span_add(&scatter->times, scatter->limits[panel]);
    }
    for (size_t panel = 0; panel < frame->panels.count; panel++)
        scatter->has_ceiling |= add_point(scatter, panel, frame_case(frame, panel)->ceiling, true);
    plot_number(&frame->plot, "point_count", (double)frame->legend.count);
}

/* The part of the panel within those bounds, and a margin. */
static struct box cover(struct box panel, const struct ruler *times, const struct ruler *stalls,
                        struct estimate time, struct estimate stall, double margin)
{
    const double left = ruler_share(times, fmin(time.low, time.median));
    const double right = ruler_share(times, fmax(time.high, time.median));
    const double bottom = ruler_share(stalls, fmin(stall.low, stall.median));
    const double top = ruler_share(stalls, fmax(stall.high, stall.median));
    return (struct box){
        panel.left + panel.width * left - margin, panel.top + panel.height * (1 - top) - margin,
        panel.width * (right - left) + 2 * margin, panel.height * (top - bottom) + 2 * margin};
}

static struct estimate exactly(double value)
{
    return (struct estimate){value, value, value};
}

static void name_points(struct scatter *scatter, size_t panel, const struct ruler *times,
                        const struct ruler *stalls)
{
    const struct box box = scatter->frame.boxes[panel];
    struct callouts callouts = {.panel = box};
    FOR_EACH (point, scatter->points, scatter->count) {
        if (point->panel != panel)
            continue;
        callouts_add(&callouts, point->name,
                     cover(box, times, stalls, exactly(point->time.median),
                           exactly(point->stall.median), POINT_RADIUS));
        callouts_avoid(&callouts, cover(box, times, stalls, point->time, point->stall, 1), false);
    }
    const struct estimate all_times = {times->low, times->low, times->high};
    const struct estimate all_stalls = {0, stalls->low, stalls->high};
    callouts_avoid(&callouts, cover(box, times, stalls, all_times, exactly(0), 0.5), true);
    if (scatter->limits[panel] > 0)
        callouts_avoid(&callouts,
                       cover(box, times, stalls, exactly(scatter->limits[panel]), all_stalls, 0.5),
                       true);
    callouts_write(&callouts, &scatter->frame.plot);
}

static void lay_out(struct scatter *scatter)
{
    struct frame *frame = &scatter->frame;
    const double height = frame->panels.count > 1 ? 170 : fmin(0.55 * frame_plot_width(frame), 310);
    struct ruler stalls[FRAME_MOST_PANELS] = {0};
    frame->margins = (struct margins){.right = RULER_OVERHANG + 4, .top = 9};
    for (size_t i = 0; i < frame->panels.count; i++) {
        /* Room for the names of the points at either end. */
        span_add(&scatter->stalls[i], 1.1 * scatter->stalls[i].most);
        span_add(&scatter->stalls[i], -0.06 * scatter->stalls[i].most);
        stalls[i] = scale_values(scatter->stalls[i], QUANTITY_US, INFINITY, (size_t)(height / 28),
                                 "stall of the neighbour");
        frame->margins.left = fmax(frame->margins.left, ruler_breadth(frame, &stalls[i], height));
        frame->boxes[i].height = height;
    }
    const double width = frame_plot_width(frame);
    const bool wide = scatter->times.most > WIDEST_LINEAR * scatter->times.least;
    span_add(&scatter->times, scatter->times.least / 1.3);
    struct ruler times = scale_values(scatter->times, QUANTITY_US, wide ? 1 : INFINITY,
                                      (size_t)(width / 56), wide ? "time (log scale)" : "time");
    frame->margins.bottom = ruler_depth(&times, width);
    frame_lay_out(frame, "time against the neighbour's stall");
    plot_array(&frame->plot, "limit", frame->panels.count);
    for (size_t i = 0; i < frame->panels.count; i++) {
        plot_number_at(&frame->plot, "limit", i, scatter->limits[i]);
        ruler_below(frame, i, &times);
        ruler_beside(frame, i, &stalls[i], frame->margins.left);
        name_points(scatter, i, &times, &stalls[i]);
        ruler_free(&stalls[i]);
    }
    ruler_free(&times);
}

void figure_stalls(const struct subject *subject, struct panels panels)
{
    struct scatter scatter = {0};
    struct frame *frame = &scatter.frame;
    frame_begin(frame, subject, panels, "stall", 340);
    add_points(&scatter);
    char *limit = text_format("%gx the fastest time", VERDICT_GENTLE_SLACK);
    if (subject->sweep->judged)
        frame_legend(frame, limit, palette_limit);
    lay_out(&scatter);

    char *key = text_copy("The stall is how much later the work beside the copy ends. Points are "
                          "medians; lower and further left is better.");
    caption_error_bars(&key, subject->sweep, panels);
    if (subject->sweep->judged)
        text_append(&key, " Of those left of the dotted line, the lowest is the gentlest choice.");
    if (scatter.has_ceiling)
        text_append(&key, " " FIGURE_CEILING_KEY);
    if (panels.count > 1)
        text_append(&key, " Each panel has its own vertical scale.");
    frame_end(frame, key);
    free(key);
    free(limit);
    free(scatter.points);
}
