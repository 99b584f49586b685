#include "report/site/report.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/figures/figures.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* The verdict is taken again among those that are left. */
static void keep_strategies(struct result_case *c, struct selection *strategies, bool judged)
{
    const size_t all = c->row_count;
    c->row_count = 0;
    for (size_t i = 0; i < all; i++) {
        if (selection_takes(strategies, c->rows[i].name))
            c->rows[c->row_count++] = c->rows[i];
        else
            row_free(&c->rows[i]);
    }
    if (c->row_count == all)
        return;
    const bool precise = c->verdict.precise;
    verdict_decide(c, c->verdict.baseline, 0, judged);
    c->verdict.precise = precise;
}

static void keep_cases(struct result *result, struct selection *strategies)
{
    const size_t all = result->case_count;
    result->case_count = 0;
    for (size_t i = 0; i < all; i++) {
        keep_strategies(&result->cases[i], strategies, result_is_judged(result));
        if (result->cases[i].row_count)
            result->cases[result->case_count++] = result->cases[i];
        else
            case_free(&result->cases[i]);
    }
}

void report_keep_strategies(struct report *report)
{
    for (size_t i = 0; report->strategies.count && i < report->run_count; i++)
        keep_cases(&report->runs[i].result, &report->strategies);
}

bool report_read(struct report *report, const char *path, struct error *error)
{
    struct run run = {.file = basename(file_name(path)), .shown = true};
    if (!result_read(&run.result, path, error))
        return false;
    report->runs = memory_extend(report->runs, report->run_count, sizeof run);
    report->runs[report->run_count++] = run;
    return true;
}

bool report_check_names(const struct report *report, struct error *error)
{
    struct names strategies = {0};
    FOR_EACH (run, report->runs, report->run_count)
        FOR_EACH (c, run->result.cases, run->result.case_count)
            FOR_EACH (row, c->rows, c->row_count)
                names_add(&strategies, row->name);
    const bool known = selection_check(&report->strategies, "strategy", error) &&
                       (renames_check(&report->gallery.renames, strategies, error) ||
                        error_locate(error, "--rename"));
    free(strategies.items);
    return known;
}

/* What runs have in common if one repeats the other. */
static char *experiment_of(const struct result *result)
{
    char *text;
    size_t length;
    FILE *stream = memory_require(open_memstream(&text, &length));
    fprintf(stream, "%s %d", phrase_gpu(result), result_is_judged(result));
    FOR_EACH (c, result->cases, result->case_count) {
        fprintf(stream, "\n%s %s", c->id, c->rank_by);
        for (size_t i = 0; i < c->row_count; i++)
            fprintf(stream, " %s", c->rows[i].name);
    }
    fclose(stream);
    return text;
}

static void hide_repeats(struct report *report)
{
    struct group_by experiments = {0};
    for (size_t i = 0; i < report->run_count; i++) {
        char *experiment = experiment_of(&report->runs[i].result);
        group_by_add(&experiments, i, "%s", experiment);
        free(experiment);
    }
    group_by_close(&experiments);
    for (size_t i = 0; i < experiments.count; i++) {
        const struct group *same = &experiments.groups[i];
        struct run *newest = &report->runs[same->items[0]];
        for (size_t j = 0; j < same->count; j++) {
            struct run *run = &report->runs[same->items[j]];
            run->shown = false;
            if (result_seconds(&run->result) >= result_seconds(&newest->result))
                newest = run;
        }
        newest->shown = true;
        newest->repeats = same->count - 1;
    }
    group_by_free(&experiments);
}

static void add_chapter(struct report *report, struct run *run, const struct palette *palette,
                        size_t first, size_t count)
{
    struct gallery *gallery = &report->gallery;
    struct chapter chapter = {sweep_of(&run->result, first, count)};
    const char *ending = strrchr(run->file, '.');
    const int stem_length = ending ? (int)(ending - run->file) : (int)strlen(run->file);
    char *name = text_format("%.*s %s", report->run_count > 1 ? stem_length : 0, run->file,
                             chapter.sweep.cases->benchmark);
    char *device = phrase_device(&run->result), *software = phrase_software(&run->result);
    const char *title = phrase_benchmark(&run->result, chapter.sweep.cases->benchmark, "title");
    chapter.title = title ? title : chapter.sweep.cases->benchmark;
    chapter.anchor = gallery_stem(gallery, name);
    chapter.figures.first = gallery->count;
    figures_all(&(struct subject){gallery, &chapter.sweep, palette, chapter.anchor, title, device,
                                  software});
    chapter.figures.end = gallery->count;
    free(software);
    free(device);
    free(name);

    run->chapters = memory_extend(run->chapters, run->chapter_count, sizeof chapter);
    run->chapters[run->chapter_count++] = chapter;
}

static void add_advice(struct report *report, struct run *run)
{
    struct gallery *gallery = &report->gallery;
    run->advice = advice_of(&run->result);
    if (!run->advice.change_count || !(run->advice.length_us > 0))
        return;
    char *device = phrase_device(&run->result), *software = phrase_software(&run->result);
    const char *title = phrase_title(&run->result);
    run->savings.first = gallery->count;
    figure_saving_bars(&(struct subject){gallery, .stem = gallery_stem(gallery, "savings"),
                                         .title = title ? title : run->file, .device = device,
                                         .software = software},
                       &run->advice);
    run->savings.end = gallery->count;
    free(software);
    free(device);
}

static void survey_models(struct report *report)
{
    struct group_by models = {0};
    for (size_t i = 0; i < report->run_count; i++)
        group_by_add(&models, i, "%s", phrase_gpu(&report->runs[i].result));
    group_by_close(&models);

    const struct result **results = memory_new(report->run_count, sizeof *results);
    for (size_t i = 0; i < models.count; i++) {
        const struct group *runs = &models.groups[i];
        for (size_t j = 0; j < runs->count; j++)
            results[j] = &report->runs[runs->items[j]].result;
        const struct model model = {phrase_gpu(results[0]), fleet_of(results, runs->count)};
        if (model.fleet.count) {
            report->models = memory_extend(report->models, report->model_count, sizeof model);
            report->models[report->model_count++] = model;
        }
    }
    free(results);
    group_by_free(&models);
}

void report_prepare(struct report *report, bool all)
{
    report_keep_strategies(report);
    if (!all)
        hide_repeats(report);
    for (size_t index = 0; index < report->run_count; index++) {
        struct run *run = &report->runs[index];
        if (!run->shown)
            continue;
        const struct palette palette = palette_of(&run->result);
        for (size_t first = 0, count; first < run->result.case_count; first += count) {
            count = sweep_length(&run->result, first);
            add_chapter(report, run, &palette, first, count);
        }
        free(palette.entries);
        add_advice(report, run);
    }
    report_compare_gpus(report);
    survey_models(report);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < report->run_count; i++) {
        struct run *run = &report->runs[i];
        for (size_t j = 0; j < run->chapter_count; j++)
            sweep_free(&run->chapters[j].sweep);
        free(run->chapters);
        advice_free(&run->advice);
        two_runs_free(&run->changes);
        result_free(&run->result);
    }
    for (size_t i = 0; i < report->model_count; i++)
        fleet_free(&report->models[i].fleet);
    for (size_t i = 0; i < report->overlay.count; i++)
        sweep_free(&report->overlay_chapters[i].sweep);
    free(report->overlay_chapters);
    overlay_free(&report->overlay);
    free(report->runs);
    free(report->models);
    selection_free(&report->strategies);
    gallery_free(&report->gallery);
}
