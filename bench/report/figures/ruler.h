/* An axis of a panel: its range, its ticks and their labels, and the room that those take. */
#pragma once

#include "report/figures/frame.h"

struct ruler {
    double low, high;
    bool logarithmic;
    bool irregular; /* no label can be guessed from its neighbours */
    char *title;
    struct tick {
        double at;
        char *label;
    } * ticks; /* rising */
    size_t count;
};

/* Takes over the label. */
void ruler_add(struct ruler *ruler, double at, char *label);
void ruler_free(struct ruler *ruler);

/* How far along the value lies, from 0 to 1. */
double ruler_share(const struct ruler *ruler, double value);

/* How far the labels at the ends may reach past an axis along the bottom. */
enum { RULER_OVERHANG = 12 };

/* The room that the ruler needs below a panel of that width, or beside one of that height. */
double ruler_depth(const struct ruler *ruler, double width);
double ruler_breadth(const struct frame *frame, const struct ruler *ruler, double height);

/* These set up a panel that has been laid out. Labels that would collide are wrapped, turned or
 * thinned out. One beside the panel has none unless `breadth` is given. */
void ruler_below(struct frame *frame, size_t panel, const struct ruler *ruler);
void ruler_beside(struct frame *frame, size_t panel, const struct ruler *ruler, double breadth);
