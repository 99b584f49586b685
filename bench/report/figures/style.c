#include "report/figures/style.h"

#include "plan/keyword.h"

#include <math.h>
#include <stdlib.h>

enum { NARROWEST_MM = 60, WIDEST_MM = 600 };

static const double pixels_a_mm = 96 / 25.4, least_zoom = 0.8;

bool style_read_width(struct style *style, const char *text, struct error *error)
{
    static const struct {
        const char *name;
        double mm;
    } units[] = {{"mm", 1}, {"cm", 10}, {"in", 25.4}, {"pt", 25.4 / 72}, {NULL}};

    char *end;
    const double number = strtod(text, &end);
    const size_t unit = keyword_index(KEYWORDS(units), end);
    if (end == text || !units[unit].name)
        return error_set(error, "\"%.100s\" is not a length such as 85mm, 8.5cm, 3.3in or 240pt",
                         text);
    const double mm = number * units[unit].mm;
    if (!(mm >= NARROWEST_MM && mm <= WIDEST_MM))
        return error_set(error, "\"%.100s\" is not from %d to %d mm", text, NARROWEST_MM,
                         WIDEST_MM);
    style->pixels = mm * pixels_a_mm;
    return true;
}

double style_zoom(struct style style)
{
    return fmin(fmax(style.pixels / STYLE_USUAL_PIXELS, least_zoom), 1);
}

double style_width(struct style style)
{
    return style.pixels / style_zoom(style);
}
