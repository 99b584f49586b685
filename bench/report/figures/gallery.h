/* The figures of a report: which are wanted, their names, and drawing and saving them all. */
#pragma once

#include "report/figures/plot.h"
#include "report/figures/renames.h"
#include "report/figures/selection.h"

struct figure {
    char *name, *heading, *caption;
    struct plot plot;
    struct plot phone_plot; /* the same laid out for a narrow screen, or {0} */
    char *svg, *phone_svg;  /* null unless they have been drawn */
};

struct gallery {
    struct style style;
    struct selection wanted;
    struct renames renames;
    struct figure *figures;
    size_t count;
    struct names stems;
};

/* A start for files' names, made from any text and given out only once. It is the gallery's. */
const char *gallery_stem(struct gallery *gallery, const char *text);

/* Takes over the plot, which has been ended. */
void gallery_add(struct gallery *gallery, const char *name, const char *heading,
                 const char *caption, struct plot plot);

/* Saves each figure's script, data and caption as NAME.gp, NAME.dat and NAME.txt. Unless `formats`
 * is null, it also draws NAME.svg and each of them, which end with null. What gnuplot cannot draw
 * does not stop the rest; the error has the first cause. */
bool gallery_save(struct gallery *gallery, const char *folder, const char *const *formats,
                  struct error *error);

void gallery_free(struct gallery *gallery);
