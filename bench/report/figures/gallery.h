/* The figures of a report: their folder, their names, and drawing them all. */
#pragma once

#include "analysis/sweep.h"

struct figure {
    char *name;
    char *caption;
    bool drawn;
};

struct gallery {
    char *folder;
    struct figure *figures;
    size_t count;
    struct names stems;
    bool failed; /* then `error` has the first cause */
    struct error error;
};

/* A start for files' names, made from any text and given out only once. It is the gallery's. */
const char *gallery_stem(struct gallery *gallery, const char *text);

/* The figure is to be saved under that name in the gallery's folder. */
void gallery_add(struct gallery *gallery, const char *name, const char *caption);

/* Draws every figure as SVG, and in each of `formats`, which ends with null. */
void gallery_draw(struct gallery *gallery, const char *const *formats);

void gallery_fail(struct gallery *gallery, const struct error *error);
void gallery_free(struct gallery *gallery);
