#include "compare/fleet.h"

#include "analysis/stats.h"
#include "analysis/sweep.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

static const double least_factor = 1.15, deviations = 4, deviation_per_mad = 1.4826;
enum { LEAST_ODD_ROWS = 2, ROWS_PER_ODD_ROW = 20 };

struct values {
    double *items;
    size_t count;
};

static void values_add(struct values *values, double value)
{
    values->items = memory_extend(values->items, values->count, sizeof *values->items);
    values->items[values->count++] = value;
}

/* One row of one run. The time of a row that failed is NaN. */
struct sample {
    size_t machine;
    double log_us;
};

struct survey {
    struct fleet fleet;
    struct values *ratios; /* for each machine */
    struct sample *samples;
    struct group_by rows; /* a row's samples come machine by machine */
};

static void add_sample(struct survey *survey, size_t machine, const struct result_case *c,
                       const struct row *row)
{
    const double us = row_median(row, c->rank_by);
    if (!row || row->outpaced || !(us > 0 || row->status == ROW_FAILED))
        return;
    const size_t count = survey->rows.count;
    survey->samples = memory_extend(survey->samples, count, sizeof *survey->samples);
    survey->samples[count] = (struct sample){machine, log(us)};
    group_by_add(&survey->rows, count, "%s/%s", c->id, row->name);
}

static void add_run(struct survey *survey, size_t machine, const struct result *result)
{
    FOR_EACH (c, result->cases, result->case_count) {
        add_sample(survey, machine, c, c->ceiling);
        for (size_t i = 0; i < c->row_count; i++)
            add_sample(survey, machine, c, &c->rows[i]);
    }
}

/* One sample a machine: the median of its runs, or NaN if any of them failed. */
static size_t merge_runs(const struct survey *survey, const struct group *row,
                         struct sample *merged)
{
    double *runs = memory_new(row->count, sizeof *runs);
    size_t count = 0;
    for (size_t i = 0; i < row->count;) {
        const size_t machine = survey->samples[row->items[i]].machine;
        size_t run_count = 0;
        bool failed = false;
        for (; i < row->count && survey->samples[row->items[i]].machine == machine; i++) {
            runs[run_count] = survey->samples[row->items[i]].log_us;
            failed |= isnan(runs[run_count++]);
        }
        merged[count++] = (struct sample){machine, failed ? NAN : stats_median(runs, run_count)};
    }
    free(runs);
    return count;
}

static void score(struct survey *survey, const char *row, struct sample offset, double limit)
{
    struct machine *machine = &survey->fleet.machines[offset.machine];
    machine->rows++;
    values_add(&survey->ratios[offset.machine], exp(offset.log_us));
    machine->slower += offset.log_us > limit;
    machine->faster += offset.log_us < -limit;
    if (fabs(offset.log_us) > fmax(limit, fabs(log(machine->extreme)))) {
        machine->extreme = exp(offset.log_us);
        free(machine->extreme_row);
        machine->extreme_row = text_copy(row);
    }
}

static void judge_row(struct survey *survey, const struct group *row)
{
    struct sample *samples = memory_new(row->count, sizeof *samples);
    const size_t count = merge_runs(survey, row, samples);
    struct values times = {0};
    for (size_t i = 0; i < count; i++)
        if (!isnan(samples[i].log_us))
            values_add(&times, samples[i].log_us);

    const double middle = stats_median(times.items, times.count);
    for (size_t i = 0; i < times.count; i++)
        times.items[i] = fabs(times.items[i] - middle);
    const double limit = fmax(log(least_factor), deviations * deviation_per_mad *
                                                     stats_median(times.items, times.count));
    for (size_t i = 0; i < count; i++) {
        if (isnan(samples[i].log_us))
            survey->fleet.machines[samples[i].machine].failed += 2 * times.count > count;
        else if (times.count >= FLEET_LEAST_MACHINES)
            score(survey, row->key, (struct sample){samples[i].machine, samples[i].log_us - middle},
                  limit);
    }
    free(times.items);
    free(samples);
}

static int by_oddness(const void *first, const void *second)
{
    const struct machine *a = first, *b = second;
    const size_t odd_a = a->slower + a->faster + a->failed,
                 odd_b = b->slower + b->faster + b->failed;
    if (a->apart != b->apart)
        return a->apart ? -1 : 1;
    return odd_a == odd_b ? strverscmp(a->name, b->name) : odd_a > odd_b ? -1 : 1;
}

static struct fleet survey_machines(const struct result *const *results,
                                    const struct group_by *hosts)
{
    struct survey survey = {{memory_new(hosts->count, sizeof(struct machine)), hosts->count},
                            memory_new(hosts->count, sizeof(struct values))};
    for (size_t i = 0; i < hosts->count; i++) {
        const struct group *host = &hosts->groups[i];
        survey.fleet.machines[i] =
            (struct machine){text_copy(host->key), host->count, .extreme = 1};
        for (size_t j = 0; j < host->count; j++)
            add_run(&survey, i, results[host->items[j]]);
    }
    group_by_close(&survey.rows);
    for (size_t i = 0; i < survey.rows.count; i++)
        judge_row(&survey, &survey.rows.groups[i]);

    for (size_t i = 0; i < hosts->count; i++) {
        struct machine *machine = &survey.fleet.machines[i];
        const size_t odd = size_max(machine->slower, machine->faster);
        machine->typical = stats_median(survey.ratios[i].items, survey.ratios[i].count);
        machine->apart =
            machine->failed || (odd && odd >= size_min(LEAST_ODD_ROWS, machine->rows) &&
                                odd * ROWS_PER_ODD_ROW >= machine->rows);
        free(survey.ratios[i].items);
    }
    qsort(survey.fleet.machines, hosts->count, sizeof(struct machine), by_oddness);
    group_by_free(&survey.rows);
    free(survey.samples);
    free(survey.ratios);
    return survey.fleet;
}

struct fleet fleet_of(const struct result *const *results, size_t count)
{
    struct group_by hosts = {0};
    for (size_t i = 0; i < count; i++) {
        const char *host = result_label(results[i], "host");
        if (host && result_is_judged(results[i]))
            group_by_add(&hosts, i, "%s, device %.0f", host,
                         fmax(result_number(results[i], "device"), 0));
    }
    group_by_close(&hosts);
    const struct fleet fleet =
        hosts.count < FLEET_LEAST_MACHINES ? (struct fleet){0} : survey_machines(results, &hosts);
    group_by_free(&hosts);
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->count; i++) {
        free(fleet->machines[i].name);
        free(fleet->machines[i].extreme_row);
    }
    free(fleet->machines);
    *fleet = (struct fleet){0};
}
