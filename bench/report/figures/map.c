/* The winner of each case over two swept parameters. A cell has a strip along its top, shared out
 * among those that tie, and its text below that, on one tint. */
#include "report/figures/figures.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scale.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { MOST_CELLS_A_SIDE = 32, MOST_NAMED = 3, TALLEST = 640, NARROWEST_CELL = 62 };
enum { STRIP = 10, PADDING = 3 };

struct cell {
    size_t panel;
    double x, y;
    const struct result_case *c;
};

struct map {
    struct frame frame;
    struct places xs, ys;
    struct cell *cells;
    size_t count;
    struct names baselines; /* of the speed-ups shown */
    bool any_unopposed, any_mark;
    double cell_width;
    size_t lines; /* of text in a cell */
};

static void add_cell(struct map *map, struct cell cell)
{
    struct frame *frame = &map->frame;
    const struct result_case *c = cell.c;
    const bool alone = sweep_unopposed(frame->subject->sweep, c);
    if (isnan(cell.x + cell.y) || !(alone || sweep_winner(frame->subject->sweep, c, USE_REPEATED)))
        return;
    map->any_unopposed |= alone;
    if (!alone && c->verdict.baseline)
        names_add(&map->baselines, c->verdict.baseline);
    map->cells = memory_extend(map->cells, map->count, sizeof cell);
    map->cells[map->count++] = cell;

    const struct winners winners = c->verdict.repeated;
    for (size_t i = 0; i < winners.count; i++) {
        const struct pen pen = frame_strategy_fill(frame, winners.names[i]);
        frame_legend(frame, subject_name(frame->subject, winners.names[i]), pen);
        frame_use_fill(frame, pen);
        fprintf(frame->plot.data, "%zu %.5f %.5f %zu %zu 0x%s %d %g\n", cell.panel + 1, cell.x,
                cell.y, i + 1, winners.count, pen.colour + 1, pen.hatch, c->verdict.speedup.median);
    }
}

/* As the text of a cell, or with no lines if it would not fit whole. */
static struct block fitted(const struct map *map, const char *text, enum face face, size_t lines)
{
    struct block block = typeset(text, face, map->cell_width - 2 * PADDING, lines);
    if (block.marred)
        block_free(&block);
    return block;
}

/* Who wins: by name if that fits in so many lines, or else as a tie. */
static struct block winners_text(const struct map *map, struct winners winners, size_t lines)
{
    char *names = NULL, *tie = text_format("%zu-way tie", winners.count);
    for (size_t i = 0; i < winners.count; i++)
        text_append(&names, "%s%s", i ? ", " : "",
                    subject_name(map->frame.subject, winners.names[i]));
    const char *choices[] = {names, tie, "tie"};
    struct block block = {0};
    for (size_t i = 0; !block.count && i < (winners.count > 1 ? COUNT_OF(choices) : 1); i++)
        block = fitted(map, choices[i], FACE_PLAIN, lines);
    free(tie);
    free(names);
    return block;
}

static struct block merit_text(const struct map *map, const struct result_case *c)
{
    const struct sweep *sweep = map->frame.subject->sweep;
    const struct row *winner = sweep_winner(sweep, c, USE_REPEATED);
    const struct row *baseline = case_ranked_row(c, c->verdict.baseline);
    if (!winner)
        return fitted(map, "alone", FACE_BOLD, 1);
    if (series_is_signed(c->rank_by) || !baseline)
        return fitted(map, units_time(row_median(winner, c->rank_by)).text, FACE_BOLD, 1);
    return fitted(map, phrase_speedup(c, winner, baseline).text, FACE_BOLD, 1);
}

static double cell_height(const struct map *map)
{
    return STRIP + 2 * PADDING + LINE_PITCH * (double)map->lines;
}

/* Gives the cells as many lines as their texts need, and the figure's height allows. */
static void size_cells(struct map *map)
{
    map->cell_width = frame_plot_width(&map->frame) / (double)map->xs.shown;
    map->lines = 0;
    FOR_EACH (cell, map->cells, map->count) {
        struct block names = winners_text(map, cell->c->verdict.repeated, MOST_NAMED);
        struct block merit = merit_text(map, cell->c);
        map->lines = size_max(map->lines, names.count + merit.count);
        block_free(&names);
        block_free(&merit);
    }
    while (map->lines && cell_height(map) * (double)map->ys.shown > TALLEST)
        map->lines--;
}

static void write_cell(struct map *map, const struct cell *cell)
{
    struct plot *plot = &map->frame.plot;
    const struct box box = map->frame.boxes[cell->panel];
    const struct block merit = merit_text(map, cell->c);
    const struct block names =
        winners_text(map, cell->c->verdict.repeated, map->lines - merit.count);
    const double x = box.left + box.width * ruler_share(&map->xs.ruler, cell->x);
    const double middle = box.top + box.height * (1 - ruler_share(&map->ys.ruler, cell->y));
    const double top = middle + (STRIP - names.height - merit.height) / 2;
    map->any_mark |= merit.count && strstr(*merit.lines, PHRASE_PAIRED_MARK);
    plot_label(plot, names, ANCHOR_CENTRE, x, top);
    plot_label(plot, merit, ANCHOR_CENTRE, x, top + names.height);
}

