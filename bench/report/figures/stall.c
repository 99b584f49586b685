/* Each strategy's time against the delay that it causes to the work beside it: a panel a case. */
#include "report/figures/figures.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/caption.h"
#include "report/figures/scale.h"
#include "report/markup/escape.h"

#include <stdlib.h>

enum { WIDEST_LINEAR = 4, POINT_RADIUS = 5, NAME_GAP = 7 };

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
    scatter->points[scatter->count++] = (struct point){panel, row->name, time->us, stall->us};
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

/* What names must keep clear of in a panel. Its points come first. */
struct obstacles {
    struct box *boxes;
    size_t points, count;
};

static double distance(struct box a, struct box b)
{
    return hypot(fmax(fmax(a.left - b.left - b.width, b.left - a.left - a.width), 0),
                 fmax(fmax(a.top - b.top - b.height, b.top - a.top - a.height), 0));
}

/* Whether a name there covers nothing, and could not be taken for another point's. */
static bool suits(struct box name, struct box panel, const struct obstacles *obstacles, size_t own)
{
    bool clear = name.left >= panel.left && name.top >= panel.top - NAME_GAP &&
                 name.left + name.width <= panel.left + panel.width + RULER_OVERHANG &&
                 name.top + name.height <= panel.top + panel.height;
    const double to_own = distance(name, obstacles->boxes[own]);
    for (size_t i = 0; clear && i < obstacles->count; i++)
        clear = distance(name, obstacles->boxes[i]) >
                (i < obstacles->points && i != own ? to_own + 1 : 0);
    return clear;
}

/* Takes the text, and writes it on the first side of its point that suits. False if none does. */
static bool name_point(struct frame *frame, size_t panel, struct block text,
                       struct obstacles *obstacles, size_t own)
{
    static const double sides[][2] = {{1, 0},  {-1, 0},  {0, -1}, {0, 1},
                                      {1, -1}, {-1, -1}, {1, 1},  {-1, 1}};
    const struct box at = obstacles->boxes[own];
    for (size_t i = 0; !text.marred && i < COUNT_OF(sides); i++) {
        const double across = sides[i][0], down = sides[i][1];
        const double x = at.left + POINT_RADIUS + across * NAME_GAP;
        const double y = at.top + POINT_RADIUS + down * (POINT_RADIUS + 1);
        const struct box name = {x + (across - 1) * text.width / 2,
                                 y + (down - 1) * text.height / 2, text.width, text.height};
        if (!suits(name, frame->boxes[panel], obstacles, own))
            continue;
        const enum anchor anchor = across > 0   ? ANCHOR_LEFT
                                   : across < 0 ? ANCHOR_RIGHT
                                                : ANCHOR_CENTRE;
        plot_label(&frame->plot, text, anchor, x, name.top);
        obstacles->boxes[obstacles->count++] = name;
        return true;
    }
    block_free(&text);
    return false;
}

/* Several names may need more lines. Where there is no room at all, the legend must do. */
static void name_spot(struct frame *frame, size_t panel, const char *names,
                      struct obstacles *obstacles, size_t own)
{
    const struct block line = typeset(names, FACE_PLAIN, INFINITY, 1);
    if (!name_point(frame, panel, line, obstacles, own) && strchr(names, ' '))
        name_point(frame, panel, typeset(names, FACE_PLAIN, 0.7 * line.width, 3), obstacles, own);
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

static bool coincide(struct box a, struct box b)
{
    return hypot(a.left - b.left, a.top - b.top) < POINT_RADIUS;
}

static void name_points(struct scatter *scatter, size_t panel, const struct ruler *times,
                        const struct ruler *stalls)
{
    const struct box box = scatter->frame.boxes[panel];
    struct box *boxes = memory_new(3 * scatter->count + 2, sizeof *boxes);
    char **names = memory_new(scatter->count, sizeof *names);
    size_t count = 0;
    FOR_EACH (point, scatter->points, scatter->count) {
        if (point->panel != panel)
            continue;
        boxes[count] = cover(box, times, stalls, exactly(point->time.median),
                             exactly(point->stall.median), POINT_RADIUS);
        /* Points that hide each other are named together. */
        size_t first = 0;
        while (first < count && !coincide(boxes[first], boxes[count]))
            first++;
        text_append(&names[first], "%s%s", first < count ? ", " : "", point->name);
        count += first == count;
    }
    const size_t points = count;
    FOR_EACH (point, scatter->points, scatter->count)
        if (point->panel == panel)
            boxes[count++] = cover(box, times, stalls, point->time, point->stall, 1);
    boxes[count++] = cover(box, times, stalls,
                           (struct estimate){times->low, times->low, times->high}, exactly(0), 0.5);
    if (scatter->limits[panel] > 0)
        boxes[count++] = cover(box, times, stalls, exactly(scatter->limits[panel]),
                               (struct estimate){0, stalls->low, stalls->high}, 0.5);

    struct obstacles obstacles = {boxes, points, count};
    for (size_t own = 0; own < points; own++) {
        name_spot(&scatter->frame, panel, names[own], &obstacles, own);
        free(names[own]);
    }
    free(names);
    free(boxes);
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
