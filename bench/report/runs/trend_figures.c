/* A row's time or memory over many runs: a point per run, a line per level and a band at each
 * step. */
#include "report/runs/trends.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/scale.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

enum { HEIGHT = 190, TICK_SPACING = 28, LEAST_POINT_SPACING = 5, MARK_GAP = 8 };

static const struct {
    const char *what, *unit;
    enum quantity quantity;
} kinds[] = {[TREND_TIME] = {"time", "microseconds", QUANTITY_US},
             [TREND_MEMORY] = {"reserved memory", "bytes", QUANTITY_BYTES}};

static const char *date_of(const struct run_set *run_set, size_t run)
{
    return result_text(&run_set->runs[run].result, "date");
}

/* A run goes by its commit, or else by its day, or by its hour where all are of one day. */
static struct ruler runs_ruler(const struct run_set *run_set)
{
    enum { DAY = sizeof "2026-01-01" - 1 };
    const size_t count = run_set->run_count;
    const char *first = date_of(run_set, 0), *last = date_of(run_set, count - 1);
    const bool one_day = strncmp(first, last, DAY) == 0;
    struct ruler ruler = {-0.5, (double)count - 0.5};
    bool any_commit = false;
    for (size_t i = 0; i < count; i++) {
        char *commit = trends_commit(&run_set->runs[i]);
        const char *date = date_of(run_set, i);
        any_commit |= commit != NULL;
        ruler_add(&ruler, (double)i,
                  commit                          ? commit
                  : one_day && strlen(date) > DAY ? text_format("%.5s", date + DAY + 1)
                                                  : text_format("%.*s", DAY, date));
    }
    ruler.title = text_format("%s, %.*s", any_commit ? "commits" : "runs", DAY, first);
    if (!one_day)
        text_append(&ruler.title, " to %.*s", DAY, last);
    return ruler;
}

static struct span write_points(FILE *data, const struct trend *trend)
{
    struct span span = {0};
    fprintf(data, "# run, its %s, their 95%% bounds, the level\n", kinds[trend->kind].unit);
    FOR_EACH (level, trend->levels, trend->level_count) {
        for (size_t i = level->points.first; i < level->points.first + level->points.count; i++) {
            const struct estimate point = trend_point(trend, i);
            fprintf(data, "%zu %.9g %.9g %.9g %.9g\n", trend->points[i]->run, point.median,
                    point.low, point.high, level->value);
            span_add_estimate(&span, point);
            /* A span has no other way to hold 0, which a logarithmic axis would lose. */
            span_add(&span, point.median == 0 ? -1e-9 : NAN);
        }
        fputc('\n', data);
    }
    return span;
}

/* Above each band stands the step's ratio, where there is room; the latest has the first claim. */
static void write_steps(struct frame *frame, const struct run_set *run_set,
                        const struct trend *trend, const struct ruler *runs)
{
    const struct box box = frame->boxes[0];
    double room = box.width + RULER_OVERHANG;
    for (const struct level *level = &trend->levels[trend->level_count - 1]; level > trend->levels;
         level--) {
        const struct stretch at = level->points;
        const size_t run = trend->points[at.first]->run;
        const double from = ruler_share(runs, (double)trend->points[at.earliest - 1]->run);
        const double to = ruler_share(runs, (double)trend->points[at.latest]->run);
        const double widening = fmax(2 / box.width - (to - from), 0) / 2;
        text_append(frame->axes, "; evaluate band(%.5f, %.5f)", from - widening, to + widening);

        char *commit = trends_commit(&run_set->runs[run]);
        char *text =
            text_format("%s%s%s", isinf(level->ratio) ? "from 0" : phrase_factor(level->ratio).text,
                        commit ? " at " : "", commit ? commit : "");
        struct block label = typeset(text, FACE_BOLD, box.width, 1);
        const double middle = box.width * (from + to) / 2;
        const double right = fmin(fmax(middle + label.width / 2, label.width), room);
        if (right > middle && right >= label.width) {
            room = right - label.width - MARK_GAP;
            plot_label(&frame->plot, label, ANCHOR_CENTRE, box.left + right - label.width / 2,
                       box.top - LINE_PITCH - 1);
        } else {
            block_free(&label);
        }
        free(text);
        free(commit);
    }
}

