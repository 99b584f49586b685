/* A figure as gnuplot is told it: variables, labels and data, which a shipped script then draws.
 * Users' text reaches gnuplot only as quoted strings. Places are in the units of style.h, from the
 * top left corner. */
#pragma once

#include "report/figures/style.h"
#include "report/figures/typeset.h"

#include <stdio.h>

struct plot {
    const char *script; /* "lines" is scripts/gnuplot/lines.gp */
    bool framed;        /* frame.gp comes before that */
    FILE *data;         /* the caller writes here, and the script reads it as `data` */
    FILE *variables, *labels;
    char *data_text, *variables_text, *labels_text; /* whole once the plot is ended */
    size_t lengths[3];
};

/* The plot must not move until it is ended. */
void plot_begin(struct plot *plot, const char *script, struct style style);
void plot_end(struct plot *plot);
void plot_free(struct plot *plot);

/* These set a variable, or an array counted from 1. The size of an empty array is 1. */
void plot_text(struct plot *plot, const char *variable, const char *text);
void plot_number(struct plot *plot, const char *variable, double number);
void plot_array(struct plot *plot, const char *variable, size_t count);

/* These set an array's element; `index` counts from 0. */
void plot_text_at(struct plot *plot, const char *variable, size_t index, const char *text);
void plot_number_at(struct plot *plot, const char *variable, size_t index, double number);

/* Which part of each line stands at the place given. */
enum anchor { ANCHOR_LEFT, ANCHOR_CENTRE, ANCHOR_RIGHT };

/* These two free the block. The second turns it to read upwards, with its first line at `left`. */
void plot_label(struct plot *plot, struct block block, enum anchor anchor, double x, double top);
void plot_upright_label(struct plot *plot, struct block block, enum anchor anchor, double left,
                        double y);

/* A thin upright line, from a label to what it names. */
void plot_leader(struct plot *plot, double x, double top, double bottom);
