/* The figures that set runs against each other: those that the user overlays, or else the GPUs. */
#include "report/site/report.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/figures.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* What `phrase` says of the runs. Where they differ, it goes with their labels: "before", `joint`,
 * "H100; after", and so on, behind `start`. */
static char *of_each(const struct overlay_run *runs, size_t count,
                     char *(*phrase)(const struct result *), const char *start, const char *joint)
{
    struct group_by phrases = {0};
    for (size_t i = 0; i < count; i++) {
        char *text = phrase(runs[i].result);
        group_by_add(&phrases, i, "%s", text);
        free(text);
    }
    group_by_close(&phrases);
    char *text = text_copy(phrases.count == 1 ? phrases.groups->key : "");
    for (size_t i = 0; phrases.count > 1 && i < phrases.count; i++) {
        const struct group *same = &phrases.groups[i];
        struct names labels = {0};
        FOR_EACH (index, same->items, same->count)
            names_add(&labels, runs[*index].label);
        text_append(&text, "%s", i ? "; " : start);
        for (size_t j = 0; j < labels.count; j++)
            text_append(&text, "%s%s", j ? ", " : "", labels.items[j]);
        if (!text_equal(runs[same->items[0]].label, same->key))
            text_append(&text, "%s%s", joint, same->key);
        free(labels.items);
    }
    group_by_free(&phrases);
    return text;
}

/* `subject` lacks what is the benchmark's own. */
static struct chapter draw(struct subject subject, const struct overlay *overlay,
                           const struct overlay_benchmark *benchmark, const char *prefix,
                           bool judged)
{
    const struct result *turned = &benchmark->turned;
    FOR_EACH (c, turned->cases, turned->case_count)
        c->params->text = (char *)subject_name(&subject, c->params->text);
    struct chapter chapter = {sweep_of(turned, 0, turned->case_count)};
    chapter.sweep.judged = judged;
    chapter.sweep.strategies.count = 0;
    FOR_EACH (label, overlay->labels.items, overlay->labels.count)
        names_add(&chapter.sweep.strategies, *label);

    const struct palette palette = palette_of_runs(turned->cases->suite, overlay->labels);
    char *name = text_format("%s %s", prefix, turned->cases->benchmark);
    subject.sweep = &chapter.sweep;
    subject.palette = &palette;
    subject.stem = chapter.anchor = gallery_stem(subject.gallery, name);
    subject.title = phrase_benchmark(benchmark->source, turned->cases->benchmark, "title");
    chapter.title = subject.title ? subject.title : turned->cases->benchmark;
    chapter.figures.first = subject.gallery->count;
    figures_of_runs(&subject);
    chapter.figures.end = subject.gallery->count;
    free(name);
    free(palette.entries);
    return chapter;
}

static void draw_all(struct report *report, const struct overlay_run *runs, size_t count,
                     const char *prefix)
{
    bool judged = true;
    FOR_EACH (run, runs, count)
        judged &= result_is_judged(run->result);
    char *devices = of_each(runs, count, phrase_device, "", ": ");
    char *software = of_each(runs, count, phrase_software, "; ", "");
    const struct subject subject = {&report->gallery, .device = devices, .software = software,
                                    .of_runs = true};
    report->overlay_chapters = memory_new(report->overlay.count, sizeof *report->overlay_chapters);
    report->compared.first = report->gallery.count;
    for (size_t i = 0; i < report->overlay.count; i++)
        report->overlay_chapters[i] =
            draw(subject, &report->overlay, &report->overlay.benchmarks[i], prefix, judged);
    report->compared.end = report->gallery.count;
    free(software);
    free(devices);
}

void report_overlay(struct report *report, struct names labels)
{
    /* Rows that are not shown still tell whether the machine slowed down. */
    for (size_t i = 1; i < report->run_count; i++)
        report->runs[i].changes = two_runs_judge(&report->runs->result, &report->runs[i].result);
    report_keep_strategies(report);

    struct overlay_run *runs = memory_new(report->run_count, sizeof *runs);
    for (size_t i = 0; i < report->run_count; i++)
        runs[i] = (struct overlay_run){labels.items[i], &report->runs[i].result};
    report->overlay =
        overlay_of(runs, report->run_count, selection_takes(&report->strategies, "ceiling"));
    draw_all(report, runs, report->run_count, "");
    free(runs);
}

void report_compare_gpus(struct report *report)
{
    struct overlay_run *runs = memory_new(report->run_count, sizeof *runs);
    size_t count = 0;
    FOR_EACH (run, report->runs, report->run_count)
        if (run->shown && result_is_judged(&run->result))
            runs[count++] = (struct overlay_run){phrase_gpu(&run->result), &run->result};
    report->overlay = overlay_of(runs, count, !report->strategies.count);
    draw_all(report, runs, count, "gpus");
    free(runs);
}
