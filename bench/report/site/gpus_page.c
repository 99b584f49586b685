/* A benchmark from several GPUs is drawn as one sweep, in which the GPU is one more parameter. */
#include "report/site/report.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/figures.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

/* A case as one GPU ran it. */
struct entry {
    const struct result_case *c;
    const char *gpu;
    const struct result *result;
};

/* The copy borrows all but its list of parameters. */
static void add_case(struct result *joint, struct entry entry)
{
    struct result_case c = *entry.c;
    c.params = memory_new(c.param_count + 1, sizeof *c.params);
    for (size_t i = 0; i < c.param_count; i++)
        c.params[i + 1] = entry.c->params[i];
    c.params[0] = (struct setting){.name = "", .unit = UNIT_TEXT, .text = (char *)entry.gpu};
    c.param_count++;
    joint->cases = memory_extend(joint->cases, joint->case_count, sizeof c);
    joint->cases[joint->case_count++] = c;
}

/* Only the cases that every one of the GPUs ran, each from the first run to have it. */
static struct result join(const struct entry *entries, const struct group *benchmark,
                          struct names gpus)
{
    struct group_by ids = {0};
    for (size_t i = 0; i < benchmark->count; i++)
        group_by_add(&ids, benchmark->items[i], "%s", entries[benchmark->items[i]].c->id);
    group_by_close(&ids);

    struct result joint = {0};
    struct entry *chosen = memory_new(gpus.count, sizeof *chosen);
    for (size_t i = 0; i < ids.count; i++) {
        size_t found = 0;
        for (size_t gpu = 0; gpu < gpus.count; gpu++)
            for (size_t j = 0; found == gpu && j < ids.groups[i].count; j++)
                if (text_equal(entries[ids.groups[i].items[j]].gpu, gpus.items[gpu]))
                    chosen[found++] = entries[ids.groups[i].items[j]];
        for (size_t gpu = 0; found == gpus.count && gpu < found; gpu++)
            add_case(&joint, chosen[gpu]);
    }
    free(chosen);
    group_by_free(&ids);
    return joint;
}

static void draw(struct report *report, const struct result *joint, struct names gpus,
                 const char *title)
{
    const struct palette palette = palette_of(joint);
    struct gallery *gallery = &report->gallery;
    struct sweep sweep = sweep_of(joint, 0, joint->case_count);
    char *name = text_format("gpus %s", sweep.cases->benchmark), *devices = NULL;
    for (size_t i = 0; i < gpus.count; i++)
        text_append(&devices, "%s%s", phrase_joint(i, gpus.count), gpus.items[i]);
    figures_times(&(struct subject){gallery, &sweep, &palette, gallery_stem(gallery, name), title,
                                    devices, ""});
    free(palette.entries);
    free(devices);
    free(name);
    sweep_free(&sweep);
}

static void compare(struct report *report, const struct entry *entries,
                    const struct group *benchmark)
{
    struct names gpus = {0};
    for (size_t i = 0; i < benchmark->count; i++)
        names_add(&gpus, entries[benchmark->items[i]].gpu);
    const struct result joint =
        gpus.count > 1 ? join(entries, benchmark, gpus) : (struct result){0};
    const struct entry *first = &entries[benchmark->items[0]];
    if (joint.case_count)
        draw(report, &joint, gpus, phrase_benchmark(first->result, first->c->benchmark, "title"));
    for (size_t i = 0; i < joint.case_count; i++)
        free(joint.cases[i].params);
    free(joint.cases);
    free(gpus.items);
}

void report_compare_gpus(struct report *report)
{
    struct entry *entries = NULL;
    struct group_by benchmarks = {0};
    FOR_EACH (run, report->runs, report->run_count) {
        for (size_t i = 0;
             run->shown && result_is_judged(&run->result) && i < run->result.case_count; i++) {
            const struct result_case *c = &run->result.cases[i];
            if (!c->verdict.baseline)
                continue;
            entries = memory_extend(entries, benchmarks.count, sizeof *entries);
            entries[benchmarks.count] = (struct entry){c, phrase_gpu(&run->result), &run->result};
            group_by_add(&benchmarks, benchmarks.count, "%s/%s/%s", c->benchmark, c->suite,
                         c->rank_by);
        }
    }
    group_by_close(&benchmarks);
    for (size_t i = 0; entries && i < benchmarks.count; i++)
        compare(report, entries, &benchmarks.groups[i]);
    group_by_free(&benchmarks);
    free(entries);
}
