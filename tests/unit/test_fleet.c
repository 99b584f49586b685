#include "base/random.h"
#include "base/text.h"
#include "compare/fleet.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum { MACHINES = 12, ROWS = 20, ODD_MACHINE = 7 };

/* Two devices a host, with every time up to `noise` off. The odd machine's first `odd_rows` rows
 * take `factor` times as long, or fail if that is 0. */
static struct fleet survey(size_t count, double noise, size_t odd_rows, double factor)
{
    struct result results[MACHINES];
    const struct result *pointers[MACHINES] = {0};
    struct random random = {.seed = 9};
    for (size_t i = 0; i < count; i++) {
        struct result *result = &results[i];
        *result = made_up_result();
        pointers[i] = result;
        char *labels = text_format("{\"host\": \"node%zu\"}", i / 2);
        made_up_environment(result, "labels", labels);
        made_up_environment(result, "device", i % 2 ? "1" : "0");
        free(labels);
        for (size_t j = 0; j < ROWS; j++) {
            const bool odd = i == ODD_MACHINE && j < odd_rows;
            const double us = 100 * (1 + noise * ((double)random_below(&random, 201) / 100 - 1));
            char *id = text_format("b/count=%zu", j);
            struct row *row =
                made_up_row(made_up_case(result, "copy", id, 1), "a", odd ? us * factor : us);
            if (odd && factor == 0)
                row_reject(row, ROW_FAILED, "wrong data");
            free(id);
        }
        made_up_decide(result);
    }
    const struct fleet fleet = fleet_of(pointers, count);
    for (size_t i = 0; i < count; i++)
        result_free(&results[i]);
    return fleet;
}

static void assert_apart(struct fleet fleet, bool apart)
{
    assert_int_equal(fleet.count, MACHINES);
    assert_int_equal(fleet.machines[0].apart, apart);
    assert_false(fleet.machines[1].apart);
    if (apart)
        assert_string_equal(fleet.machines[0].name, "node3, device 1");
    fleet_free(&fleet);
}

TEST(a_slow_fast_or_failing_device_stands_apart)
{
    assert_apart(survey(MACHINES, 0.03, 4, 1.4), true);
    assert_apart(survey(MACHINES, 0.03, 4, 0.6), true);
    assert_apart(survey(MACHINES, 0.03, 1, 0), true);

    struct fleet fleet = survey(MACHINES, 0, ROWS, 2);
    assert_int_equal(fleet.machines->slower, ROWS);
    assert_near(fleet.machines->typical, 2, 1e-9);
    assert_near(fleet.machines->extreme, 2, 1e-9);
    fleet_free(&fleet);
}

TEST(a_fluke_a_small_offset_or_a_noisy_fleet_does_not)
{
    assert_apart(survey(MACHINES, 0.03, 1, 3), false);
    assert_apart(survey(MACHINES, 0.01, ROWS, 1.1), false);
    assert_apart(survey(MACHINES, 0.3, 0, 1), false);
}

TEST(two_machines_are_too_few)
{
    assert_int_equal(survey(2, 0, 0, 1).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_fast_or_failing_device_stands_apart),
        cmocka_unit_test(a_fluke_a_small_offset_or_a_noisy_fleet_does_not),
        cmocka_unit_test(two_machines_are_too_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
