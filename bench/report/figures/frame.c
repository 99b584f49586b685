#include "report/figures/frame.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum {
    WIDTH = 760,
    EDGE = 14,
    HEADING = 58,
    LEGEND_ROW = 19,
    LEGEND_SAMPLE = 46,
    PANEL_TITLE = 24
};
enum { LONGEST_LABEL = 28, LONGEST_TITLE = 80, LONGEST_LINE = 112 };

/* Near enough for Arial at 12 pixels. */
double frame_text_width(const char *text)
{
    double width = 0;
    while (*text) {
        const struct glyph glyph = glyph_next(&text);
        const char first = *glyph.bytes;
        width += strchr("fijlrt-.,/ ", first) ? 3.5
                 : strchr("mwMW", first)      ? 10
                                              : 6.7 * (double)glyph.columns;
    }
    return width;
}

static char *shortened(const char *text, size_t columns)
{
    char *line = glyph_line(&text, columns);
    if (*text)
        text_append(&line, "...");
    return line;
}

static void set_line(struct plot *plot, const char *variable, char *text, size_t columns)
{
    char *line = shortened(text, columns);
    plot_text(plot, variable, line);
    free(line);
    free(text);
}

double frame_label_at(struct frame *frame, const char *variable, size_t index, const char *label)
{
    char *line = shortened(label, LONGEST_LABEL);
    const double width = frame_text_width(line);
    plot_text_at(&frame->plot, variable, index, line);
    free(line);
    return width;
}

void frame_begin(struct frame *frame, const struct subject *subject, struct panels panels,
                 const char *kind)
{
    char *name = text_format("%s-%s", subject->stem, kind);
    if (panels.part > 1)
        text_append(&name, "-%zu", panels.part);
    *frame = (struct frame){subject, panels, .columns = panels.count > 1 ? 2 : 1};
    plot_begin(&frame->plot, subject->gallery->folder, name);
    free(name);
}

size_t frame_legend(struct frame *frame, const char *label, struct pen look)
{
    const size_t known = frame->legend.count, place = names_add(&frame->legend, label);
    if (place == known) {
        frame->looks = memory_extend(frame->looks, known, sizeof *frame->looks);
        frame->looks[place] = look;
    }
    return place + 1;
}

double frame_plot_width(const struct frame *frame)
{
    return (WIDTH - 2.0 * EDGE - frame->margins.axis) / (double)frame->columns -
           frame->margins.left - frame->margins.right;
}

/* Entries flow like words. Returns the height taken. */
static double set_legend(struct frame *frame)
{
    static const char *const arrays[] = {"entry", "colour", "marker", "entry_x", "entry_y"};
    struct plot *plot = &frame->plot;
    plot_number(plot, "entries", (double)frame->legend.count);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        plot_array(plot, arrays[i], frame->legend.count);

    double x = WIDTH, height = 0;
    for (size_t i = 0; i < frame->legend.count; i++) {
        const double width =
            LEGEND_SAMPLE + frame_label_at(frame, "entry", i, frame->legend.items[i]);
        if (x + width > WIDTH) {
            x = EDGE;
            height += LEGEND_ROW;
        }
        plot_text_at(plot, "colour", i, frame->looks[i].colour);
        plot_number_at(plot, "marker", i, frame->looks[i].marker);
        plot_number_at(plot, "entry_x", i, x);
        plot_number_at(plot, "entry_y", i, HEADING + height - LEGEND_ROW / 2.0);
        x += width;
    }
    return height;
}

static void set_panels(struct frame *frame, double top)
{
    const struct sweep *sweep = frame->subject->sweep;
    const struct panels *panels = &frame->panels;
    struct plot *plot = &frame->plot;
    bool titled = false;
    plot_array(plot, "panel_title", panels->count);
    for (size_t i = 0; i < panels->count; i++) {
        char *place = phrase_place(sweep, &sweep->cases[panels->groups[i].items[0]], panels->along,
                                   panels->across);
        char *line = shortened(place, (LONGEST_LINE - 8) / frame->columns);
        plot_text_at(plot, "panel_title", i, line);
        titled |= *line != '\0';
        free(line);
        free(place);
    }

    const struct margins margins = frame->margins;
    const double above = margins.top + (titled ? PANEL_TITLE : 0);
    const double rows = (double)size_divide_up(panels->count, frame->columns);
    const struct {
        const char *name;
        double value;
    } geometry[] = {
        {"width", WIDTH},
        {"height", ceil(top + rows * (above + frame->plot_height + margins.bottom))},
        {"edge", EDGE},
        {"panels_top", top},
        {"panel_count", (double)panels->count},
        {"panel_columns", (double)frame->columns},
        {"axis_margin", margins.axis},
        {"left_margin", margins.left},
        {"right_margin", margins.right},
        {"top_margin", above},
        {"bottom_margin", margins.bottom},
    };
    for (size_t i = 0; i < COUNT_OF(geometry); i++)
        plot_number(plot, geometry[i].name, geometry[i].value);
}

void frame_end(struct frame *frame, const char *script, const char *what, const char *caption)
{
    const struct subject *subject = frame->subject;
    const struct panels panels = frame->panels;
    struct gallery *gallery = subject->gallery;
    char *benchmark = shortened(subject->sweep->cases->benchmark, LONGEST_TITLE / 2);
    char *fixed = phrase_fixed(subject->sweep, false);
    set_line(&frame->plot, "heading", text_format("%s: %s", benchmark, what), LONGEST_TITLE);
    set_line(&frame->plot, "subheading", text_format("%s  |  %s", subject->device, fixed),
             LONGEST_LINE);
    set_panels(frame, HEADING + set_legend(frame));

    char *whole_caption = text_copy(caption);
    if (panels.count < panels.total)
        text_append(&whole_caption, " Shown here: %zu of %s panels.", panels.count,
                    units_count((double)panels.total).text);
    gallery_add(gallery, frame->plot.name, whole_caption);
    free(whole_caption);

    struct error error;
    if (!plot_save(&frame->plot, (const char *const[]){"frame", script, NULL}, &error))
        gallery_fail(gallery, &error);
    free(fixed);
    free(benchmark);
    free(frame->legend.items);
    free(frame->looks);
}
