#include "report/figures/figures.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scale.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { MOST_CELLS_A_SIDE = 32, ROW_HEIGHT = 52, TALLEST = 520 };

struct map {
    struct frame frame;
    struct names baselines; /* of the speed-ups shown */
    bool any_unopposed;
};

/* Whose colour the cell takes, and what is written on it. */
static void add_stripes(struct map *map, size_t panel, double x, double y, struct winners names,
                        const char *text)
{
    for (size_t i = 0; i < names.count; i++) {
        const struct pen look = {
            palette_strategy(map->frame.subject->sweep->cases->suite, names.names[i]).colour,
            PEN_SWATCH};
        fprintf(map->frame.plot.data, "%zu %.5f %.5f %zu %zu %zu \"%s\"\n", panel + 1, x, y, i + 1,
                names.count, frame_legend(&map->frame, names.names[i], look), text);
    }
}

static void add_cell(struct map *map, size_t panel, const struct result_case *c, double x, double y)
{
    const struct sweep *sweep = map->frame.subject->sweep;
    if (isnan(x + y))
        return;
    if (sweep_unopposed(sweep, c)) {
        add_stripes(map, panel, x, y, c->verdict.repeated, "alone");
        map->any_unopposed = true;
    } else if (sweep_winner(sweep, c, USE_REPEATED)) {
        add_stripes(map, panel, x, y, c->verdict.repeated,
                    phrase_factor(c->verdict.speedup.median).text);
        if (c->verdict.baseline)
            names_add(&map->baselines, c->verdict.baseline);
    }
}

void figure_map(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    const struct places xs = scale_places(sweep, panels.along, MOST_CELLS_A_SIDE, false);
    const struct places ys = scale_places(sweep, panels.across, MOST_CELLS_A_SIDE, false);
    const struct axis *along = &sweep->axes[panels.along], *across = &sweep->axes[panels.across];
    struct map map = {0};
    struct frame *frame = &map.frame;
    frame_begin(frame, subject, panels, "winners");
    fputs("# panel, x, y, which winner, of how many, its entry, speed-up\n", frame->plot.data);

    for (size_t panel = 0; panel < panels.count; panel++) {
        for (size_t i = 0; i < panels.groups[panel].count; i++) {
            const size_t c = panels.groups[panel].items[i];
            add_cell(&map, panel, &sweep->cases[c], xs.of_level[along->level_of[c]],
                     ys.of_level[across->level_of[c]]);
        }
    }
    frame->margins = (struct margins){
        .left = 36 + scale_levels(frame, "y", panels.across, ys), .right = 10, .top = 8};
    frame->plot_height = (double)size_min(ys.shown * ROW_HEIGHT, TALLEST);
    scale_bottom(frame, panels.along, xs);
    plot_number(&frame->plot, "cells_across", (double)xs.shown);
    plot_number(&frame->plot, "cells_up", (double)ys.shown);
    plot_number(&frame->plot, "swatch_strength", 0.4);

    char *clock = phrase_clock(sweep->cases);
    char *title = text_format("winner on %s, and its speed-up over %s", clock,
                              map.baselines.count == 1 ? map.baselines.items[0] : "the baseline");
    char *caption =
        text_copy("The winner of each case. A tie has a stripe for each strategy in it.");
    if (map.any_unopposed)
        text_append(&caption, " A strategy marked \"alone\" had no rival in that case.");
    if (xs.shown < along->levels.count || ys.shown < across->levels.count)
        text_append(&caption, " Only %zu by %zu of the values swept are drawn.", xs.shown,
                    ys.shown);
    frame_end(frame, "map", title, caption);
    free(caption);
    free(title);
    free(clock);
    free(map.baselines.items);
    free(xs.of_level);
    free(ys.of_level);
}
