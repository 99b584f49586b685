#include "compare/history.h"

#include "analysis/stats.h"
#include "base/memory.h"
#include "compare/steps.h"

#include <stdlib.h>
#include <string.h>

static void gather_points(struct trend *trend)
{
    const struct track *track = trend->track;
    const struct track_entry *latest = NULL;
    for (size_t i = 0; i < track->entry_count; i++)
        latest = track->entries[i].summary.status == ROW_OK ? &track->entries[i] : latest;
    trend->offset_us = latest ? latest->summary.offset_us : 0;
    trend->points = memory_new(track->entry_count, sizeof *trend->points);
    for (size_t i = 0; latest && i < track->entry_count; i++) {
        if (track->entries[i].summary.status != ROW_OK)
            continue;
        char *difference = entry_difference(&track->entries[i], latest);
        if (difference)
            trend->redefined_count++;
        else
            trend->points[trend->point_count++] = &track->entries[i];
        free(difference);
    }
}

static struct row_summary middle_reading(const struct trend *trend, const struct level *level)
{
    const struct track_entry *const *points = trend->points + level->first;
    const size_t count = level->count;
    double *times = memory_new(count, sizeof *times),
           *ceilings = memory_new(count, sizeof *ceilings);
    size_t ceiling_count = 0;
    for (size_t i = 0; i < count; i++) {
        times[i] = row_summary_us(&points[i]->summary, trend->offset_us);
        if (!isnan(points[i]->summary.ceiling_us))
            ceilings[ceiling_count++] = points[i]->summary.ceiling_us;
    }
    const struct row_summary middle = {.us = stats_median(times, count),
                                       .offset_us = trend->offset_us,
                                       .ceiling_us = stats_median(ceilings, ceiling_count)};
    free(times);
    free(ceilings);
    return middle;
}

static void find_levels(struct trend *trend, double least_step)
{
    const size_t count = trend->point_count;
    double *logs = memory_new(count, sizeof *logs);
    size_t *starts = memory_new(count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(row_summary_us(&trend->points[i]->summary, trend->offset_us));
    trend->level_count = steps_find(logs, count, least_step, starts);
    starts[trend->level_count] = count;

    trend->levels = memory_new(trend->level_count, sizeof *trend->levels);
    for (size_t i = 0; i < trend->level_count; i++) {
        struct level *level = &trend->levels[i];
        *level = (struct level){starts[i], starts[i + 1] - starts[i]};
        level->summary = middle_reading(trend, level);
        if (i == 0)
            continue;
        const double change = log(level->summary.us / level[-1].summary.us);
        const double followed = row_summary_followed(&level[-1].summary, &level->summary);
        level->followed_ceiling = fabs(change - followed) <= fmin(least_step, fabs(followed));
    }
    free(logs);
    free(starts);
}

static void add_steps(struct history *history, const struct trend *trend)
{
    for (size_t i = 1; i < trend->level_count; i++) {
        const struct level *level = &trend->levels[i];
        history->steps = memory_extend(history->steps, history->step_count, sizeof *history->steps);
        history->steps[history->step_count++] = (struct step){
            trend, level, trend->points[level->first]->run, trend->points[level->first - 1]->run,
            level->summary.us / level[-1].summary.us};
    }
}

static int oldest_first(const void *a, const void *b)
{
    const struct step *x = a, *y = b;
    if (x->run != y->run)
        return x->run < y->run ? -1 : 1;
    if (x->ratio != y->ratio)
        return x->ratio > y->ratio ? -1 : 1;
    return strcmp(x->trend->track->id, y->trend->track->id);
}

struct history history_of(const struct run_set *run_set, const struct thresholds *thresholds)
{
    struct history history = {run_set, memory_new(run_set->track_count, sizeof *history.trends)};
    for (size_t i = 0; i < run_set->track_count; i++) {
        struct trend *trend = &history.trends[history.trend_count];
        const double threshold = thresholds_for(thresholds, run_set->tracks[i]->id);
        *trend = (struct trend){run_set->tracks[i]};
        gather_points(trend);
        if (trend->point_count == 0 || isinf(threshold) || trend->points[0]->summary.is_base) {
            free(trend->points);
            continue;
        }
        find_levels(trend, log1p(threshold));
        add_steps(&history, trend);
        history.trend_count++;
    }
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
