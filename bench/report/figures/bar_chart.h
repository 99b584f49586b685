/* Laying out horizontal bars in panels, each with a name and a note, whatever they measure. */
#pragma once

#include "report/figures/frame.h"
#include "report/figures/scale.h"

struct bars {
    struct frame frame;
    struct span spans[FRAME_MOST_PANELS];
    double places[FRAME_MOST_PANELS]; /* that each panel's bars and gaps take */
    struct bar *all;
    size_t count;
    size_t panel; /* of the bar in hand */
    bool has_ceiling, has_mark;
    bool text_above;
    bool of_ratios; /* which are dots, on a scale around 1 */
    double pitch;
};

void bar_chart_begin(struct bars *bars, const struct subject *subject, struct panels panels);

/* A stretch of the next bar in `bars->panel`, with an error bar if `to` has bounds. */
void bar_chart_segment(struct bars *bars, const struct row *row, struct pen pen, double from,
                       struct estimate to);

/* A segment that this entry of the legend explains. */
void bar_chart_part(struct bars *bars, const struct row *row, size_t entry, double from, double to);

/* Follows the bar's segments. Takes over the note. */
void bar_chart_add(struct bars *bars, const char *name, char *note);

/* Values that span more than the factor `widest_linear` get a log scale. Takes over the key. */
void bar_chart_end(struct bars *bars, enum quantity quantity, double widest_linear,
                   const char *what, const char *axis, char *key);
