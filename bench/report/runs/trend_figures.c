#include "report/runs/trends.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/conditions.h"
#include "report/figures/gallery.h"
#include "report/markup/escape.h"

#include <stdlib.h>

enum { MOST_TICS = 6, MOST_MARKS = 8, EDGE = 8, PLOT_HEIGHT = 360 };

static void set_tics(struct plot *plot, const struct run_set *run_set)
{
    const size_t count = size_min(run_set->run_count, MOST_TICS);
    plot_number(plot, "runs", (double)run_set->run_count);
    plot_number(plot, "tic_count", (double)count);
    plot_array(plot, "tic_run", count);
    plot_array(plot, "tic_date", count);
    for (size_t i = 0; i < count; i++) {
        const size_t run = i * (run_set->run_count - 1) / size_max(count - 1, 1);
        char *day = text_format("%.10s", result_text(&run_set->runs[run].result, "date"));
        day[strspn(day, "0123456789-")] = '\0';
        plot_number_at(plot, "tic_run", i, (double)run);
        plot_text_at(plot, "tic_date", i, day);
        free(day);
    }
}

static void set_marks(struct plot *plot, const struct run_set *run_set, const struct trend *trend)
{
    const size_t count = size_min(trend->level_count - 1, MOST_MARKS);
    plot_number(plot, "mark_count", (double)count);
    plot_array(plot, "mark_run", count);
    plot_array(plot, "mark_text", count);
    for (size_t i = 0; i < count; i++) {
        const struct level *level = &trend->levels[trend->level_count - count + i];
        const size_t run = trend->points[level->first]->run;
        const char *commit = result_label(&run_set->runs[run].result, "commit");
        char *text = text_format("%.2fx %.12s", level->summary.us / level[-1].summary.us,
                                 commit ? commit : "");
        plot_number_at(plot, "mark_run", i, (double)run);
        plot_text_at(plot, "mark_text", i, text);
        free(text);
    }
}

static void write_points(struct plot *plot, const struct trend *trend)
{
    double least = 0, most = 0;
    fputs("# run  us  level_us\n", plot->data);
    FOR_EACH (level, trend->levels, trend->level_count) {
        for (size_t i = level->first; i < level->first + level->count; i++) {
            const struct track_entry *point = trend->points[i];
            const double us = row_summary_raw_us(&point->summary);
            fprintf(plot->data, "%zu %.3f %.3f\n", point->run, us,
                    row_summary_raw_us(&level->summary));
            least = fmin(least, us);
            most = fmax(most, us);
        }
        fputc('\n', plot->data);
    }
    plot_number(plot, "least_us", least);
    plot_number(plot, "slowest_us", most > least ? most : 1);
}

static void add_figure(struct gallery *gallery, const struct run_set *run_set,
                       const struct trend *trend)
{
    const char *id = trend->track->id;
    const char *unreal = conditions_unreal(&run_set->runs[run_set->run_count - 1].result);
    char *gpu =
        text_format("%s%s%s", trends_gpu(run_set), unreal ? ", " : "", unreal ? unreal : "");
    const double room = style_width(gallery->style) - 2 * EDGE;
    const struct block heading = typeset(id, FACE_HEADING, room, 3);
    const struct block subheading = typeset(gpu, FACE_FAINT, room, 1);
    const double top = EDGE + heading.height + subheading.height + LINE_PITCH;

    struct plot plot;
    plot_begin(&plot, "trend", gallery->style);
    plot_label(&plot, heading, ANCHOR_LEFT, EDGE, EDGE);
    plot_label(&plot, subheading, ANCHOR_LEFT, EDGE, EDGE + heading.height);
    plot_number(&plot, "top", top);
    plot_number(&plot, "height", top + PLOT_HEIGHT);
    set_tics(&plot, run_set);
    set_marks(&plot, run_set, trend);
    write_points(&plot, trend);
    plot_end(&plot);

    char *caption = text_format("%s over %s. %s. Each point is the median of a run's rounds, "
                                "without error bars, and the line is the lasting level.",
                                id, units_count_of(trend->point_count, "run").text, gpu);
    if (trend->offset_us > 0)
        text_append(&caption, " " ROW_SUMMARY_OFFSET_NOTE);
    gallery_add(gallery, gallery_stem(gallery, id), id, caption, plot);
    free(caption);
    free(gpu);
}

static bool write_page(const struct history *history, const struct gallery *gallery,
                       const char *folder, struct error *error)
{
    struct output page;
    char *path = text_format("%s/history.md", folder);
    const bool opened = output_open(&page, path, error);
    free(path);
    if (!opened)
        return false;
    trends_markdown(page.stream, history);
    FOR_EACH (figure, gallery->figures, gallery->count) {
        if (!figure->svg)
            continue;
        fputs("![", page.stream);
        escape_markdown(page.stream, figure->heading);
        fprintf(page.stream, "](%s.svg)\n\n", figure->name);
    }
    return output_commit(&page, error);
}

bool trends_write(const struct history *history, const char *folder, bool drawn,
                  struct error *error)
{
    if (!file_make_folder(folder, error))
        return false;

    struct gallery gallery = {.style.pixels = STYLE_USUAL_PIXELS};
    for (int stepped = 1; stepped >= 0; stepped--)
        for (size_t i = 0; i < history->trend_count; i++)
            if (stepped == (history->trends[i].level_count > 1))
                add_figure(&gallery, history->run_set, &history->trends[i]);
    const char *const only_svg[] = {NULL};
    const bool saved = gallery_save(&gallery, folder, drawn ? only_svg : NULL, error);
    const bool written = write_page(history, &gallery, folder, error);
    gallery_free(&gallery);
    return saved && written;
}
