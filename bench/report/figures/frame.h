/* What all of a benchmark's figures have in common: a title, the GPU's name, a legend above the
 * data and a grid of panels. The other half is scripts/gnuplot/frame.gp. Lengths are in pixels. */
#pragma once

#include "report/figures/gallery.h"
#include "report/figures/palette.h"
#include "report/figures/plot.h"

enum { FRAME_MOST_PANELS = 6 };

/* What is drawn, and where it goes. */
struct subject {
    struct gallery *gallery;
    const struct sweep *sweep;
    const char *stem;
    const char *device;
};

/* Panels are groups of the sweep's cases, that differ only along these axes, which may be NO_AXIS.
 */
struct panels {
    const struct group *groups;
    size_t count;
    size_t along, across;
    size_t part; /* which of the figures that the panels fill, from 1 */
    size_t total;
};

struct margins {
    double left, right, top, bottom;
    double axis; /* left of a whole row of panels, for a side axis that they share */
};

struct frame {
    const struct subject *subject;
    struct panels panels;
    struct plot plot;
    struct names legend;
    struct pen *looks;
    struct margins margins; /* around each panel's axes */
    double plot_height;
    size_t columns; /* of panels */
};

void frame_begin(struct frame *frame, const struct subject *subject, struct panels panels,
                 const char *kind);

/* The entry's number, counted from 1. `label` must last until the frame ends. */
size_t frame_legend(struct frame *frame, const char *label, struct pen look);

double frame_text_width(const char *text);

/* Between the margins. */
double frame_plot_width(const struct frame *frame);

/* Saves the figure, and adds it to the gallery. The title is the benchmark's name and `what`. */
void frame_end(struct frame *frame, const char *script, const char *what, const char *caption);

/* Sets an element to a label, cut short if it is too long for a figure. Returns its width. */
double frame_label_at(struct frame *frame, const char *variable, size_t index, const char *label);
