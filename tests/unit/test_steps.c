#include "base/memory.h"
#include "base/text.h"
#include "compare/run_set.h"
#include "compare/steps.h"
#include "compare/student.h"
#include "tests/support/noise.h"
#include "tests/support/unit.h"

#include <glob.h>
#include <stdlib.h>

enum { RUNS = 200 };
static double values[RUNS];
static struct steps found;

/* The number of steps in the first values. */
static size_t find(size_t count, double least_step)
{
    free(found.levels);
    found = steps_find(values, count, least_step);
    return found.level_count - 1;
}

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
        assert_int_equal(find(RUNS, 0.05), 1);
        assert_int_equal(found.levels[1].first, first);
    }
}

TEST(spikes_are_no_steps)
{
    fill(0.01, &(struct random){2});
    raise_by(0, 1, 1);
    raise_by(50, 52, 1);
    raise_by(RUNS - 2, RUNS, 1);
    assert_int_equal(find(RUNS, 0.05), 0);
}

TEST(a_spike_beside_a_step_does_not_move_it)
{
    fill(0.01, &(struct random){3});
    raise_by(98, 99, 1);
    raise_by(100, RUNS, 0.2);
    assert_int_equal(find(RUNS, 0.05), 1);
    assert_int_equal(found.levels[1].first, 100);
}

TEST(a_slowdown_that_was_fixed_is_two_steps)
{
    fill(0.01, &(struct random){4});
    raise_by(100, 104, 0.2);
    raise_by(150, RUNS, 0.04);
    assert_int_equal(find(RUNS, 0.05), 2);
    assert_int_equal(found.levels[1].first, 100);
    assert_int_equal(found.levels[2].first, 104);
}

TEST(a_spike_hides_no_step_but_frequent_jumps_are_noise)
{
    fill(0.01, &(struct random){5});
    raise_by(5, 6, 3);
    raise_by(27, 30, 0.2);
    assert_int_equal(find(30, 0.05), 1);

    for (size_t i = 2; i < 27; i += 4)
        raise_by(i, i + 1, 0.2);
    assert_int_equal(find(30, 0.05), 0);
    assert_true(found.least_seen > 0.2);
}

TEST(small_slowdowns_add_up)
{
    fill(0.005, &(struct random){6});
    for (size_t i = 0; i < 30; i++)
        raise_by(i, RUNS, 0.005);
    assert_in_range(find(30, 0.05), 1, 2);
}

TEST(six_values_are_enough)
{
    memcpy(values, (double[]){1, 1.01, 1, 1.2, 1.21, 1.2}, 6 * sizeof *values);
    assert_int_equal(find(6, 0.05), 1);
    assert_int_equal(find(5, 0.05), 0);
    assert_true(isnan(found.least_seen));
    assert_int_equal(find(1, 0.05), 0);
}

/* From scipy.stats.t.isf(chance / 2, freedom). */
TEST(the_limits_of_t_are_those_of_the_tables)
{
    assert_near(student_limit(0.05, 1), 12.706205, 1e-4);
    assert_near(student_limit(0.01, 4), 4.604095, 1e-4);
    assert_near(student_limit(0.0001, 27), 4.557539, 1e-4);
    assert_near(student_limit(1e-09, 998), 6.168550, 1e-4);
}

TEST(what_it_says_it_can_see_is_the_edge_of_what_it_finds)
{
    enum { COUNT = 20, TRIALS = 300 };
    struct random random = {7};
    size_t at_half = 0, at_one_and_a_half = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < COUNT; i++)
            values[i] = 0.03 * noise_normal(&random);
        find(COUNT, 0);
        const double least_seen = found.least_seen;
        raise_by(COUNT - STEPS_LEAST_RUN, COUNT, 0.5 * least_seen);
        at_half += find(COUNT, 0) > 0;
        raise_by(COUNT - STEPS_LEAST_RUN, COUNT, least_seen);
        at_one_and_a_half += find(COUNT, 0) > 0;
    }
    assert_in_range(at_half, 0, 0.1 * TRIALS);
    assert_in_range(at_one_and_a_half, 0.95 * TRIALS, TRIALS);
}

