/* From measured cases to gpucopy's thresholds, and to the call that a verdict names. */
#include "analysis/tuning.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/say.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>

/* The second row's times against the first's 10, at sizes of 100, 200 and 400, up and then down. */
static size_t least_size_of(const char *name, const double second_us[6])
{
    struct result result = made_up_result();
    for (size_t i = 0; i < 6; i++) {
        char *id = text_format("b/size=%d/way=%s", 100 << i % 3, i < 3 ? "up" : "down");
        struct result_case *c = made_up_case(&result, "copy", id, 1);
        made_up_row(c, "first", 10);
        made_up_row(c, "second", second_us[i]);
        free(id);
    }
    made_up_decide(&result);
    const size_t size = tuning_least_size(result.cases, result.case_count, name);
    result_free(&result);
    return size;
}

static size_t least_size(const double second_us[6])
{
    return least_size_of("second", second_us);
}

TEST(a_threshold_lies_above_the_last_size_that_loses)
{
    assert_int_equal(least_size((double[]){9, 9, 9, 9, 9, 9}), 100);
    assert_int_equal(least_size((double[]){12, 9, 9, 12, 9, 9}), 200);
    assert_int_equal(least_size((double[]){9, 12, 9, 9, 12, 9}), 400);
    assert_int_equal(least_size((double[]){9, 9, 12, 9, 9, 12}), 1600);
    assert_int_equal(least_size((double[]){20, 11, 11, 9, 5, 5}), 200);

    /* Rows come in the suite's order, whichever takes over. */
    assert_int_equal(least_size_of("first", (double[]){9, 12, 12, 9, 12, 12}), 200);
}

TEST(gentle_is_a_tenth_of_the_plain_copy)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1);
    made_up_ceiling(c, 1000);
    struct row *row = made_up_row(c, "gentle", 3000);
    made_up_series(row, "stall", 90);
    made_up_decide(&result);
    assert_true(tuning_is_gentle(c));
    made_up_series(row, "stall", 110);
    made_up_decide(&result);
    assert_false(tuning_is_gentle(c));
    result_free(&result);
}

TEST(the_link_is_full_at_nine_tenths)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1);
    made_up_ceiling(c, 1000);
    struct row *row = made_up_row(c, "gentle", 1100);
    made_up_decide(&result);
    assert_true(tuning_fills_link(c));
    made_up_series(row, "time", 1120);
    made_up_decide(&result);
    assert_false(tuning_fills_link(c));
    result_free(&result);
}

/* Each case has the times of these rows. For the caller to free. */
static char *summary(const double (*times_us)[4], size_t count)
{
    static const char *const names[] = {"split", "kernel", "auto", "boxes"};
    struct result result = made_up_result();
    for (size_t i = 0; i < count; i++) {
        struct result_case *c = made_up_case(&result, "copy", i ? "b/size=2" : "b/size=1", 1);
        for (size_t k = 0; k < COUNT_OF(names); k++)
            made_up_row(c, names[k], times_us[i][k]);
    }
    made_up_decide(&result);
    struct sweep sweep = sweep_of(&result, 0, count);
    char *text = say_summary(&sweep);
    sweep_free(&sweep);
    result_free(&result);
    return text;
}

TEST(a_verdict_that_the_library_wins_names_the_plainest_call)
{
    static const double times_us[][4] = {
        {10, 20, 20, 20}, {90, 10, 20, 20}, {90, 10, 10.01, 20}, {90, 20, 20, 10}};
    char *texts[] = {summary(times_us, 1), summary(times_us + 1, 1), summary(times_us + 2, 2)};
    assert_null(strstr(texts[0], "gpucopy"));
    assert_contains(texts[1], "`kernel` is `gpucopy_pieces` with the method `GPUCOPY_KERNEL`.");
    assert_contains(texts[2], " In the gpucopy library, `auto` is `gpucopy_pieces`; `boxes` is "
                              "`gpucopy_boxes`, with pitches.");
    FOR_EACH (text, texts, COUNT_OF(texts))
        free(*text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_lies_above_the_last_size_that_loses),
        cmocka_unit_test(gentle_is_a_tenth_of_the_plain_copy),
        cmocka_unit_test(the_link_is_full_at_nine_tenths),
        cmocka_unit_test(a_verdict_that_the_library_wins_names_the_plainest_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
