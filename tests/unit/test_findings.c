#include "analysis/crossover.h"
#include "analysis/findings.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static struct result_case *add_case(struct result *result, char *id)
{
    struct result_case *c = made_up_case(result, "copy", id, 1024);
    free(id);
    return c;
}

/* The axes as "count:3 width,height:2", each with its number of levels. */
static void assert_axes(const char *const *ids, const char *expected)
{
    struct result result = made_up_result();
    for (; *ids; ids++)
        add_case(&result, text_copy(*ids));
    struct sweep sweep = sweep_of(&result, 0, result.case_count);
    char *text = text_copy("");
    FOR_EACH (axis, sweep.axes, sweep.axis_count) {
        for (size_t i = 0; i < axis->params.count; i++)
            text_append(&text, "%s%s", i ? "," : *text ? " " : "", axis->params.items[i]);
        text_append(&text, ":%zu", axis->levels.count);
    }
    assert_string_equal(text, expected);
    free(text);
    sweep_free(&sweep);
    result_free(&result);
}

#define IDS(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(axes_are_what_varies_and_zipped_parameters_share_one)
{
    assert_axes(IDS("b/n=1/m=2"), "");
    assert_axes(IDS("b/n=1/m=2", "b/n=2/m=2"), "n:2");
    assert_axes(IDS("b/n=1/m=1", "b/n=1/m=2", "b/n=2/m=1", "b/n=2/m=2"), "n:2 m:2");
    assert_axes(IDS("b/n=1/m=1", "b/n=1/m=2", "b/n=2/m=1"), "n:2 m:2");
    assert_axes(IDS("b/h=9/w=1", "b/h=9/w=2", "b/h=5/w=3"), "w,h:3");
    assert_axes(IDS("b/from=a/to=d", "b/from=b/to=d", "b/from=d/to=a"), "from,to:3");
    assert_axes(IDS("b/n=1/f=a/t=d", "b/n=1/f=d/t=a", "b/n=2/f=a/t=d", "b/n=2/f=d/t=a"),
                "n:2 f,t:2");
    assert_axes(IDS("b/n=1", "b/sizes=x"), "n,sizes:2");
}

enum { POINTS = 5 };

/* Rows a, b and c at counts 1, 2, 4, 8 and 16, listed out of order. A time of 0 is a skip. */
static void assert_crossovers(const double times[3][POINTS], const char *expected)
{
    static const int order[POINTS] = {3, 0, 4, 1, 2};
    static const char *const names[] = {"a", "b", "c"};
    struct result result = made_up_result();
    for (size_t i = 0; i < POINTS; i++) {
        struct result_case *c = add_case(&result, text_format("b/count=%d", 1 << order[i]));
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            struct row *row = made_up_row(c, names[j], times[j][order[i]]);
            if (times[j][order[i]] == 0)
                row_reject(row, ROW_SKIPPED, "it cannot");
        }
    }
    made_up_decide(&result);

    cJSON *findings = findings_to_json(&result);
    const cJSON *x;
    char *text = text_copy("");
    cJSON_ArrayForEach (x, json_member(findings, "crossovers"))
        text_append(&text, "%s%s%s%s %g-%g", *text ? ", " : "",
                    json_member(x, "strategy")->valuestring,
                    cJSON_IsTrue(json_member(x, "takes_lead")) ? ">>" : ">",
                    json_member(x, "overtakes")->valuestring,
                    json_member(json_member(x, "before"), "value")->valuedouble,
                    json_member(json_member(x, "after"), "value")->valuedouble);
    assert_string_equal(text, expected);
    free(text);
    cJSON_Delete(findings);
    result_free(&result);
}

#define TIMES(...) ((const double[3][POINTS]){__VA_ARGS__})

TEST(a_crossover_is_the_bracket_that_was_measured)
{
    assert_crossovers(TIMES({1, 2, 4, 8, 16}, {6, 6, 6, 6, 6}), "b>>a 4-8");
    assert_crossovers(TIMES({1, 9, 9, 9, 1}, {5, 5, 5, 5, 5}), "b>>a 1-2, a>>b 8-16");
    assert_crossovers(TIMES({1, 2, 4, 8, 16}, {3, 3, 3, 3, 9}, {5, 5, 5, 5, 5}),
                      "b>>a 2-4, c>>b 8-16, c>a 4-8");
}

