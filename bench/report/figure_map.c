#include "report/figures.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/phrase.h"
#include "report/scale.h"

#include <stdlib.h>

enum { MOST_CELLS_A_SIDE = 32, ROW_HEIGHT = 52, TALLEST = 520 };

/* Returns the baseline, or null for a case without a winner. */
static const char *add_cell(struct frame *frame, size_t panel, const struct result_case *c,
                            double x, double y)
{
    const struct winners winners = sweep_winners(frame->subject->sweep, c, USE_REPEATED);
    if (isnan(x + y) || !winners.count)
        return NULL;
    for (size_t i = 0; i < winners.count; i++) {
        const struct look look = {palette_strategy(winners.names[i]).colour, MARKER_SWATCH};
        fprintf(frame->plot.data, "%zu %.5f %.5f %zu %zu %zu \"%s\"\n", panel + 1, x, y, i + 1,
                winners.count, frame_legend(frame, winners.names[i], look),
                phrase_factor(c->verdict.speedup.median).text);
    }
    return c->verdict.baseline;
}

void figure_map(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    const struct places xs = scale_places(sweep, panels.along, MOST_CELLS_A_SIDE, false);
    const struct places ys = scale_places(sweep, panels.across, MOST_CELLS_A_SIDE, false);
    const struct axis *along = &sweep->axes[panels.along], *across = &sweep->axes[panels.across];
    struct frame frame;
    frame_begin(&frame, subject, panels, "winners");
    fputs("# panel, x, y, which winner, of how many, its entry, speed-up\n", frame.plot.data);

    struct names baselines = {0};
    for (size_t panel = 0; panel < panels.count; panel++) {
        for (size_t i = 0; i < panels.groups[panel].count; i++) {
            const size_t c = panels.groups[panel].items[i];
            const char *baseline =
                add_cell(&frame, panel, &sweep->cases[c], xs.of_level[along->level_of[c]],
                         ys.of_level[across->level_of[c]]);
            if (baseline)
                names_add(&baselines, baseline);
        }
    }
    frame.margins = (struct margins){
        .left = 36 + scale_levels(&frame, "y", panels.across, ys), .right = 10, .top = 8};
    frame.plot_height = (double)size_min(ys.shown * ROW_HEIGHT, TALLEST);
    scale_bottom(&frame, panels.along, xs);
    plot_number(&frame.plot, "cells_across", (double)xs.shown);
    plot_number(&frame.plot, "cells_up", (double)ys.shown);
    plot_number(&frame.plot, "swatch_strength", 0.4);

    char *clock = phrase_clock(sweep->cases);
    char *title = text_format("winner on %s, and its speed-up over %s", clock,
                              baselines.count == 1 ? baselines.items[0] : "the baseline");
    char *caption =
        text_copy("The winner of each case. A tie has a stripe for each strategy in it.");
    if (xs.shown < along->levels.count || ys.shown < across->levels.count)
        text_append(&caption, " Only %zu by %zu of the values swept are drawn.", xs.shown,
                    ys.shown);
    frame_end(&frame, "map", title, caption);
    free(caption);
    free(title);
    free(clock);
    free(baselines.items);
    free(xs.of_level);
    free(ys.of_level);
}
