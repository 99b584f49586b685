#include "report/figures/bar_chart.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/markup/escape.h"

#include <stdlib.h>

enum { BAR_PITCH = 22, BAR_HALF = 7, TEXT_GAP = 7, MOST_LINES = 6, TICK_SPACING = 52 };
enum { WIDEST_SHARED = 4, SHORTEST = 150 };

struct bar {
    size_t panel;
    double place;
    const char *name;
    char *note;
};

void bar_chart_segment(struct bars *bars, const struct row *row, struct pen pen, double from,
                       struct estimate to)
{
    FILE *data = bars->frame.plot.data;
    fprintf(data, "%zu %g 0x%s %d %d %g %g %g %g # ", bars->panel + 1, bars->places[bars->panel],
            pen.colour + 1, pen.hatch, pen.marker, from, to.median, to.low, to.high);
    escape_plain(data, row->name);
    fputc('\n', data);
    frame_use_fill(&bars->frame, pen);
    span_add_estimate(&bars->spans[bars->panel], to);
}

void bar_chart_part(struct bars *bars, const struct row *row, size_t entry, double from, double to)
{
    bar_chart_segment(bars, row, bars->frame.pens[entry - 1], from,
                      (struct estimate){to, NAN, NAN});
}

void bar_chart_add(struct bars *bars, const char *name, char *note)
{
    bars->all = memory_extend(bars->all, bars->count, sizeof *bars->all);
    struct bar *bar = &bars->all[bars->count++];
    *bar = (struct bar){bars->panel, bars->places[bars->panel]++, name};
    bar->note = note;
}

void bar_chart_begin(struct bars *bars, const struct subject *subject, struct panels panels)
{
    *bars = (struct bars){0};
    struct frame *frame = &bars->frame;
    frame_begin(frame, subject, panels, "bars", 360);
    plot_array(&frame->plot, "ceiling", panels.count);
    fputs("# panel, place in it, colour, hatch, marker, from, to, its 95% bounds\n",
          frame->plot.data);
    for (size_t i = 0; i < panels.count; i++)
        plot_number_at(&frame->plot, "ceiling", i, NAN);
}

static struct block name_of(const struct bars *bars, const struct bar *bar)
{
    const double beside_note =
        frame_plot_width(&bars->frame) - typeset_width(bar->note, FACE_PLAIN) - 2 * TEXT_GAP;
    return typeset(bar->name, FACE_PLAIN, bars->text_above ? beside_note : INFINITY, MOST_LINES);
}

/* Sets the margins for bars without text beside them, and returns those for bars with it. */
static struct margins set_margins(struct bars *bars)
{
    struct frame *frame = &bars->frame;
    const double gutter = frame->columns > 1 ? RULER_OVERHANG : 0;
    frame->margins = (struct margins){RULER_OVERHANG, RULER_OVERHANG + gutter, .top = 4};
    struct margins beside = frame->margins;
    FOR_EACH (bar, bars->all, bars->count) {
        beside.left = fmax(beside.left, TEXT_GAP + typeset_width(bar->name, FACE_PLAIN));
        beside.right = fmax(beside.right, TEXT_GAP + typeset_width(bar->note, FACE_PLAIN) + gutter);
    }
    return beside;
}

static double length_within(const struct frame *frame, struct margins margins)
{
    return frame_plot_width(frame) + frame->margins.left + frame->margins.right - margins.left -
           margins.right;
}

/* Where text would leave the bars too short, the panels stack, and then the text moves above. */
static void choose_margins(struct bars *bars)
{
    struct frame *frame = &bars->frame;
    struct margins beside = set_margins(bars);
    for (; frame->columns > 1 && length_within(frame, beside) < SHORTEST;
         beside = set_margins(bars))
        frame->columns--;
    bars->text_above = length_within(frame, beside) < SHORTEST;
    bars->pitch = BAR_PITCH;
    if (!bars->text_above)
        frame->margins = beside;
    for (size_t i = 0; bars->text_above && i < bars->count; i++) {
        struct block name = name_of(bars, &bars->all[i]);
        bars->pitch = fmax(bars->pitch, name.height + BAR_PITCH - 3);
        block_free(&name);
    }
}

