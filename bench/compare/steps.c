/* Optimal partitioning (Jackson and others) proposes more steps than there are. Each must then pass
 * the test for a change of the mean at an unknown place: Student's t between the two levels, with
 * Bonferroni's correction for all the places where steps could have lain. The weakest step that
 * fails is dropped, and the rest are tested again. */
#include "compare/steps.h"

#include "analysis/stats.h"
#include "base/memory.h"
#include "compare/student.h"

#include <stdlib.h>
#include <string.h>

/* How often normal noise alone may give a step, in a series of up to so many values. A history is
 * looked at again after every run, so the chance falls in proportion as it grows longer. */
static const double false_step_chance = 0.01, values_at_that_chance = 8;

/* A step may lie wherever the squared error is within so many variances of the least. That gives
 * 95% confidence (Siegmund). */
static const double doubtful_variances = 7.35;

/* A value is a spike from this many deviations off its level. */
static const double spike_deviations = 3;

/* Of a series that does not vary at all, such as a count of bytes. */
static const double least_noise = 1e-4;

enum { WINDOW = 2 * STEPS_LEAST_RUN - 1 };

struct series_levels {
    const double *values;
    size_t count;
    size_t *bounds; /* the start of each level, and then the series' end */
    double *medians;
    size_t level_count;
    double usual_noise; /* which neither steps nor spikes raise */
};

