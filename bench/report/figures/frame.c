#include "report/figures/frame.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/caption.h"
#include "report/prose/phrase.h"

#include <ctype.h>
#include <stdlib.h>

enum { EDGE = 8, GAP = 6, MOST_LINES = 12, ENTRY_GAP = 10 };

static double inner_width(const struct frame *frame)
{
    return style_width(frame->style) - 2 * EDGE;
}

void frame_begin(struct frame *frame, const struct subject *subject, struct panels panels,
                 const char *script, double narrowest)
{
    *frame = (struct frame){subject, panels, subject->gallery->style};
    if (panels.for_phone)
        frame->style.pixels = STYLE_PHONE_PIXELS;
    /* As many columns as fit, unless fewer fill as few rows. */
    const size_t fitting = (size_t)fmax(inner_width(frame) / narrowest, 1);
    frame->columns = size_divide_up(panels.count, size_divide_up(panels.count, fitting));
    plot_begin(&frame->plot, script, frame->style);
    frame->plot.framed = true;
}

const struct result_case *frame_case(const struct frame *frame, size_t panel)
{
    return &frame->subject->sweep->cases[frame->panels.groups[panel].items[0]];
}

size_t frame_legend(struct frame *frame, const char *label, struct pen pen)
{
    const size_t known = frame->legend.count, place = names_add(&frame->legend, label);
    if (place == known) {
        frame->pens = memory_extend(frame->pens, known, sizeof *frame->pens);
        frame->pens[place] = pen;
    }
    return place + 1;
}

struct pen frame_strategy_line(const struct frame *frame, const char *strategy)
{
    return palette_strategy(frame->subject->palette, frame->subject->sweep->cases->suite, strategy);
}

size_t frame_legend_strategy(struct frame *frame, const char *strategy, bool with_line)
{
    struct pen pen = frame_strategy_line(frame, strategy);
    if (frame->style.grey)
        pen = palette_grey_line(pen, frame->pens, frame->legend.count);
    /* A run has one dash in all figures, though that of the ratios lacks the first run. */
    if (frame->style.grey && frame->subject->of_runs)
        pen.dash = (int)(names_find(frame->subject->sweep->strategies, strategy) % PALETTE_DASHES);
    return frame_legend(frame,
                        frame->subject->of_runs ? strategy : subject_name(frame->subject, strategy),
                        with_line ? pen : (struct pen){pen.colour, pen.marker});
}

size_t frame_legend_fill(struct frame *frame, const char *label, struct pen pen, size_t nth)
{
    return frame_legend(frame, label, frame->style.grey ? palette_grey_fill(nth) : pen);
}

struct pen frame_strategy_fill(const struct frame *frame, const char *strategy)
{
    const size_t nth = names_find(frame->subject->sweep->strategies, strategy);
    const struct pen line = frame_strategy_line(frame, strategy);
    /* A variant has its original's colour, and is hatched where a line would be dashed. */
    return frame->style.grey ? palette_grey_fill(nth)
                             : (struct pen){line.colour, .hatch = line.dash ? 4 : 0};
}

void frame_use_fill(struct frame *frame, struct pen pen)
{
    /* Pattern 0 is an outline, which a pale grey needs. */
    frame->hatches |= (unsigned)(pen.hatch || frame->style.grey) << pen.hatch;
}

static double panel_width(const struct frame *frame)
{
    return (inner_width(frame) - frame->margins.axis) / (double)frame->columns;
}

double frame_plot_width(const struct frame *frame)
{
    return panel_width(frame) - frame->margins.left - frame->margins.right;
}

/* Frees the text. Returns where the next paragraph starts. */
static double write_paragraph(struct frame *frame, double top, enum face face, char *text)
{
    const struct block block = typeset(text, face, inner_width(frame), MOST_LINES);
    plot_label(&frame->plot, block, ANCHOR_LEFT, EDGE, top);
    free(text);
    return top + block.height;
}

static double write_heading(struct frame *frame)
{
    const struct subject *subject = frame->subject;
    /* Times that are not a GPU's say so even without a title. */
    if (frame->style.untitled)
        return subject->sweep && subject->sweep->judged
                   ? 0
                   : write_paragraph(frame, GAP, FACE_FAINT, text_copy(subject->device));
    double top = write_paragraph(frame, GAP, FACE_HEADING, text_copy(frame->heading)) + 2;
    if (subject->title) {
        char *what = text_copy(frame->what);
        *what = (char)toupper((unsigned char)*what);
        top = write_paragraph(frame, top, FACE_PLAIN, what);
    }
    if (!subject->sweep)
        return write_paragraph(frame, top, FACE_FAINT, text_copy(subject->device));
    char *settings = phrase_settings(subject->sweep, false);
    top = write_paragraph(frame, top, FACE_FAINT,
                          text_format("%s%s%s", subject->device, *settings ? "; " : "", settings));
    free(settings);
    return write_paragraph(frame, top, FACE_FAINT, caption_failed(subject, frame->panels));
}

