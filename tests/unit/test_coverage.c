/* How often intervals hold the truth, and equal rows are told apart, when the rounds stop as they
 * do in a run: as soon as the verdict is precise. */
#include "analysis/stats.h"
#include "analysis/verdict.h"
#include "base/memory.h"
#include "tests/support/made_up.h"
#include "tests/support/noise.h"
#include "tests/support/unit.h"

enum { TRIALS = 2000 };
static const double precision = 0.02, true_us = 100;

struct scenario {
    const char *name;
    double (*noise)(struct random *random);
    double deviation;
    double drift; /* a round, shared by the rows */
};

static void add_row(struct result_case *c, const char *name)
{
    struct row *row = made_up_row(c, name, true_us);
    row_reject(row, ROW_OK, "");
}

/* The second row, if there is one, takes `factor` times as long as the first. */
static struct result simulate(const struct scenario *scenario, size_t rows, double factor,
                              struct random *random)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "simulated", 1);
    for (size_t i = 0; i < rows; i++)
        add_row(c, i ? "second" : "first");
    double level = true_us;
    for (size_t round = 1; round <= VERDICT_MOST_ROUNDS; round++) {
        level *= exp(scenario->drift * noise_normal(random));
        for (size_t i = 0; i < rows; i++)
            row_add_round(&c->rows[i], "time",
                          level * (i ? factor : 1) *
                              exp(scenario->deviation * scenario->noise(random)));
        if (round >= STATS_LEAST_ROUNDS && verdict_precise(c, precision))
            break;
    }
    verdict_decide(c, "second", precision, true);
    return result;
}

static void expect_coverage(const struct scenario *scenario, size_t rows, struct random *random)
{
    size_t covered = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct result result = simulate(scenario, rows, 1.5, random);
        const struct result_case *c = result.cases;
        const struct estimate found = rows == 1 ? c->rows[0].series[0].us : c->verdict.speedup;
        const double truth = rows == 1 ? true_us : 1.5;
        covered += found.low <= truth && truth <= found.high;
        result_free(&result);
    }
    print_message("%s, %.0f%%: covered %zu of %d\n", scenario->name, 100 * scenario->deviation,
                  covered, TRIALS);
    assert_in_range(covered, TRIALS * 92 / 100, TRIALS);
}

TEST(a_median_is_covered)
{
    static const struct scenario scenarios[] = {{"normal", noise_normal, 0.02},
                                                {"normal", noise_normal, 0.05},
                                                {"skewed", noise_skewed, 0.02},
                                                {"skewed", noise_skewed, 0.06}};
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        expect_coverage(&scenarios[i], 1, &random);
}

static const struct scenario drifting[] = {{"skewed with drift", noise_skewed, 0.02, 0.002},
                                           {"skewed with drift", noise_skewed, 0.04, 0.004}};

TEST(a_speedup_is_covered_under_drift)
{
    struct random random = {2};
    for (size_t i = 0; i < COUNT_OF(drifting); i++)
        expect_coverage(&drifting[i], 2, &random);
}

TEST(equal_rows_seldom_have_one_winner)
{
    struct random random = {3};
    size_t false_wins = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct result result = simulate(&drifting[1], 2, 1, &random);
        false_wins += result.cases->verdict.repeated.count == 1;
        result_free(&result);
    }
    print_message("false wins: %zu of %d\n", false_wins, TRIALS);
    assert_in_range(false_wins, 0, TRIALS * 6 / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_median_is_covered),
        cmocka_unit_test(a_speedup_is_covered_under_drift),
        cmocka_unit_test(equal_rows_seldom_have_one_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
