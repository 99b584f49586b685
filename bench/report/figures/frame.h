/* What all of a benchmark's figures have in common: a heading, a legend above the data, a grid of
 * panels and a caption. All text is placed here, and gnuplot draws the data. Lengths are in the
 * units of style.h. */
#pragma once

#include "report/figures/gallery.h"
#include "report/figures/palette.h"

/* What is drawn, and where it goes. */
struct subject {
    struct gallery *gallery;
    const struct sweep *sweep; /* null for a figure of something else, which needs a title */
    const struct palette *palette;
    const char *stem;
    const char *title; /* the benchmark's, or null */
    const char *device;
    const char *software; /* for captions; may be empty */
    bool of_runs;         /* the sweep is an overlay's, whose rows are runs */
};

/* What figures call the strategy. */
static inline const char *subject_name(const struct subject *subject, const char *strategy)
{
    return renames_apply(&subject->gallery->renames, strategy);
}

/* One figure. Its panels are groups of the sweep's cases that differ only along these axes, which
 * may be NO_AXIS. */
struct panels {
    const char *name;
    const struct group *groups;
    size_t count;
    size_t along, across;
    size_t total;   /* that the benchmark has of this kind */
    bool for_phone; /* the figure is in the gallery already, and this is its second layout */
};

struct margins {
    double left, right, top, bottom;
    double axis; /* left of a whole row of panels, for a side axis that they share */
};

struct box {
    double left, top, width, height;
};

enum { FRAME_MOST_PANELS = 6 };

struct frame {
    const struct subject *subject;
    struct panels panels;
    struct style style;
    struct plot plot;
    struct names legend;
    struct pen *pens;       /* one for each entry of the legend */
    struct margins margins; /* around each panel's axes */
    size_t columns;         /* of panels */
    unsigned hatches;       /* a bit for each pattern that is used */
    char *heading, *what;
    struct box boxes[FRAME_MOST_PANELS]; /* within the axes; the caller gives the heights */
    char *axes[FRAME_MOST_PANELS];       /* the commands that set them up */
};

/* Panels stand side by side where each can be `narrowest` wide. */
void frame_begin(struct frame *frame, const struct subject *subject, struct panels panels,
                 const char *script, double narrowest);

/* The first case of a panel. */
const struct result_case *frame_case(const struct frame *frame, size_t panel);

/* These return the entry's number, counted from 1. `label` must last until the frame ends. The last
 * two turn to grey where the style asks for it. */
size_t frame_legend(struct frame *frame, const char *label, struct pen pen);
size_t frame_legend_strategy(struct frame *frame, const char *strategy, bool with_line);
size_t frame_legend_fill(struct frame *frame, const char *label, struct pen pen, size_t nth);

/* The strategy's line in colour, and its fill in the frame's style. */
struct pen frame_strategy_line(const struct frame *frame, const char *strategy);
struct pen frame_strategy_fill(const struct frame *frame, const char *strategy);

/* To be called for each area of the data that is filled. */
void frame_use_fill(struct frame *frame, struct pen pen);

/* Between the margins. */
double frame_plot_width(const struct frame *frame);

/* Once the legend, the margins and the boxes' heights are known: writes all that stands above the
 * panels, and places those. `what` is what the figure shows, as in "time by piece size". */
void frame_lay_out(struct frame *frame, const char *what);

/* Adds the figure to the gallery. `key` is the caption's part that says how to read it, or all of
 * the caption where there is no sweep. */
void frame_end(struct frame *frame, const char *key);