/* Entries flow like words. */
static double write_legend(struct frame *frame, double top)
{
    static const char *const arrays[] = {"entry_x", "entry_y", "marker", "dash", "weight", "hatch"};
    struct plot *plot = &frame->plot;
    const double line_sample = frame->style.grey ? 38 : 22, fill_sample = 18;
    plot_number(plot, "entries", (double)frame->legend.count);
    plot_number(plot, "line_sample", line_sample);
    plot_number(plot, "fill_sample", fill_sample);
    plot_array(plot, "colour", frame->legend.count);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        plot_array(plot, arrays[i], frame->legend.count);

    double x = 0, bottom = top;
    for (size_t i = 0; i < frame->legend.count; i++) {
        const struct pen pen = frame->pens[i];
        const double sample = (pen.weight > 0 ? line_sample : fill_sample) + 5;
        const struct block label =
            typeset(frame->legend.items[i], FACE_PLAIN, inner_width(frame) - sample, MOST_LINES);
        if (x > 0 && x + sample + label.width > inner_width(frame)) {
            x = 0;
            top = bottom;
        }
        const double values[] = {EDGE + x, top + LINE_PITCH / 2.0, pen.marker, pen.dash, pen.weight,
                                 pen.hatch};
        plot_text_at(plot, "colour", i, pen.colour);
        for (size_t j = 0; j < COUNT_OF(arrays); j++)
            plot_number_at(plot, arrays[j], i, values[j]);
        plot_label(plot, label, ANCHOR_LEFT, EDGE + x + sample, top);
        x += sample + label.width + ENTRY_GAP;
        bottom = fmax(bottom, top + label.height + 3);
    }
    return bottom;
}

/* Places the panels from `first` that stand side by side. Returns where the next row starts. */
static double place_row(struct frame *frame, size_t first, double top)
{
    const struct margins margins = frame->margins;
    const size_t count = size_min(frame->panels.count - first, frame->columns);
    double titles = 0, tallest = 0;
    for (size_t i = 0; i < count; i++) {
        const double left = EDGE + margins.axis + (double)i * panel_width(frame);
        const struct sweep *sweep = frame->subject->sweep;
        char *place = sweep ? phrase_place(sweep, frame_case(frame, first + i), frame->panels.along,
                                           frame->panels.across)
                            : text_copy("");
        const struct block title = typeset(place, FACE_BOLD, panel_width(frame) - GAP, MOST_LINES);
        plot_label(&frame->plot, title, ANCHOR_LEFT, left, top);
        free(place);
        titles = fmax(titles, title.height);
        tallest = fmax(tallest, frame->boxes[first + i].height);
        frame->boxes[first + i].left = left + margins.left;
    }
    for (size_t i = first; i < first + count; i++) {
        struct box *box = &frame->boxes[i];
        box->top = top + titles + margins.top;
        box->width = frame_plot_width(frame);
        text_append(&frame->axes[i],
                    "set margins at screen across(%.2f), at screen across(%.2f), "
                    "at screen down(%.2f), at screen down(%.2f)",
                    box->left, box->left + box->width, box->top + box->height, box->top);
    }
    return top + titles + margins.top + tallest + margins.bottom + GAP;
}

void frame_lay_out(struct frame *frame, const char *what)
{
    const struct subject *subject = frame->subject;
    frame->what = text_copy(what);
    frame->heading = subject->title ? text_copy(subject->title)
                                    : text_format("%s: %s", subject->sweep->cases->benchmark, what);
    double top = write_legend(frame, write_heading(frame) + GAP) + 2;
    for (size_t first = 0; first < frame->panels.count; first += frame->columns)
        top = place_row(frame, first, top);
    plot_number(&frame->plot, "height", ceil(top));
}

void frame_end(struct frame *frame, const char *key)
{
    const struct subject *subject = frame->subject;
    struct gallery *gallery = subject->gallery;
    plot_number(&frame->plot, "panel_count", (double)frame->panels.count);
    plot_array(&frame->plot, "axes", frame->panels.count);
    for (size_t i = 0; i < frame->panels.count; i++) {
        plot_text_at(&frame->plot, "axes", i, frame->axes[i]);
        free(frame->axes[i]);
    }
    char *hatches = text_copy("");
    for (unsigned hatch = 0; frame->hatches >> hatch; hatch++)
        if (frame->hatches >> hatch & 1)
            text_append(&hatches, "%s%u", *hatches ? " " : "", hatch);
    plot_text(&frame->plot, "hatches", hatches);
    free(hatches);
    plot_end(&frame->plot);

    char *caption =
        subject->sweep ? caption_of(subject, frame->panels, frame->what, key) : text_copy(key);
    if (frame->panels.for_phone)
        gallery->figures[gallery->count - 1].phone_plot = frame->plot;
    else
        gallery_add(gallery, frame->panels.name, frame->heading, caption, frame->plot);
    free(caption);
    free(frame->heading);
    free(frame->what);
    free(frame->legend.items);
    free(frame->pens);
}
