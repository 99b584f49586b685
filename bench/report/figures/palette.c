#include "report/figures/palette.h"

#include "analysis/pair.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/glossary.h"

#include <stdint.h>

static const char *const colours[HUES] = {
    [HUE_BLUE] = "#0072b2",    [HUE_VERMILION] = "#d55e00", [HUE_GREEN] = "#009e73",
    [HUE_ORANGE] = "#e69f00",  [HUE_SKY] = "#56b4e9",       [HUE_PINK] = "#cc79a7",
    [HUE_INDIGO] = "#332288",  [HUE_WINE] = "#882255",      [HUE_OLIVE] = "#999933",
    [HUE_PINE] = "#225522",    [HUE_PURPLE] = "#aa4499",    [HUE_SAND] = "#ddcc77",
    [HUE_GREY] = "#777777",    [HUE_BLACK] = "#000000",     [HUE_LIME] = "#77c022",
    [HUE_BROWN] = "#7a4a14",   [HUE_TEAL] = "#11747d",      [HUE_ROSE] = "#ee8877",
    [HUE_VIOLET] = "#8877ee",  [HUE_OCHRE] = "#a67c00",     [HUE_RED] = "#bb1111",
    [HUE_MAGENTA] = "#ee3377", [HUE_TURQUOISE] = "#22c5bb", [HUE_ULTRAMARINE] = "#2233ee",
};

static const double line_weight = 1.2;

const struct pen palette_reference_point = {"#b3b3b3", MARKER_CIRCLE};
const struct pen palette_band = {"#ebebeb"};
const struct pen palette_limit = {"#999999", .dash = 2, .weight = 1.2};
const struct pen palette_requested = {"#0072b2"};
const struct pen palette_wasted = {"#e69f00"};
const struct pen palette_trend_point = {"#0072b2", MARKER_CIRCLE};
const struct pen palette_trend_level = {"#d55e00", .weight = 2};

static const struct palette_entry *entry_of(const struct palette *palette, const char *suite,
                                            const char *name, size_t length)
{
    FOR_EACH (entry, palette->entries, palette->count)
        if (strncmp(entry->name, name, length) == 0 && !entry->name[length] &&
            text_equal(entry->suite, suite))
            return entry;
    return NULL;
}

/* How much a look has in common with another. A whole likeness outweighs any number of parts. */
static size_t likeness(struct look a, struct look b)
{
    const bool hue = a.hue == b.hue, marker = a.marker == b.marker;
    return hue && marker ? 1000 : (size_t)(hue + marker);
}

/* Those in the result count for more than the rest of the suite's table, with which a reader may
 * still mix it up. */
static size_t crowding(const struct palette *palette, const char *suite, struct look look)
{
    const struct suite *known = glossary_suite(suite);
    size_t sum = 0;
    FOR_EACH (entry, palette->entries, palette->count)
        sum += text_equal(entry->suite, suite) ? 8 * likeness(entry->look, look) : 0;
    for (size_t i = 0; known && known->strategies[i].name; i++)
        sum += likeness(known->strategies[i].look, look);
    return sum;
}

/* The least crowded look, of that hue unless it is HUE_ANY. */
static struct look free_look(const struct palette *palette, const char *suite, enum hue wanted)
{
    struct look best = {0};
    size_t least = SIZE_MAX;
    for (enum hue hue = HUE_ANY + 1; hue < HUES; hue++) {
        for (enum marker marker = MARKERS - 1; marker && (!wanted || hue == wanted); marker--) {
            const size_t sum = crowding(palette, suite, (struct look){hue, marker});
            best = sum < least ? (struct look){hue, marker} : best;
            least = size_min(sum, least);
        }
    }
    return best;
}

static void add_row(struct palette *palette, const char *suite, const char *name)
{
    if (palette->count == (size_t)HUES * MARKERS || entry_of(palette, suite, name, strlen(name)))
        return;
    const struct strategy *known = glossary_strategy(suite, name);
    palette->entries = memory_extend(palette->entries, palette->count, sizeof *palette->entries);
    palette->entries[palette->count++] =
        (struct palette_entry){suite, name, known ? known->look : (struct look){0}};
}

