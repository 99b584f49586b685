#include "compare/steps.h"
#include "tests/support/noise.h"
#include "tests/support/unit.h"

enum { RUNS = 200 };
static double values[RUNS];
static size_t starts[RUNS];

static void fill(double deviation, struct random *random)
{
    for (size_t i = 0; i < RUNS; i++)
        values[i] = 5 + deviation * noise_skewed(random);
}

static void raise_by(size_t first, size_t end, double step)
{
    for (size_t i = first; i < end; i++)
        values[i] += step;
}

TEST(a_step_is_placed_at_its_first_value)
{
    struct random random = {1};
    for (size_t first = STEPS_LEAST_RUN; first <= RUNS - STEPS_LEAST_RUN; first++) {
        fill(0.01, &random);
        raise_by(first, RUNS, 0.2);
        assert_int_equal(steps_find(values, RUNS, 0.05, starts), 2);
        assert_int_equal(starts[1], first);
    }
}

TEST(spikes_are_no_steps)
{
    fill(0.01, &(struct random){2});
    raise_by(0, 1, 1);
    raise_by(50, 52, 1);
    raise_by(RUNS - 2, RUNS, 1);
    assert_int_equal(steps_find(values, RUNS, 0.05, starts), 1);
}

TEST(a_spike_beside_a_step_does_not_move_it)
{
    fill(0.01, &(struct random){3});
    raise_by(98, 99, 1);
    raise_by(100, RUNS, 0.2);
    assert_int_equal(steps_find(values, RUNS, 0.05, starts), 2);
    assert_int_equal(starts[1], 100);
}

TEST(a_slowdown_that_was_fixed_is_two_steps)
{
    fill(0.01, &(struct random){4});
    raise_by(100, 104, 0.2);
    raise_by(150, RUNS, 0.04);
    assert_int_equal(steps_find(values, RUNS, 0.05, starts), 3);
    assert_int_equal(starts[1], 100);
    assert_int_equal(starts[2], 104);
}

TEST(six_values_are_enough)
{
    assert_int_equal(steps_find((double[]){1, 1.01, 1, 1.2, 1.21, 1.2}, 6, 0.05, starts), 2);
    assert_int_equal(steps_find((double[]){1, 1.01, 1, 1.2, 1.21}, 5, 0.05, starts), 1);
    assert_int_equal(steps_find(NULL, 0, 0.05, starts), 0);
}

TEST(noise_alone_seldom_makes_a_step)
{
    struct random random = {5};
    size_t false_steps = 0;
    for (size_t trial = 0; trial < 1000; trial++) {
        fill(0.05, &random);
        false_steps += steps_find(values, trial % 2 ? RUNS : 20, 0.05, starts) > 1;
    }
    print_message("false steps in %zu of 1000 series\n", false_steps);
    assert_in_range(false_steps, 0, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_placed_at_its_first_value),
        cmocka_unit_test(spikes_are_no_steps),
        cmocka_unit_test(a_spike_beside_a_step_does_not_move_it),
        cmocka_unit_test(a_slowdown_that_was_fixed_is_two_steps),
        cmocka_unit_test(six_values_are_enough),
        cmocka_unit_test(noise_alone_seldom_makes_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
