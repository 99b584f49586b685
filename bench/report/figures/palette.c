#include "report/figures/palette.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#define BLUE "#0072b2"
#define VERMILION "#d55e00"
#define GREEN "#009e73"
#define ORANGE "#e69f00"
#define SKY "#56b4e9"
#define PINK "#cc79a7"
#define INDIGO "#332288"
#define WINE "#882255"
#define OLIVE "#999933"
#define PINE "#225522"
#define PURPLE "#aa4499"
#define SAND "#ddcc77"
#define GREY "#777777"

/* gnuplot's point types. Each shape is followed by the same shape filled. */
enum { PLUS = 1, SQUARE = 4, CIRCLE = 6, TRIANGLE = 8, WEDGE = 10, DIAMOND = 12, PENTAGON = 14 };
enum { FILLED = 1, STROKED_SHAPES = 3 };

const struct look palette_reference = {"#1f2328", MARKER_DASHES};
const struct look palette_band = {"#e4e7eb", MARKER_SWATCH};
const struct look palette_requested = {BLUE, MARKER_SWATCH};
const struct look palette_wasted = {ORANGE, MARKER_SWATCH};

struct entry {
    const char *name;
    struct look look;
};

static const struct entry strategies[] = {
    {"split", {BLUE, CIRCLE + FILLED}},
    {"split-sync", {SKY, CIRCLE}},
    {"streams", {INDIGO, PENTAGON}},
    {"merged", {PINK, DIAMOND + FILLED}},
    {"merged-blind", {SAND, DIAMOND + FILLED}},
    {"pack", {ORANGE, WEDGE + FILLED}},
    {"pipeline", {GREEN, TRIANGLE + FILLED}},
    {"kernel", {VERMILION, SQUARE + FILLED}},
    {"batch", {WINE, PENTAGON + FILLED}},
    {"graph", {GREY, TRIANGLE}},
    {"2d", {OLIVE, WEDGE}},
    {"register", {PINE, DIAMOND}},

    {"separate", {BLUE, CIRCLE + FILLED}},
    {"single", {VERMILION, SQUARE + FILLED}},
    {"async", {SKY, TRIANGLE}},
    {"pool", {GREEN, TRIANGLE + FILLED}},
    {"cached", {ORANGE, WEDGE + FILLED}},
    {"vmm", {INDIGO, PENTAGON}},
    {"register-huge", {PURPLE, DIAMOND + FILLED}},

    {"linear", {BLUE, CIRCLE + FILLED}},
    {"pitched", {VERMILION, SQUARE + FILLED}},
    {"repitch", {ORANGE, SQUARE}},
    {"padded", {GREEN, TRIANGLE + FILLED}},
    {"rows", {INDIGO, DIAMOND}},
    {"rows-single", {PINK, DIAMOND + FILLED}},
    {"chunks", {SKY, WEDGE + FILLED}},

    {"explicit", {BLUE, CIRCLE + FILLED}},
    {"explicit-pinned", {SKY, CIRCLE}},
    {"explicit-overlap", {INDIGO, PENTAGON + FILLED}},
    {"zero-copy", {GREEN, TRIANGLE + FILLED}},
    {"managed", {VERMILION, SQUARE + FILLED}},
    {"managed-prefetch", {ORANGE, SQUARE}},
    {"managed-advise", {PINK, DIAMOND + FILLED}},
    {"system", {GREY, WEDGE}},
};

static const struct entry phases[] = {
    {"alloc", {BLUE, MARKER_SWATCH}},   {"work", {ORANGE, MARKER_SWATCH}},
    {"free", {SKY, MARKER_SWATCH}},     {"write", {GREY, MARKER_SWATCH}},
    {"upload", {BLUE, MARKER_SWATCH}},  {"kernel", {ORANGE, MARKER_SWATCH}},
    {"download", {SKY, MARKER_SWATCH}}, {"read", {SAND, MARKER_SWATCH}},
};

static struct look look_up(const struct entry *entries, size_t count, const char *name)
{
    static const char *const spare_colours[] = {"#997700", "#ee3377", "#663333", "#6699cc",
                                                "#cc6677"};
    for (size_t i = 0; i < count; i++)
        if (text_equal(entries[i].name, name))
            return entries[i].look;
    uint64_t hash = 0;
    for (; *name; name++)
        hash = random_at(hash, (unsigned char)*name);
    return (struct look){spare_colours[hash % COUNT_OF(spare_colours)],
                         PLUS + (int)(hash % STROKED_SHAPES)};
}

struct look palette_strategy(const char *name)
{
    return look_up(strategies, COUNT_OF(strategies), name);
}

struct look palette_phase(const char *name)
{
    return (struct look){look_up(phases, COUNT_OF(phases), name).colour, MARKER_SWATCH};
}
