#include "analysis/stats.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/unit.h"

#include <stdlib.h>

/* From SciPy 1.17: stats.quantile_test(np.arange(1, n + 1)).confidence_interval(0.95) */
TEST(intervals_agree_with_scipy)
{
    static const struct {
        size_t count;
        double low, high;
    } expected[] = {{6, 1, 6},   {7, 1, 7},   {8, 1, 8},    {9, 2, 8},     {12, 3, 10},
                    {17, 5, 13}, {20, 6, 15}, {50, 18, 33}, {100, 40, 61}, {5000, 2431, 2570}};
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const size_t count = expected[i].count;
        size_t *order = memory_new(count, sizeof *order);
        double *values = memory_new(count, sizeof *values);
        random_order(&random, order, count);
        for (size_t j = 0; j < count; j++)
            values[j] = (double)order[j] + 1;
        const struct estimate estimate = stats_estimate(values, count);
        assert_near(estimate.median, ((double)count + 1) / 2, 0);
        assert_near(estimate.low, expected[i].low, 0);
        assert_near(estimate.high, expected[i].high, 0);
        free(order);
        free(values);
    }
}

TEST(few_values_have_no_interval)
{
    const struct estimate estimate = stats_estimate((double[]){9, 1, 700, 4, 2}, 5);
    assert_near(estimate.median, 4, 0);
    assert_true(isnan(estimate.low) && isnan(estimate.high));
    assert_true(isnan(stats_median(NULL, 0)));
}

TEST(a_ratio_cancels_shared_drift)
{
    const struct estimate ratio =
        stats_ratio((double[]){3, 6, 30, 12, 9, 0}, (double[]){1, 2, 10, 4, 3, 0}, 6);
    assert_near(ratio.median, 3, 0);
    assert_near(ratio.low, 1, 0);
    assert_near(ratio.high, 3, 0);
}

/* From SciPy 1.17: stats.iqr with interpolation="hazen", and with scale="normal" too. */
TEST(errors_and_bounds_agree_with_scipy)
{
    assert_near(stats_quartile_range((double[]){9, 1, 700, 4, 2, 5, 7}, 7), 6, 1e-12);
    assert_near(stats_median_error((double[]){9, 1, 700, 4, 2, 5, 7}, 7),
                4.447807 * sqrt(M_PI / 2 / 6), 1e-5);
}

/* The bounds are where SciPy 1.17's stats.wilcoxon(x - m, method="approx", correction=True) crosses
 * p = 0.01. */
TEST(the_centre_agrees_with_scipy)
{
    const double values[] = {3, -1, 4, 1, -5, 9, 2, 6, 5.5, 3.5, 8, -9, 7, 90, 0.5, 2.5};
    const struct estimate centre = stats_centre(values, COUNT_OF(values));
    assert_near(centre.median, 3.5, 1e-12);
    assert_near(centre.low, -1.25, 1e-12);
    assert_near(centre.high, 8.5, 1e-12);
    assert_near(stats_centre(values, 8).low, -5, 1e-12);
    assert_true(isnan(stats_centre(values, 7).low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_agree_with_scipy),
        cmocka_unit_test(few_values_have_no_interval),
        cmocka_unit_test(a_ratio_cancels_shared_drift),
        cmocka_unit_test(the_centre_agrees_with_scipy),
        cmocka_unit_test(errors_and_bounds_agree_with_scipy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