static void write_texts(struct bars *bars, const struct bar *bar)
{
    struct plot *plot = &bars->frame.plot;
    const struct box box = bars->frame.boxes[bar->panel];
    const struct block name = name_of(bars, bar),
                       note = typeset(bar->note, FACE_PLAIN, INFINITY, 1);
    const double middle = box.top + bars->pitch * (bar->place + 1) - BAR_PITCH / 2.0;
    const double right = box.left + box.width;
    if (bars->text_above) {
        plot_label(plot, name, ANCHOR_LEFT, box.left + 4, middle - BAR_HALF - name.height);
        plot_label(plot, note, ANCHOR_RIGHT, right, middle - BAR_HALF - note.height);
    } else {
        plot_label(plot, name, ANCHOR_RIGHT, box.left - TEXT_GAP, middle - name.height / 2);
        plot_label(plot, note, ANCHOR_LEFT, right + TEXT_GAP, middle - note.height / 2);
    }
}

/* The span of all panels. Says whether some are so short that each needs its own. */
static bool join_spans(const struct bars *bars, struct span *all)
{
    double shortest = INFINITY;
    FOR_EACH (span, bars->spans, bars->frame.panels.count) {
        span_add(all, span->least);
        span_add(all, span->most);
        span_add(all, span->below_zero);
        shortest = fmin(shortest, span->most);
    }
    return all->most > WIDEST_SHARED * shortest;
}

void bar_chart_end(struct bars *bars, enum quantity quantity, double widest_linear,
                   const char *what, const char *axis, char *key)
{
    struct frame *frame = &bars->frame;
    choose_margins(bars);
    struct span all = {0};
    const bool apart = join_spans(bars, &all) && isinf(widest_linear);
    const double width = frame_plot_width(frame);
    struct ruler rulers[FRAME_MOST_PANELS] = {0};
    for (size_t i = 0; i < frame->panels.count; i++) {
        const size_t ticks = (size_t)(width / TICK_SPACING);
        rulers[i] = bars->of_ratios ? scale_closely(all, quantity, ticks, axis)
                                    : scale_values(apart ? bars->spans[i] : all, quantity,
                                                   widest_linear, ticks, axis);
        if (rulers[i].logarithmic)
            text_append(&rulers[i].title, " (log scale)");
        frame->margins.bottom = fmax(frame->margins.bottom, ruler_depth(&rulers[i], width));
        frame->boxes[i].height = bars->pitch * bars->places[i] + 4;
    }
    const bool dotted = rulers->logarithmic || bars->of_ratios;
    /* The legend shows a run as the panels do: by its marker or by its fill. */
    for (size_t i = 0; frame->subject->of_runs && i < frame->legend.count; i++) {
        struct pen *pen = &frame->pens[i];
        if (dotted && pen->marker)
            *pen = (struct pen){frame->style.grey ? "#000000" : pen->colour, pen->marker};
        else
            pen->marker = 0;
    }
    frame_lay_out(frame, what);
    plot_number(&frame->plot, "dotted", dotted);
    plot_number(&frame->plot, "text_above", bars->text_above);
    plot_number(&frame->plot, "pitch", bars->pitch);
    plot_number(&frame->plot, "first_middle", bars->pitch - BAR_PITCH / 2.0);
    plot_number(&frame->plot, "half", bars->text_above ? BAR_HALF - 1 : BAR_HALF);
    for (size_t i = 0; i < frame->panels.count; i++) {
        ruler_below(frame, i, &rulers[i]);
        text_append(&frame->axes[i], "; set yrange [%g:0]; origin = %.9g", frame->boxes[i].height,
                    fmax(rulers[i].low, 0));
        ruler_free(&rulers[i]);
    }
    FOR_EACH (bar, bars->all, bars->count) {
        write_texts(bars, bar);
        free(bar->note);
    }
    if (apart)
        text_append(&key, " Each panel has its own scale.");
    frame_end(frame, key);
    free(key);
    free(bars->all);
}
