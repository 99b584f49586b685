/* A figure drawn by gnuplot. Its folder gets NAME.dat, NAME.gp and the picture, and
 * `gnuplot NAME.gp` there draws it again. NAME.gp holds the variables set here, then the shipped
 * scripts style.gp and SCRIPT.gp. Users' text reaches gnuplot only through those variables. */
#pragma once

#include "base/error.h"

#include <stdio.h>

struct plot {
    char *folder, *name;
    FILE *data; /* the caller writes NAME.dat here, and the script reads it as `data` */
    FILE *variables;
    char *data_text, *variables_text;
    size_t data_length, variables_length;
};

/* Whether gnuplot can be run. If not, the error says what to install. */
bool plot_available(struct error *error);

/* Any text as part of a file's name: at most 60 small letters, digits and dashes, never none.
 * A long text loses its middle. */
char *plot_name(const char *text);

/* `name` is made of what plot_name gives. The plot must not move until it is saved. */
void plot_begin(struct plot *plot, const char *folder, const char *name);

/* These set a variable, or an array counted from 1. The size of an empty array is 1. */
void plot_text(struct plot *plot, const char *variable, const char *text);
void plot_number(struct plot *plot, const char *variable, double number);
void plot_array(struct plot *plot, const char *variable, size_t count);

/* These set an array's element; `index` counts from 0. */
void plot_text_at(struct plot *plot, const char *variable, size_t index, const char *text);
void plot_number_at(struct plot *plot, const char *variable, size_t index, double number);

/* Writes NAME.dat and NAME.gp, and ends the plot. The scripts, which end with null, are run in
 * turn: "lines" is scripts/gnuplot/lines.gp. */
bool plot_save(struct plot *plot, const char *const *scripts, struct error *error);

/* Draws a saved plot as NAME.svg, NAME.png or NAME.pdf. Threads may call this side by side. */
bool plot_draw(const char *folder, const char *name, const char *format, struct error *error);