struct palette palette_of(const struct result *result)
{
    struct palette palette = {0};
    FOR_EACH (c, result->cases, result->case_count)
        FOR_EACH (row, c->rows, c->row_count)
            add_row(&palette, c->suite, row->name);

    /* Variants come last, when those that they follow have their hues. */
    for (int variants = 0; variants < 2; variants++) {
        for (size_t i = 0; i < palette.count; i++) {
            struct palette_entry *entry = &palette.entries[i];
            const char *at = strstr(entry->name, PAIR_SUFFIX);
            const struct palette_entry *original =
                at ? entry_of(&palette, entry->suite, entry->name, (size_t)(at - entry->name))
                   : NULL;
            entry->variant = original != NULL;
            if (!entry->look.hue && entry->variant == variants)
                entry->look =
                    free_look(&palette, entry->suite, original ? original->look.hue : HUE_ANY);
        }
    }
    return palette;
}

struct palette palette_of_runs(const char *suite, struct names labels)
{
    static const struct look looks[] = {
        {HUE_GREY, MARKER_OPEN_CIRCLE}, {HUE_BLUE, MARKER_CIRCLE},
        {HUE_VERMILION, MARKER_SQUARE}, {HUE_GREEN, MARKER_TRIANGLE},
        {HUE_ORANGE, MARKER_DIAMOND},   {HUE_PURPLE, MARKER_CROSS}};
    struct palette palette = {memory_new(labels.count, sizeof *palette.entries)};
    for (size_t i = 0; i < labels.count; palette.count = ++i)
        palette.entries[i] = (struct palette_entry){
            suite, labels.items[i],
            i < COUNT_OF(looks) ? looks[i] : free_look(&palette, suite, HUE_ANY)};
    return palette;
}

struct pen palette_strategy(const struct palette *palette, const char *suite, const char *name)
{
    const struct palette_entry *entry = entry_of(palette, suite, name, strlen(name));
    const struct look look = entry ? entry->look : (struct look){HUE_GREY, MARKER_PLUS};
    return (struct pen){colours[look.hue], (int)look.marker, entry && entry->variant, line_weight};
}

struct pen palette_phase(const char *suite, const char *name, size_t place)
{
    const struct phase *phase = glossary_phase(suite, name);
    return (struct pen){colours[phase && phase->hue ? phase->hue : HUES - 1 - place % (HUES - 1)]};
}

struct pen palette_grey_fill(size_t nth)
{
    static const char *const shades[] = {"#ffffff", "#a6a6a6", "#ffffff", "#d9d9d9", "#bfbfbf"};
    static const int hatches[] = {4, 0, 1, 5, 2, 6, 7};
    return (struct pen){shades[nth % COUNT_OF(shades)], .hatch = hatches[nth % COUNT_OF(hatches)]};
}

struct pen palette_grey_line(struct pen pen, const struct pen *others, size_t count)
{
    static const char *const shades[] = {"#222222", "#808080"};
    size_t uses[MARKERS] = {0};
    FOR_EACH (other, others, count)
        uses[other->marker]++;
    for (int marker = MARKERS - 1; marker > 0; marker--)
        pen.marker = uses[marker] < uses[pen.marker] ? marker : pen.marker;

    /* The dash that is least used, above all with that marker. */
    size_t dashes[PALETTE_DASHES] = {0};
    FOR_EACH (other, others, count)
        dashes[other->dash] += other->marker == pen.marker ? count : 1;
    pen.dash = 0;
    for (int dash = 1; dash < PALETTE_DASHES; dash++)
        pen.dash = dashes[dash] < dashes[pen.dash] ? dash : pen.dash;
    pen.colour = shades[uses[pen.marker] % COUNT_OF(shades)];
    return pen;
}

struct pen palette_reference(bool grey)
{
    return grey ? (struct pen){"#b3b3b3", .weight = 3.5}
                : (struct pen){"#1f2328", .dash = 3, .weight = line_weight};
}
