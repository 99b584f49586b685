#include "report/figures/ruler.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum { TICK_ROOM = 7, LABEL_GAP = 6, TITLE_GAP = 3, MOST_LINES = 3, LONGEST_UPRIGHT = 180 };

void ruler_add(struct ruler *ruler, double at, char *label)
{
    ruler->ticks = memory_extend(ruler->ticks, ruler->count, sizeof *ruler->ticks);
    ruler->ticks[ruler->count].at = at;
    ruler->ticks[ruler->count++].label = label;
}

void ruler_free(struct ruler *ruler)
{
    FOR_EACH (tick, ruler->ticks, ruler->count)
        free(tick->label);
    free(ruler->ticks);
    free(ruler->title);
    *ruler = (struct ruler){0};
}

double ruler_share(const struct ruler *ruler, double value)
{
    return ruler->logarithmic ? log(value / ruler->low) / log(ruler->high / ruler->low)
                              : (value - ruler->low) / (ruler->high - ruler->low);
}

/* The least distance between ticks `step` apart, on an axis of that length. */
static double spacing(const struct ruler *ruler, size_t step, double length)
{
    double least = length;
    for (size_t i = step; i < ruler->count; i += step)
        least = fmin(least, length * (ruler_share(ruler, ruler->ticks[i].at) -
                                      ruler_share(ruler, ruler->ticks[i - step].at)));
    return least;
}

static size_t step_for_lines(const struct ruler *ruler, double length)
{
    size_t step = 1;
    while (step < ruler->count && spacing(ruler, step, length) < LINE_PITCH)
        step++;
    return step;
}

/* How labels are set: every `step`th one, each within `room` and `lines`. */
struct fit {
    size_t step;
    double room;
    size_t lines;
    bool upright;
};

static struct block label_of(const struct ruler *ruler, size_t tick, struct fit fit)
{
    return typeset(ruler->ticks[tick].label, FACE_PLAIN, fit.room, fit.lines);
}

/* A label at either end moves inwards rather than leave its panel. */
static double middle_of(const struct ruler *ruler, size_t tick, double label_width, double width)
{
    const double reach = label_width / 2 - RULER_OVERHANG;
    return fmin(fmax(width * ruler_share(ruler, ruler->ticks[tick].at), reach), width - reach);
}

static bool lies_flat(const struct ruler *ruler, struct fit fit, double width)
{
    bool clear = true;
    double taken = -INFINITY;
    for (size_t i = 0; clear && i < ruler->count; i += fit.step) {
        struct block label = label_of(ruler, i, fit);
        const double middle = middle_of(ruler, i, label.width, width);
        clear = !label.marred && middle - label.width / 2 >= taken + LABEL_GAP - 0.1;
        taken = middle + label.width / 2;
        block_free(&label);
    }
    return clear;
}

static struct fit fit_below(const struct ruler *ruler, double width)
{
    struct fit fit = {1, width, 1};
    const struct fit wrapped = {1, spacing(ruler, 1, width) - LABEL_GAP, MOST_LINES};
    if (ruler->irregular && !lies_flat(ruler, fit, width))
        return lies_flat(ruler, wrapped, width)
                   ? wrapped
                   : (struct fit){step_for_lines(ruler, width), LONGEST_UPRIGHT, 1, true};
    while (fit.step < ruler->count && !lies_flat(ruler, fit, width))
        fit.step++;
    return fit;
}

/* The most that any label measures across its lines, or along them. */
static double extent(const struct ruler *ruler, struct fit fit, bool along)
{
    double most = 0;
    for (size_t i = 0; i < ruler->count; i += fit.step) {
        struct block label = label_of(ruler, i, fit);
        most = fmax(most, along ? label.width : label.height);
        block_free(&label);
    }
    return most;
}

static struct block title_of(const struct ruler *ruler, double length)
{
    return typeset(ruler->title, FACE_FAINT, length + RULER_OVERHANG, 2 * (size_t)MOST_LINES);
}

static double title_room(const struct ruler *ruler, double length)
{
    struct block title = title_of(ruler, length);
    const double room = TITLE_GAP + title.height;
    block_free(&title);
    return room;
}

double ruler_depth(const struct ruler *ruler, double width)
{
    const struct fit fit = fit_below(ruler, width);
    return TICK_ROOM + extent(ruler, fit, fit.upright) + title_room(ruler, width);
}

static struct fit fit_beside(const struct frame *frame, const struct ruler *ruler, double height)
{
    const size_t step = step_for_lines(ruler, height);
    return (struct fit){step, 0.3 * style_width(frame->style) / (double)frame->columns,
                        (size_t)fmax(spacing(ruler, step, height) / LINE_PITCH, 1)};
}

double ruler_breadth(const struct frame *frame, const struct ruler *ruler, double height)
{
    return TICK_ROOM + extent(ruler, fit_beside(frame, ruler, height), true) +
           title_room(ruler, height);
}

/* Ticks carry no text of their own, so their places are all that gnuplot is told. */
static void set_up(char **commands, char axis, const struct ruler *ruler, size_t step)
{
    text_append(commands, "; unset logscale %c; set %crange [%.9g:%.9g]", axis, axis, ruler->low,
                ruler->high);
    if (ruler->logarithmic)
        text_append(commands, "; set logscale %c", axis);
    text_append(commands, "; set %ctics (", axis);
    for (size_t i = 0; i < ruler->count; i += step)
        text_append(commands, "%s%.9g", i ? ", " : "", ruler->ticks[i].at);
    text_append(commands, ")");
}

void ruler_below(struct frame *frame, size_t panel, const struct ruler *ruler)
{
    const struct box box = frame->boxes[panel];
    const struct fit fit = fit_below(ruler, box.width);
    const double top = box.top + box.height + TICK_ROOM;
    set_up(&frame->axes[panel], 'x', ruler, fit.step);
    for (size_t i = 0; i < ruler->count; i += fit.step) {
        const struct block label = label_of(ruler, i, fit);
        const double x = box.left + middle_of(ruler, i, fit.upright ? 0 : label.width, box.width);
        if (fit.upright)
            plot_upright_label(&frame->plot, label, ANCHOR_RIGHT, x - label.height / 2, top);
        else
            plot_label(&frame->plot, label, ANCHOR_CENTRE, x, top);
    }
    plot_label(&frame->plot, title_of(ruler, box.width), ANCHOR_CENTRE, box.left + box.width / 2,
               top + extent(ruler, fit, fit.upright) + TITLE_GAP);
}

void ruler_beside(struct frame *frame, size_t panel, const struct ruler *ruler, double breadth)
{
    const struct box box = frame->boxes[panel];
    const struct fit fit = fit_beside(frame, ruler, box.height);
    set_up(&frame->axes[panel], 'y', ruler, fit.step);
    if (breadth <= 0)
        return;
    for (size_t i = 0; i < ruler->count; i += fit.step) {
        const struct block label = label_of(ruler, i, fit);
        const double y = box.top + box.height * (1 - ruler_share(ruler, ruler->ticks[i].at));
        plot_label(&frame->plot, label, ANCHOR_RIGHT, box.left - TICK_ROOM, y - label.height / 2);
    }
    plot_upright_label(&frame->plot, title_of(ruler, box.height), ANCHOR_CENTRE, box.left - breadth,
                       box.top + box.height / 2);
}
