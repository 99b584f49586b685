#include "analysis/verdict.h"
#include "base/text.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static struct result_case *pair(struct result *result, double first_us, double second_us)
{
    *result = made_up_result();
    struct result_case *c = made_up_case(result, "copy", "rows", 1024);
    made_up_row(c, "split", first_us);
    made_up_row(c, "pack", second_us);
    return c;
}

static void keep_rounds(struct row *row, size_t count)
{
    for (size_t i = 0; i < row->series_count; i++)
        row->series[i].round_count = count;
}

TEST(each_use_has_its_own_winner)
{
    struct result result;
    struct result_case *c = pair(&result, 300, 100);
    made_up_series(&c->rows[1], "setup", 150);
    made_up_series(&c->rows[1], "teardown", 150);
    verdict_decide(c, NULL, 0.02, true);
    assert_string_equal(c->verdict.baseline, "split");
    assert_int_equal(c->verdict.repeated.count, 1);
    assert_string_equal(c->verdict.repeated.names[0], "pack");
    assert_near(c->verdict.speedup.median, 3, 1e-9);
    assert_int_equal(c->verdict.once.count, 1);
    assert_string_equal(c->verdict.once.names[0], "split");
    assert_near(verdict_cost(c, &c->rows[1], USE_ONCE).median, 400, 1e-9);
    assert_true(c->verdict.precise);
    assert_false(verdict_precise(c, 0.003));
    result_free(&result);
}

TEST(a_small_or_unsure_gain_is_a_tie)
{
    struct result result;
    struct result_case *c = pair(&result, 101.9, 100);
    verdict_decide(c, NULL, 0.02, true);
    assert_int_equal(c->verdict.repeated.count, 2);
    assert_string_equal(c->verdict.repeated.names[0], "pack");

    made_up_series(&c->rows[0], "time", 102.1);
    assert_true(verdict_beats(c, &c->rows[1], &c->rows[0], USE_REPEATED));
    c->rows[0].series[0].rounds[3] = 99;
    assert_false(verdict_beats(c, &c->rows[1], &c->rows[0], USE_REPEATED));
    result_free(&result);
}

TEST(emulated_or_short_runs_name_no_winner)
{
    struct result result;
    struct result_case *c = pair(&result, 300, 100);
    verdict_decide(c, "pack", 0.02, false);
    assert_string_equal(c->verdict.baseline, "pack");
    assert_int_equal(c->verdict.repeated.count + c->verdict.once.count, 0);

    keep_rounds(&c->rows[0], 5);
    keep_rounds(&c->rows[1], 5);
    verdict_decide(c, NULL, 0.02, true);
    assert_int_equal(c->verdict.repeated.count + c->verdict.once.count, 0);
    assert_true(isnan(c->verdict.speedup.median));
    assert_false(c->verdict.precise);
    result_free(&result);
}

TEST(only_a_row_behind_on_both_uses_in_every_round_is_hopeless)
{
    struct result result;
    struct result_case *c = pair(&result, 100, 600);
    struct row *slow = &c->rows[1];
    keep_rounds(slow, 2);
    assert_true(verdict_hopeless(c, slow));
    assert_false(verdict_beats(c, &c->rows[0], slow, USE_REPEATED));
    slow->outpaced = true;
    assert_true(verdict_beats(c, &c->rows[0], slow, USE_REPEATED));
    assert_true(verdict_precise(c, 0.02));

    made_up_series(&c->rows[0], "setup", 100);
    assert_false(verdict_hopeless(c, slow));
    made_up_series(&c->rows[0], "setup", 0);
    slow->series[0].rounds[0] = 110;
    slow->series[0].rounds[1] = 9000;
    assert_false(verdict_hopeless(c, slow));
    result_free(&result);
}

TEST(a_phase_may_be_zero_or_absent)
{
    struct result result;
    struct result_case *c = pair(&result, 100, 100);
    made_up_row(c, "absent", 1);
    free(c->rank_by);
    c->rank_by = text_copy("free");
    made_up_series(&c->rows[0], "free", 40);
    made_up_series(&c->rows[1], "free", 0);
    verdict_decide(c, NULL, 0.02, true);
    assert_int_equal(c->verdict.repeated.count, 1);
    assert_string_equal(c->verdict.repeated.names[0], "pack");
    assert_true(isnan(c->verdict.speedup.median));
    assert_true(c->verdict.precise);
    result_free(&result);
}

TEST(the_baseline_is_a_row_that_ran)
{
    struct result result;
    struct result_case *c = pair(&result, 300, 100);
    row_reject(&c->rows[0], ROW_SKIPPED, "no room");
    verdict_decide(c, "split", 0.02, true);
    assert_string_equal(c->verdict.baseline, "pack");
    row_reject(&c->rows[1], ROW_FAILED, "wrong data");
    verdict_decide(c, "split", 0.02, true);
    assert_null(c->verdict.baseline);
    assert_int_equal(c->verdict.repeated.count, 0);
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_use_has_its_own_winner),
        cmocka_unit_test(a_small_or_unsure_gain_is_a_tie),
        cmocka_unit_test(emulated_or_short_runs_name_no_winner),
        cmocka_unit_test(only_a_row_behind_on_both_uses_in_every_round_is_hopeless),
        cmocka_unit_test(a_phase_may_be_zero_or_absent),
        cmocka_unit_test(the_baseline_is_a_row_that_ran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
