/* Statistics that assume nothing of a distribution's shape. Pure functions over arrays. */
#pragma once

#include "record/result.h"

/* The fewest values whose extremes bound their median with 95% confidence. */
enum { STATS_LEAST_ROUNDS = 6 };

/* NaN for no values. */
double stats_median(const double *values, size_t count);

/* The median between two order statistics, which are NaN under STATS_LEAST_ROUNDS values. */
struct estimate stats_estimate(const double *values, size_t count);

/* The same with another confidence than 95%, which may need more values. */
struct estimate stats_estimate_with(double confidence, const double *values, size_t count);

/* The same for a[i] / b[i]: drift that both share cancels. 0 / 0 counts as 1, and any other
 * division by 0 as infinite. */
struct estimate stats_ratio(const double *a, const double *b, size_t count);

/* The width of the middle half. NaN under two values. */
double stats_quartile_range(const double *values, size_t count);

/* The median's standard error, were the values normal with the quartiles that they have. Outliers
 * do not move it. NaN under two values. */
double stats_median_error(const double *values, size_t count);