TEST(a_tie_widens_the_bracket_and_is_no_crossing_itself)
{
    assert_crossovers(TIMES({1, 2, 4, 8, 16}, {4, 4, 4, 4, 4}), "b>>a 2-8");
    assert_crossovers(TIMES({4, 4, 4, 8, 16}, {4, 4, 4, 4, 4}), "");
    assert_crossovers(TIMES({1, 2, 4, 2, 1}, {4, 4, 4, 4, 4}), "");
}

TEST(a_skipped_strategy_is_not_overtaken)
{
    assert_crossovers(TIMES({1, 1, 0, 0, 0}, {4, 4, 4, 4, 4}), "");
    assert_crossovers(TIMES({4, 4, 4, 4, 4}, {0, 0, 1, 1, 1}), "");
}

TEST(a_slight_win_counts_only_if_a_neighbour_agrees)
{
    assert_crossovers(TIMES({90, 90, 103, 90, 90}, {100, 100, 100, 100, 100}), "");
    assert_crossovers(TIMES({90, 90, 90, 103, 103}, {100, 100, 100, 100, 100}), "b>>a 4-8");
}

/* Six rounds, the fewest allowed, each up to 10% off. */
static void add_noisy_row(struct result_case *c, const char *name, double us, struct random *random)
{
    struct series *time = made_up_row(c, name, us)->series;
    time->round_count = 6;
    for (size_t i = 0; i < time->round_count; i++)
        time->rounds[i] = us * (0.9 + (double)random_below(random, 2001) / 1e4);
}

/* In how many of 200 noisy sweeps a crossover is found, with `a` rising by `slope` a step through
 * the time of `b`. Every one found must hold the true crossing. */
static size_t sweeps_with_crossovers(double slope)
{
    struct random random = {.seed = 4};
    size_t count = 0;
    for (int trial = 0; trial < 200; trial++) {
        struct result result = made_up_result();
        for (int step = 0; step < 20; step++) {
            struct result_case *c = add_case(&result, text_format("b/count=%d", step));
            add_noisy_row(c, "a", 100 + slope * (step - 9.5), &random);
            add_noisy_row(c, "b", 100, &random);
        }
        made_up_decide(&result);
        struct sweep sweep = sweep_of(&result, 0, result.case_count);
        const struct crossovers found = crossovers_find(&sweep);
        count += found.count == 1 || (found.count && slope == 0);
        for (size_t i = 0; slope > 0 && i < found.count; i++)
            assert_true(found.items[i].before <= 9 && found.items[i].after >= 10);
        free(found.items);
        sweep_free(&sweep);
        result_free(&result);
    }
    return count;
}

TEST(noise_makes_no_crossover_and_hides_none)
{
    assert_int_equal(sweeps_with_crossovers(0), 0);
    assert_int_equal(sweeps_with_crossovers(5), 200);
}

TEST(set_up_and_teardown_are_repaid_after_so_many_uses)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1024);
    made_up_row(c, "plain", 30);
    struct row *staged = made_up_row(c, "staged", 10);
    made_up_series(staged, "setup", 145);
    made_up_series(staged, "teardown", 60);
    made_up_series(made_up_row(c, "futile", 30), "setup", 500);
    made_up_row(c, "free", 20);
    made_up_decide(&result);

    /* 205 + 10 n falls below 30 n at n = 11, and below 20 n at n = 21. */
    assert_near(findings_break_even(c, &c->rows[1], &c->rows[0]), 11, 0);
    assert_true(isnan(findings_break_even(c, &c->rows[2], &c->rows[0])));
    assert_true(isnan(findings_break_even(c, &c->rows[3], &c->rows[0])));
    cJSON *findings = findings_to_json(&result);
    char *text = cJSON_PrintUnformatted(json_member(findings, "break_even"));
    assert_string_equal(
        text, "[{\"case\":\"b\",\"strategy\":\"staged\",\"against\":\"plain\",\"uses\":11},"
              "{\"case\":\"b\",\"strategy\":\"staged\",\"against\":\"free\",\"uses\":21}]");
    cJSON_free(text);
    cJSON_Delete(findings);
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axes_are_what_varies_and_zipped_parameters_share_one),
        cmocka_unit_test(a_crossover_is_the_bracket_that_was_measured),
        cmocka_unit_test(a_tie_widens_the_bracket_and_is_no_crossing_itself),
        cmocka_unit_test(a_skipped_strategy_is_not_overtaken),
        cmocka_unit_test(a_slight_win_counts_only_if_a_neighbour_agrees),
        cmocka_unit_test(noise_makes_no_crossover_and_hides_none),
        cmocka_unit_test(set_up_and_teardown_are_repaid_after_so_many_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