/* From the differences between neighbours, which a few steps or spikes hardly touch. */
static double usual_noise_of(const double *values, size_t count)
{
    static const double median_difference_of_normals = 0.9539;
    double *differences = memory_new(count - 1, sizeof *differences);
    for (size_t i = 0; i + 1 < count; i++)
        differences[i] = fabs(values[i + 1] - values[i]);
    const double noise = stats_median(differences, count - 1) / median_difference_of_normals;
    free(differences);
    return fmax(noise, least_noise);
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

static void measure_level(struct series_levels *s, size_t level)
{
    s->medians[level] =
        stats_median(s->values + s->bounds[level], s->bounds[level + 1] - s->bounds[level]);
}

/* A spike counts as no larger than the step that is tested. So one wild run hides no step, but a
 * row that often jumps as far has none. */
static double off_level(const struct series_levels *s, size_t index, size_t level, double step)
{
    const double reach = fmax(step, spike_deviations * s->usual_noise);
    const double off = s->values[index] - s->medians[level];
    return fabs(off) < reach ? off : copysign(reach, off);
}

static double step_to(const struct series_levels *s, size_t level)
{
    return fabs(s->medians[level] - s->medians[level - 1]);
}

/* What the squared error gains if the value passes from the level to the one before. */
static double gain_of_passing(const struct series_levels *s, size_t index, size_t level)
{
    const double before = off_level(s, index, level - 1, step_to(s, level));
    const double after = off_level(s, index, level, step_to(s, level));
    return after * after - before * before;
}

/* Moves the start of the level to where the values change sides. A spike beside a step draws the
 * filtered step towards it, and so does a level that has been dropped. */
static void place_step(struct series_levels *s, size_t level)
{
    if (level == 0 || level >= s->level_count)
        return;
    double gain = 0, best = -INFINITY;
    for (size_t start = s->bounds[level - 1] + STEPS_LEAST_RUN;
         start + STEPS_LEAST_RUN <= s->bounds[level + 1]; start++) {
        if (gain >= best) {
            best = gain;
            s->bounds[level] = start;
        }
        gain += gain_of_passing(s, start, level);
    }
    measure_level(s, level - 1);
    measure_level(s, level);
}

static void drop_step(struct series_levels *s, size_t level)
{
    const size_t later = s->level_count-- - level;
    memmove(&s->bounds[level], &s->bounds[level + 1], later * sizeof *s->bounds);
    memmove(&s->medians[level], &s->medians[level + 1], (later - 1) * sizeof *s->medians);
    measure_level(s, level - 1);
    place_step(s, level - 1);
    place_step(s, level);
}

/* A level's mean, and the sum of squares around it. */
struct moments {
    double count, mean, squares;
};

static struct moments moments_of(const struct series_levels *s, size_t level, double step)
{
    const double count = (double)(s->bounds[level + 1] - s->bounds[level]);
    double sum = 0, squares = 0;
    for (size_t i = s->bounds[level]; i < s->bounds[level + 1]; i++) {
        const double off = off_level(s, i, level, step);
        sum += off;
        squares += off * off;
    }
    return (struct moments){count, s->medians[level] + sum / count, squares - sum * sum / count};
}

static double noise_against(const struct series_levels *s, double step)
{
    double squares = 0;
    for (size_t level = 0; level < s->level_count; level++)
        squares += moments_of(s, level, step).squares;
    return fmax(sqrt(fmax(squares, 0) / (double)(s->count - s->level_count)), least_noise);
}

/* The t that a step needs. A lone step could lie at any place; a level between two has both of its
 * ends to choose. */
static double least_t(size_t count, size_t level_count)
{
    const double places = (double)(count - STEPS_LEAST_VALUES + 1);
    const double chance = false_step_chance * fmin(values_at_that_chance / (double)count, 1);
    return student_limit(chance / (level_count > 2 ? places * places : places),
                         count - level_count);
}

/* The level whose start is furthest from being a step, or 0 if all are steps. */
static size_t weakest_step(const struct series_levels *s, double least_step)
{
    const double needed_t = least_t(s->count, s->level_count);
    size_t weakest = 0;
    double least_margin = 1;
    for (size_t level = 1; level < s->level_count; level++) {
        const double step = step_to(s, level);
        const struct moments a = moments_of(s, level - 1, step), b = moments_of(s, level, step);
        const double t =
            fabs(b.mean - a.mean) / (noise_against(s, step) * sqrt(1 / a.count + 1 / b.count));
        const double margin = fmin(t / needed_t, step / least_step);
        if (margin <= least_margin) {
            least_margin = margin;
            weakest = level;
        }
    }
    return weakest;
}

/* The noise depends on the step that it is set against, so the two are worked out in turns. */
static void find_least_seen(struct steps *steps, const struct series_levels *s, double least_step)
{
    const size_t last = s->count - s->bounds[s->level_count - 1];
    const double before = (double)size_max(last - STEPS_LEAST_RUN, STEPS_LEAST_RUN);
    const double deviations =
        least_t(s->count, s->level_count + 1) * sqrt(1 / before + 1.0 / STEPS_LEAST_RUN);
    steps->least_seen = INFINITY;
    for (int turn = 0; turn < 20; turn++) {
        steps->noise = noise_against(s, steps->least_seen);
        steps->least_seen = fmax(deviations * steps->noise, least_step);
    }
}

static struct stretch stretch_of(const struct series_levels *s, size_t level)
{
    const size_t first = s->bounds[level], end = s->bounds[level + 1];
    struct stretch stretch = {first, end - first, first, first};
    if (level == 0)
        return stretch;
    const double noise = noise_against(s, step_to(s, level));
    const double most_loss = doubtful_variances * noise * noise;
    double loss = 0;
    for (size_t start = first - 1; start > s->bounds[level - 1]; start--)
        stretch.earliest =
            (loss += gain_of_passing(s, start, level)) < most_loss ? start : stretch.earliest;
    loss = 0;
    for (size_t start = first + 1; start < end; start++)
        stretch.latest =
            (loss -= gain_of_passing(s, start - 1, level)) < most_loss ? start : stretch.latest;
    return stretch;
}

static void propose_levels(struct series_levels *s)
{
    /* Half of Schwarz's penalty, so that too many steps are proposed and the t-test decides. */
    const double penalty = log((double)s->count) * s->usual_noise * s->usual_noise;
    s->level_count = partition(s->values, s->count, penalty, s->bounds);
    s->bounds[s->level_count] = s->count;
    for (size_t level = 0; level < s->level_count; level++) {
        measure_level(s, level);
        place_step(s, level);
    }
}

struct steps steps_find(const double *values, size_t count, double least_step)
{
    struct steps steps = {.noise = NAN, .least_seen = NAN};
    struct series_levels s = {values, count, memory_new(count + 1, sizeof *s.bounds),
                              memory_new(count, sizeof *s.medians), 1};
    s.bounds[1] = count;
    if (count >= STEPS_LEAST_VALUES) {
        s.usual_noise = usual_noise_of(values, count);
        propose_levels(&s);
        for (size_t level; (level = weakest_step(&s, least_step));)
            drop_step(&s, level);
        find_least_seen(&steps, &s, least_step);
    }
    steps.levels = memory_new(s.level_count, sizeof *steps.levels);
    for (; steps.level_count < s.level_count; steps.level_count++)
        steps.levels[steps.level_count] = stretch_of(&s, steps.level_count);
    free(s.bounds);
    free(s.medians);
    return steps;
}
