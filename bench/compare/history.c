#include "compare/history.h"

#include "analysis/stats.h"
#include "base/memory.h"

#include <stdlib.h>

static bool has_point(const struct trend *trend, const struct track_entry *entry)
{
    return entry->summary.status == ROW_OK &&
           (trend->kind == TREND_TIME || entry->summary.reserved_bytes >= 0);
}

/* `latest` is the last entry in which the row ran. */
static void gather_points(struct trend *trend, const struct track_entry *latest)
{
    const struct track *track = trend->track;
    trend->offset_us = trend->kind == TREND_TIME ? latest->summary.offset_us : 0;
    trend->points = memory_new(track->entry_count, sizeof *trend->points);
    FOR_EACH (entry, track->entries, track->entry_count) {
        if (!has_point(trend, entry))
            continue;
        char *difference = entry_difference(entry, latest);
        if (difference)
            trend->redefined_count++;
        else
            trend->points[trend->point_count++] = entry;
        free(difference);
    }
}

struct estimate trend_point(const struct trend *trend, size_t point)
{
    const struct row_summary *summary = &trend->points[point]->summary;
    return trend->kind == TREND_TIME ? summary->measured_us
                                     : (struct estimate){summary->reserved_bytes, NAN, NAN};
}

/* What ratios are taken of. */
static double judged_value(const struct trend *trend, size_t point)
{
    const struct row_summary *summary = &trend->points[point]->summary;
    return trend->kind == TREND_TIME ? row_summary_us(summary, trend->offset_us)
                                     : summary->reserved_bytes;
}

/* The medians of the judged values, as `us`, and of the ceilings. */
static struct row_summary middle_of(const struct trend *trend, struct stretch points)
{
    double *values = memory_new(2 * points.count, sizeof *values),
           *ceilings = values + points.count;
    size_t ceiling_count = 0;
    for (size_t i = 0; i < points.count; i++) {
        const double ceiling_us = trend->points[points.first + i]->summary.ceiling_us;
        values[i] = judged_value(trend, points.first + i);
        if (trend->kind == TREND_TIME && !isnan(ceiling_us))
            ceilings[ceiling_count++] = ceiling_us;
    }
    const struct row_summary middle = {.us = stats_median(values, points.count),
                                       .ceiling_us = stats_median(ceilings, ceiling_count)};
    free(values);
    return middle;
}

static void find_levels(struct trend *trend, double least_step)
{
    double *logs = memory_new(trend->point_count, sizeof *logs);
    for (size_t i = 0; i < trend->point_count; i++)
        logs[i] = judged_value(trend, i) > 0 ? log(judged_value(trend, i)) : 0;
    const struct steps steps = steps_find(logs, trend->point_count, least_step);
    trend->noise = steps.noise;
    trend->least_seen = expm1(steps.least_seen);
    trend->level_count = steps.level_count;
    trend->levels = memory_new(steps.level_count, sizeof *trend->levels);

    struct row_summary before = {.us = NAN, .ceiling_us = NAN};
    for (size_t i = 0; i < steps.level_count; i++) {
        const struct row_summary middle = middle_of(trend, steps.levels[i]);
        const double ratio = middle.us / before.us,
                     followed = row_summary_followed(&before, &middle);
        trend->levels[i] =
            (struct level){steps.levels[i], middle.us - trend->offset_us, ratio,
                           fabs(log(ratio) - followed) <= fmin(least_step, fabs(followed))};
        before = middle;
    }
    free(steps.levels);
    free(logs);
}

static void add_steps(struct history *history, const struct trend *trend)
{
    const struct track_entry *const *points = trend->points;
    FOR_EACH (level, trend->levels + 1, trend->level_count - 1) {
        const struct stretch at = level->points;
        history->steps = memory_extend(history->steps, history->step_count, sizeof *history->steps);
        history->steps[history->step_count++] = (struct step){trend,
                                                              level,
                                                              points[at.first - 1]->run,
                                                              points[at.first]->run,
                                                              points[at.earliest - 1]->run,
                                                              points[at.latest]->run};
    }
}

static void add_row(struct history *history, const struct track *track, double threshold)
{
    const struct track_entry *latest = NULL;
    FOR_EACH (entry, track->entries, track->entry_count)
        latest = entry->summary.status == ROW_OK ? entry : latest;
    if (!latest || latest->summary.is_base || isinf(threshold))
        return;
    history->row_count++;
    for (enum trend_kind kind = TREND_TIME; kind <= TREND_MEMORY; kind++) {
        struct trend *trend = &history->trends[history->trend_count];
        *trend = (struct trend){track, kind};
        gather_points(trend, latest);
        if (trend->point_count == 0) {
            free(trend->points);
            continue;
        }
        find_levels(trend, log1p(threshold));
        add_steps(history, trend);
        history->trend_count++;
    }
}

static int oldest_first(const void *a, const void *b)
{
    const struct step *x = a, *y = b;
    if (x->run != y->run)
        return x->run < y->run ? -1 : 1;
    if (x->level->ratio != y->level->ratio)
        return x->level->ratio > y->level->ratio ? -1 : 1;
    return (x->trend > y->trend) - (x->trend < y->trend);
}

struct history history_of(const struct run_set *run_set, const struct thresholds *thresholds)
{
    struct history history = {run_set,
                              memory_new(2 * run_set->track_count, sizeof *history.trends)};
    FOR_EACH (track, run_set->tracks, run_set->track_count)
        add_row(&history, *track, thresholds_for(thresholds, (*track)->id));
    if (history.steps)
        qsort(history.steps, history.step_count, sizeof *history.steps, oldest_first);
    return history;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->trend_count; i++) {
        free(history->trends[i].points);
        free(history->trends[i].levels);
    }
    free(history->trends);
    free(history->steps);
    *history = (struct history){0};
}
