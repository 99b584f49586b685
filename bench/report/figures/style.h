/* What the user chooses of how figures look. */
#pragma once

#include "base/error.h"

struct style {
    double pixels; /* the width, at 96 to the inch */
    bool grey;
    bool untitled; /* nothing stands above the legend that the caption says too */
};

enum { STYLE_USUAL_PIXELS = 760, STYLE_PHONE_PIXELS = 330 };

/* Whether a figure needs a second layout for a phone. */
static inline bool style_is_wide(struct style style)
{
    return style.pixels > 1.3 * STYLE_PHONE_PIXELS;
}

/* Reads a width such as "85mm", "3.3 in" or "240pt". */
bool style_read_width(struct style *style, const char *text, struct error *error);

/* Figures are laid out in units of which the text is 12 high. This is the pixels to one of them:
 * narrow figures shrink, but never so far that the text is under 7 pt. */
double style_zoom(struct style style);

/* The width in those units. */
double style_width(struct style style);