static char *caption_of_trend(const struct subject *subject, const struct trend *trend,
                              const char *what, const struct ruler *values)
{
    char *text = text_format("%s: %s. %s. %s", subject->title, what, subject->device,
                             trend->kind == TREND_TIME
                                 ? "Each run has its median and 95% confidence interval."
                                 : "Memory is counted at the peak, so there are no error bars.");
    if (trend->level_count > 1)
        text_append(&text, " A grey band marks a lasting change, which happened between the runs "
                           "at its two edges.");
    if (values->logarithmic || values->low > 0)
        text_append(&text, " The vertical scale %s.",
                    values->logarithmic ? "is logarithmic" : "does not start at zero");
    if (trend->offset_us > 0)
        text_append(&text, " " ROW_SUMMARY_OFFSET_NOTE);
    return text;
}

static void draw(const struct subject *subject, const struct run_set *run_set,
                 const struct trend *trend, struct ruler runs, bool for_phone)
{
    struct frame frame;
    const struct panels panel = {subject->stem, .count = 1, .for_phone = for_phone};
    frame_begin(&frame, subject, panel, "trend", 1);
    frame_legend(&frame, "run", palette_trend_point);
    frame_legend(&frame, "level", palette_trend_level);
    if (trend->level_count > 1)
        frame_legend(&frame, "step", palette_band);
    struct ruler values =
        scale_closely(write_points(frame.plot.data, trend), kinds[trend->kind].quantity,
                      HEIGHT / TICK_SPACING, kinds[trend->kind].what);
    frame.boxes->height = HEIGHT;
    frame.margins = (struct margins){.right = RULER_OVERHANG,
                                     .top = trend->level_count > 1 ? LINE_PITCH + 4 : 9,
                                     .axis = ruler_breadth(&frame, &values, HEIGHT)};
    /* Every run is named if there is room, though its name may then stand upright. */
    const double spacing = frame_plot_width(&frame) / (double)run_set->run_count;
    runs.irregular = spacing >= LINE_PITCH;
    frame.margins.bottom = ruler_depth(&runs, frame_plot_width(&frame));

    char *what = text_format("%s over %s", kinds[trend->kind].what,
                             units_count_of(trend->point_count, "run").text);
    frame_lay_out(&frame, what);
    ruler_below(&frame, 0, &runs);
    ruler_beside(&frame, 0, &values, frame.margins.axis);
    write_steps(&frame, run_set, trend, &runs);
    plot_number(&frame.plot, "crowded", spacing < LEAST_POINT_SPACING);
    plot_number(&frame.plot, "dot_size", fmin(spacing / 12, 1));
    char *caption = caption_of_trend(subject, trend, what, &values);
    frame_end(&frame, caption);
    free(caption);
    free(what);
    ruler_free(&values);
}

static size_t last_step(const struct trend *trend)
{
    const struct level *last = &trend->levels[trend->level_count - 1];
    return trend->level_count > 1 ? trend->points[last->points.first]->run : 0;
}

static int latest_step_first(const void *a, const void *b)
{
    const struct trend *x = *(const struct trend *const *)a, *y = *(const struct trend *const *)b;
    if (last_step(x) != last_step(y))
        return last_step(x) > last_step(y) ? -1 : 1;
    return (x > y) - (x < y);
}

void trends_figures(struct gallery *gallery, const struct history *history)
{
    const struct run_set *run_set = history->run_set;
    const struct trend **order = memory_new(history->trend_count, sizeof *order);
    size_t count = 0;
    FOR_EACH (trend, history->trends, history->trend_count)
        if (trend->kind == TREND_TIME || trend->level_count > 1)
            order[count++] = trend;
    qsort(order, count, sizeof *order, latest_step_first);

    struct ruler runs = runs_ruler(run_set);
    char *device = trends_device(run_set);
    for (size_t i = 0; i < count; i++) {
        const char *id = order[i]->track->id;
        char *name = text_format("%s%s", id, order[i]->kind == TREND_MEMORY ? " memory" : "");
        const struct subject subject = {gallery, .stem = gallery_stem(gallery, name), .title = id,
                                        .device = device};
        draw(&subject, run_set, order[i], runs, false);
        draw(&subject, run_set, order[i], runs, true);
        free(name);
    }
    free(device);
    ruler_free(&runs);
    free(order);
}