/* How far a row of the recorded runs lay from its machine's mean, in logarithms. */
struct row_noise {
    double offsets[16], deviation;
    size_t count;
};
enum { RECORDED_ROWS = 40 };
static struct row_noise recorded[RECORDED_ROWS];

static void add_machine(const char *pattern)
{
    glob_t files;
    struct run_set runs = {0};
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    assert_true(run_set_read(&runs, (const char *const *)files.gl_pathv, files.gl_pathc,
                             &(struct error){0}));
    assert_int_equal(runs.track_count, RECORDED_ROWS);
    for (size_t i = 0; i < RECORDED_ROWS; i++) {
        const struct track *track = runs.tracks[i];
        struct row_noise *row = &recorded[i];
        double mean = 0, squares = 0;
        FOR_EACH (entry, track->entries, track->entry_count)
            mean += log(entry->summary.us) / (double)track->entry_count;
        FOR_EACH (entry, track->entries, track->entry_count)
            row->offsets[row->count++] = log(entry->summary.us) - mean;
        FOR_EACH (offset, row->offsets, row->count)
            squares += *offset * *offset;
        row->deviation = sqrt(squares / (double)row->count);
    }
    run_set_free(&runs);
    globfree(&files);
}

static int read_recorded(void **state)
{
    (void)state;
    add_machine("results/recorded/gate/machine-1-*.json");
    add_machine("results/recorded/gate/machine-2-*.json");
    return 0;
}

/* The share of series, drawn from those rows, in which a step is found. After so many runs they
 * take one of so many deviations, and end four runs later. With `nightly`, every run is a new look.
 */
static double share_found(size_t before, double deviations, double least_step, bool nightly)
{
    enum { TRIALS = 100 * RECORDED_ROWS, AFTER = 4 };
    struct random random = {8};
    size_t hits = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const struct row_noise *row = &recorded[trial % RECORDED_ROWS];
        for (size_t i = 0; i < before + AFTER; i++)
            values[i] = row->offsets[random_below(&random, row->count)];
        raise_by(before, before + AFTER, deviations * row->deviation);
        bool hit = false;
        for (size_t count = nightly ? 1 : before + AFTER; !hit && count <= before + AFTER; count++)
            hit = find(count, least_step) > 0;
        hits += hit;
    }
    print_message("%zu runs%s, a step of %g deviations, a threshold of %.0f%%: found in %.2f%%\n",
                  before + AFTER, nightly ? ", looked at after each" : "", deviations,
                  100 * expm1(least_step), 100.0 * (double)hits / TRIALS);
    return (double)hits / TRIALS;
}

TEST(recorded_noise_seldom_makes_a_step)
{
    assert_true(share_found(26, 0, 0, false) < 0.01);
    assert_true(share_found(26, 0, log1p(0.05), true) < 0.01);
}

TEST(four_times_the_recorded_noise_is_found_within_four_runs)
{
    assert_true(share_found(26, 4, 0, false) > 0.95);
    assert_true(share_found(10, 4, 0, false) > 0.95);
    assert_true(share_found(4, 4, 0, false) > 0.7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_placed_at_its_first_value),
        cmocka_unit_test(spikes_are_no_steps),
        cmocka_unit_test(a_spike_beside_a_step_does_not_move_it),
        cmocka_unit_test(a_slowdown_that_was_fixed_is_two_steps),
        cmocka_unit_test(a_spike_hides_no_step_but_frequent_jumps_are_noise),
        cmocka_unit_test(small_slowdowns_add_up),
        cmocka_unit_test(six_values_are_enough),
        cmocka_unit_test(the_limits_of_t_are_those_of_the_tables),
        cmocka_unit_test(what_it_says_it_can_see_is_the_edge_of_what_it_finds),
        cmocka_unit_test(recorded_noise_seldom_makes_a_step),
        cmocka_unit_test(four_times_the_recorded_noise_is_found_within_four_runs),
    };
    return cmocka_run_group_tests(tests, read_recorded, NULL);
}
