/* Spikes are filtered out, the series is cut where that lowers the squared error by more than a
 * penalty (optimal partitioning), and levels that are too close are joined again. */
#include "compare/steps.h"

#include "analysis/stats.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW = 2 * STEPS_LEAST_RUN - 1 };

/* From the differences between neighbours, which a few steps hardly touch. */
static double noise_of(const double *values, size_t count)
{
    static const double median_difference_of_normals = 0.9539;
    double *differences = memory_new(count - 1, sizeof *differences);
    for (size_t i = 0; i + 1 < count; i++)
        differences[i] = fabs(values[i + 1] - values[i]);
    const double noise = stats_median(differences, count - 1) / median_difference_of_normals;
    free(differences);
    return noise;
}

/* Running sums, from 0, of the series' running median. */
static double *despiked_sums(const double *values, size_t count)
{
    double *sums = memory_new(count + 1, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        const size_t first = size_min(size_max(i, WINDOW / 2) - WINDOW / 2, count - WINDOW);
        sums[i + 1] = sums[i] + stats_median(values + first, WINDOW) - values[0];
    }
    return sums;
}

static size_t partition(const double *values, size_t count, double penalty, size_t *starts)
{
    /* The sum of squares is the same for every partition, so it is left out of the costs. */
    double *sums = despiked_sums(values, count), *costs = memory_new(count + 1, sizeof *costs);
    size_t *last_start = memory_new(count + 1, sizeof *last_start);
    for (size_t end = 1; end <= count; end++) {
        costs[end] = INFINITY;
        for (size_t start = 0; start + STEPS_LEAST_RUN <= end; start++) {
            const double sum = sums[end] - sums[start];
            const double cost = costs[start] + penalty - sum * sum / (double)(end - start);
            if (cost < costs[end]) {
                costs[end] = cost;
                last_start[end] = start;
            }
        }
    }
    size_t levels = 0;
    for (size_t end = count; end > 0; end = last_start[end])
        levels++;
    for (size_t end = count, level = levels; end > 0; end = last_start[end])
        starts[--level] = last_start[end];
    free(sums);
    free(costs);
    free(last_start);
    return levels;
}

/* `bounds` holds the start of each level, and then the series' end. */
static double level_at(const double *values, const size_t *bounds, size_t level)
{
    return stats_median(values + bounds[level], bounds[level + 1] - bounds[level]);
}

static size_t join_close_levels(const double *values, size_t *bounds, size_t levels,
                                double least_step)
{
    double *medians = memory_new(levels, sizeof *medians);
    for (size_t i = 0; i < levels; i++)
        medians[i] = level_at(values, bounds, i);
    for (; levels > 1; levels--) {
        size_t closest = 1;
        for (size_t i = 2; i < levels; i++)
            if (fabs(medians[i] - medians[i - 1]) < fabs(medians[closest] - medians[closest - 1]))
                closest = i;
        if (fabs(medians[closest] - medians[closest - 1]) > least_step)
            break;
        memmove(&bounds[closest], &bounds[closest + 1], (levels - closest) * sizeof *bounds);
        memmove(&medians[closest], &medians[closest + 1], (levels - closest - 1) * sizeof *medians);
        medians[closest - 1] = level_at(values, bounds, closest - 1);
    }
    free(medians);
    return levels;
}

/* A spike beside a step draws the filtered step towards it, so the raw values have the last word.
 */
static void place_step(const double *values, size_t *bounds, size_t level)
{
    const double before = level_at(values, bounds, level - 1),
                 after = level_at(values, bounds, level);
    const size_t first = bounds[level - 1] + STEPS_LEAST_RUN;
    double gain = 0, best = -INFINITY;
    for (size_t start = first; start + STEPS_LEAST_RUN <= bounds[level + 1]; start++) {
        /* A tie goes to the later run, from which the new level is held without a break. */
        if (gain >= best - 0.25 * fabs(after - before)) {
            best = fmax(best, gain);
            bounds[level] = start;
        }
        gain += fabs(values[start] - after) - fabs(values[start] - before);
    }
}

size_t steps_find(const double *values, size_t count, double least_step, size_t *starts)
{
    if (count == 0)
        return 0;
    starts[0] = 0;
    if (count < STEPS_LEAST_VALUES)
        return 1;

    /* Generous, since a history has many rows and a short one says little of its own noise. */
    const double variances = 24 + 2 * log((double)count) + 160 / (double)count;
    const double noise = fmax(noise_of(values, count), 1e-4);
    size_t levels = partition(values, count, variances * noise * noise, starts);
    starts[levels] = count;
    levels = join_close_levels(values, starts, levels, least_step);
    for (size_t level = 1; level < levels; level++)
        place_step(values, starts, level);
    return join_close_levels(values, starts, levels, least_step);
}