static char *what_of(const struct map *map)
{
    const struct result_case *c = map->frame.subject->sweep->cases;
    char *clock = phrase_clock(c),
         *what = text_format("winner on %s", c->by_memory ? "memory" : clock);
    if (!series_is_signed(c->rank_by))
        text_append(&what, ", and its speed-up over %s",
                    map->baselines.count == 1
                        ? subject_name(map->frame.subject, map->baselines.items[0])
                        : "the baseline");
    free(clock);
    return what;
}

static void lay_out(struct map *map)
{
    struct frame *frame = &map->frame;
    const double rows = (double)map->ys.shown;
    /* The room for the rows' labels and the cells' height depend on each other. */
    double height = rows * (STRIP + 2 * LINE_PITCH);
    for (int pass = 0; pass < 2; pass++) {
        frame->margins.left =
            fmax(frame->margins.left, ruler_breadth(frame, &map->ys.ruler, height));
        size_cells(map);
        height = fmax(rows * cell_height(map), 80);
    }
    frame->margins.left = fmax(frame->margins.left, ruler_breadth(frame, &map->ys.ruler, height));
    map->cell_width = frame_plot_width(frame) / (double)map->xs.shown;
    frame->margins.bottom = ruler_depth(&map->xs.ruler, frame_plot_width(frame));
    for (size_t i = 0; i < frame->panels.count; i++)
        frame->boxes[i].height = height;

    char *what = what_of(map);
    frame_lay_out(frame, what);
    free(what);
    for (size_t i = 0; i < frame->panels.count; i++) {
        ruler_below(frame, i, &map->xs.ruler);
        ruler_beside(frame, i, &map->ys.ruler, frame->margins.left);
    }
    for (size_t i = 0; map->lines && i < map->count; i++)
        write_cell(map, &map->cells[i]);
    plot_number(&frame->plot, "unit_x",
                (map->xs.ruler.high - map->xs.ruler.low) / frame->boxes->width);
    plot_number(&frame->plot, "unit_y", (map->ys.ruler.high - map->ys.ruler.low) / height);
    plot_number(&frame->plot, "cell_width", map->cell_width);
    plot_number(&frame->plot, "cell_height", height / rows);
    plot_number(&frame->plot, "strip", map->lines ? STRIP : height / rows - 2);
}

static char *key_of(const struct map *map)
{
    char *key = text_copy("Each cell names the winner of a case by the median; there are no error "
                          "bars. A winner must be at least 2% ahead with 95% confidence; "
                          "strategies that tie share the cell's colour strip.");
    if (map->any_unopposed)
        text_append(&key, " A strategy marked \"alone\" was the only one that ran in that case.");
    if (map->xs.shown < map->xs.swept || map->ys.shown < map->ys.swept)
        text_append(&key, " Only %zu by %zu of the values swept are drawn.", map->xs.shown,
                    map->ys.shown);
    if (map->any_mark)
        text_append(&key, " " PHRASE_PAIRED_NOTE);
    return key;
}

void figure_map(const struct subject *subject, struct panels panels)
{
    const struct sweep *sweep = subject->sweep;
    const struct axis *along = &sweep->axes[panels.along], *across = &sweep->axes[panels.across];
    const double wanted = 90 + NARROWEST_CELL * (double)along->levels.count;
    struct map map = {0};
    struct frame *frame = &map.frame;
    frame_begin(frame, subject, panels, "map", fmax(wanted, 300));
    frame->margins = (struct margins){.right = RULER_OVERHANG, .top = 8};
    /* A page has more room downwards. */
    if (wanted > frame_plot_width(frame) && across->levels.count < along->levels.count) {
        along = across;
        across = &sweep->axes[panels.along];
    }
    map.xs = scale_places(sweep, (size_t)(along - sweep->axes), NULL, MOST_CELLS_A_SIDE, false);
    map.ys = scale_places(sweep, (size_t)(across - sweep->axes), NULL, MOST_CELLS_A_SIDE, false);

    fputs("# panel, x, y, which winner, of how many, colour, hatch, speed-up\n", frame->plot.data);
    for (size_t panel = 0; panel < panels.count; panel++) {
        for (size_t i = 0; i < panels.groups[panel].count; i++) {
            const size_t c = panels.groups[panel].items[i];
            add_cell(&map, (struct cell){panel, map.xs.of_level[along->level_of[c]],
                                         map.ys.of_level[across->level_of[c]], &sweep->cases[c]});
        }
    }
    lay_out(&map);
    char *key = key_of(&map);
    frame_end(frame, key);
    free(key);
    free(map.baselines.items);
    free(map.cells);
    places_free(&map.xs);
    places_free(&map.ys);
}
