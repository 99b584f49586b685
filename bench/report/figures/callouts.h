/* Names for the points of a panel, each where it covers nothing and is clearly its point's own. */
#pragma once

#include "report/figures/frame.h"

enum { POINT_RADIUS = 5 };

struct callouts {
    struct box panel;
    struct callout *all;
    struct obstacle *obstacles;
    size_t count, obstacle_count;
};

/* Points that hide each other are named together. */
void callouts_add(struct callouts *callouts, const char *name, struct box marker);

/* A guide is a line across the panel, which a name may cross if it has no other place. */
void callouts_avoid(struct callouts *callouts, struct box box, bool is_guide);

/* Frees them too. Where a name has no room at all, the legend must do. */
void callouts_write(struct callouts *callouts, struct plot *plot);
