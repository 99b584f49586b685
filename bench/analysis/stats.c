#include "analysis/stats.h"

#include "base/memory.h"
#include "base/order.h"

#include <stdlib.h>
#include <string.h>

/* The largest k for which the k-th smallest value lies above the true median with a chance of at
 * most 2.5%, or 0. The number of values under the median is binomial; its terms are kept as
 * logarithms because 2^-count underflows. */
static size_t bounding_rank(size_t count)
{
    double log_term = -(double)count * M_LN2, chance = exp(log_term);
    size_t rank = 0;
    while (chance <= 0.025) {
        log_term += log((double)(count - rank) / (double)(rank + 1));
        chance += exp(log_term);
        rank++;
    }
    return rank;
}

static double *sorted_copy(const double *values, size_t count)
{
    double *sorted = memcpy(memory_new(count, sizeof *sorted), values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, order_doubles);
    return sorted;
}

static double middle(const double *sorted, size_t count)
{
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double stats_median(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    double *sorted = sorted_copy(values, count);
    const double median = middle(sorted, count);
    free(sorted);
    return median;
}

struct estimate stats_estimate(const double *values, size_t count)
{
    if (count < STATS_LEAST_ROUNDS)
        return (struct estimate){stats_median(values, count), NAN, NAN};
    double *sorted = sorted_copy(values, count);
    const size_t rank = bounding_rank(count);
    const struct estimate estimate = {middle(sorted, count), sorted[rank - 1],
                                      sorted[count - rank]};
    free(sorted);
    return estimate;
}

struct estimate stats_ratio(const double *a, const double *b, size_t count)
{
    double *ratios = memory_new(count, sizeof *ratios);
    for (size_t i = 0; i < count; i++)
        ratios[i] = a[i] == b[i] ? 1 : b[i] > 0 ? a[i] / b[i] : INFINITY;
    const struct estimate estimate = stats_estimate(ratios, count);
    free(ratios);
    return estimate;
}

/* Of the means of any two values, a value with itself too: the one with so many before it. They are
 * too many to sort, so it is found by halving. */
static double pair_mean(const double *sorted, size_t count, size_t before)
{
    double low = sorted[0], high = sorted[count - 1];
    for (int halvings = 0; halvings < 64; halvings++) {
        const double guess = (low + high) / 2;
        size_t reached = 0;
        for (size_t i = 0, end = count; i < end; reached += end - i, i++)
            while (end > i && (sorted[i] + sorted[end - 1]) / 2 > guess)
                end--;
        *(reached > before ? &high : &low) = guess;
    }
    return high;
}

struct estimate stats_centre(const double *values, size_t count)
{
    static const double deviations = 2.5758293; /* leave 0.5% on each side */
    if (count == 0)
        return ESTIMATE_UNKNOWN;
    double *sorted = sorted_copy(values, count);
    const size_t means = count * (count + 1) / 2;
    const double deviation = sqrt((double)means * (2 * (double)count + 1) / 12);
    const size_t outside = (size_t)fmax((double)means / 2 - deviations * deviation - 0.5, 0);
    const struct estimate centre = {
        (pair_mean(sorted, count, (means - 1) / 2) + pair_mean(sorted, count, means / 2)) / 2,
        count < 8 ? NAN : pair_mean(sorted, count, outside),
        count < 8 ? NAN : pair_mean(sorted, count, means - 1 - outside)};
    free(sorted);
    return centre;
}

/* Each value stands at the middle of its share of the whole, so that the quartiles of two values
 * are those values. */
static double quantile(const double *sorted, size_t count, double share)
{
    const double place = fmax(share * (double)count - 0.5, 0);
    const size_t below = (size_t)place, above = size_min(below + 1, count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

double stats_quartile_range(const double *values, size_t count)
{
    if (count < 2)
        return NAN;
    double *sorted = sorted_copy(values, count);
    const double range = quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25);
    free(sorted);
    return range;
}

double stats_median_error(const double *values, size_t count)
{
    static const double normal_quartile_range = 1.3489795, median_over_mean_error = 1.2533141;
    return median_over_mean_error * stats_quartile_range(values, count) / normal_quartile_range /
           sqrt((double)count - 1);
}
