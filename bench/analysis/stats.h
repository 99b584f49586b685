/* Statistics that assume nothing of a distribution's shape. Pure functions over arrays. */
#pragma once

#include "result/result.h"

/* The fewest values whose extremes bound their median with 95% confidence. */
enum { STATS_LEAST_ROUNDS = 6 };

/* NaN for no values. */
double stats_median(const double *values, size_t count);

/* The median between two order statistics, which are NaN under STATS_LEAST_ROUNDS values. */
struct estimate stats_estimate(const double *values, size_t count);

/* The same for a[i] / b[i]: drift that both share cancels. 0 / 0 counts as 1, and any other
 * division by 0 as infinite. */
struct estimate stats_ratio(const double *a, const double *b, size_t count);

/* The centre of values that scatter evenly around it, as the differences within balanced pairs do:
 * the median of the means of any two (Hodges and Lehmann), between the 99% bounds of Wilcoxon's
 * signed ranks. It needs about two thirds of the values that a median would. The bounds are NaN
 * under eight values. */
struct estimate stats_centre(const double *values, size_t count);

/* The width of the middle half. NaN under two values. */
double stats_quartile_range(const double *values, size_t count);

/* The median's standard error, were the values normal with the quartiles that they have. Outliers
 * do not move it. NaN under two values. */
double stats_median_error(const double *values, size_t count);
