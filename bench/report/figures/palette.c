#include "report/figures/palette.h"

#include "base/memory.h"
#include "base/random.h"
#include "report/prose/glossary.h"

static const char *const colours[] = {
    [HUE_BLUE] = "#0072b2",   [HUE_VERMILION] = "#d55e00", [HUE_GREEN] = "#009e73",
    [HUE_ORANGE] = "#e69f00", [HUE_SKY] = "#56b4e9",       [HUE_PINK] = "#cc79a7",
    [HUE_INDIGO] = "#332288", [HUE_WINE] = "#882255",      [HUE_OLIVE] = "#999933",
    [HUE_PINE] = "#225522",   [HUE_PURPLE] = "#aa4499",    [HUE_SAND] = "#ddcc77",
    [HUE_GREY] = "#777777",
};

enum { STROKED_MARKERS = 3 };

const struct pen palette_reference = {"#1f2328", PEN_DASHES};
const struct pen palette_band = {"#e4e7eb", PEN_SWATCH};
const struct pen palette_requested = {"#0072b2", PEN_SWATCH};
const struct pen palette_wasted = {"#e69f00", PEN_SWATCH};

static struct pen spare(const char *name)
{
    static const char *const spare_colours[] = {"#997700", "#ee3377", "#663333", "#6699cc",
                                                "#cc6677"};
    uint64_t hash = 0;
    for (; *name; name++)
        hash = random_at(hash, (unsigned char)*name);
    return (struct pen){spare_colours[hash % COUNT_OF(spare_colours)],
                        1 + (int)(hash % STROKED_MARKERS)};
}

struct pen palette_strategy(const char *suite, const char *name)
{
    const struct strategy *strategy = glossary_strategy(suite, name);
    return strategy && strategy->look.hue
               ? (struct pen){colours[strategy->look.hue], (int)strategy->look.marker}
               : spare(name);
}

struct pen palette_phase(const char *suite, const char *name)
{
    const struct phase *phase = glossary_phase(suite, name);
    return (struct pen){phase && phase->hue ? colours[phase->hue] : spare(name).colour, PEN_SWATCH};
}
