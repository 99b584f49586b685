#include "report/runs/trends.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "compare/conditions.h"
#include "report/figures/gallery.h"
#include "report/figures/plot.h"
#include "report/markup/escape.h"

#include <stdlib.h>

enum { MOST_TICS = 6, MOST_MARKS = 8 };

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
    double slowest = 0;
    fputs("# run  us  level_us\n", plot->data);
    FOR_EACH (level, trend->levels, trend->level_count) {
        for (size_t i = level->first; i < level->first + level->count; i++) {
            const struct track_entry *point = trend->points[i];
            fprintf(plot->data, "%zu %.3f %.3f\n", point->run, point->summary.us,
                    level->summary.us);
            slowest = fmax(slowest, point->summary.us);
        }
        fputc('\n', plot->data);
    }
    plot_number(plot, "slowest_us", slowest);
}

static void add_figure(struct gallery *gallery, const struct run_set *run_set,
                       const struct trend *trend)
{
    const char *name = gallery_stem(gallery, trend->track->id);
    gallery_add(gallery, name, trend->track->id);

    const char *unreal = conditions_unreal(&run_set->runs[run_set->run_count - 1].result);
    char *subtitle =
        text_format("%s%s%s", trends_gpu(run_set), unreal ? ", " : "", unreal ? unreal : "");
    struct plot plot;
    plot_begin(&plot, gallery->folder, name);
    plot_text(&plot, "heading", trend->track->id);
    plot_text(&plot, "subheading", subtitle);
    free(subtitle);
    set_tics(&plot, run_set);
    set_marks(&plot, run_set, trend);
    write_points(&plot, trend);
    struct error error;
    if (!plot_save(&plot, (const char *const[]){"trend", NULL}, &error))
        gallery_fail(gallery, &error);
}

static bool write_page(const struct history *history, const struct gallery *gallery,
                       struct error *error)
{
    struct output page;
    char *path = text_format("%s/history.md", gallery->folder);
    const bool opened = output_open(&page, path, error);
    free(path);
    if (!opened)
        return false;
    trends_markdown(page.stream, history);
    for (size_t i = 0; i < gallery->count; i++) {
        fputs("![", page.stream);
        escape_markdown(page.stream, gallery->figures[i].caption);
        fprintf(page.stream, "](%s.svg)\n\n", gallery->figures[i].name);
    }
    return output_commit(&page, error);
}

bool trends_draw(const struct history *history, const char *folder, struct error *error)
{
    if (!plot_available(error) || !file_make_folder(folder, error))
        return false;

    struct gallery gallery = {.folder = text_copy(folder)};
    for (int stepped = 1; stepped >= 0; stepped--)
        for (size_t i = 0; i < history->trend_count; i++)
            if (stepped == (history->trends[i].level_count > 1))
                add_figure(&gallery, history->run_set, &history->trends[i]);
    if (!gallery.failed)
        gallery_draw(&gallery, (const char *const[]){NULL});
    *error = gallery.error;
    const bool drawn = !gallery.failed && write_page(history, &gallery, error);
    gallery_free(&gallery);
    return drawn;
}
