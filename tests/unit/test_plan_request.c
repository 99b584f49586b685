#include "base/memory.h"
#include "base/text.h"
#include "tests/support/planning.h"
#include "tests/support/toy_suites.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define ASK(...) ((struct plan_request){__VA_ARGS__})

static const char *const both[] = {
    "{'benchmarks': [{'suite': 'move', 'baseline': 'pack', 'params': {'count': [10, 20]}},"
    " {'suite': 'grid'}]}",
    NULL};

TEST(set_overrides_every_benchmark_that_has_the_parameter)
{
    assert_plans(both, ASK(.sets = WORDS("count=3", " Size = 1K, 2k")),
                 "move/count=3/size=1024 move/count=3/size=2048 grid");
    assert_plans(both, ASK(.sets = WORDS("sizes=1K,0,7")), "move/sizes=3-6c7fa894 grid");
    assert_plans(both, ASK(.sets = WORDS("to=host")), "grid");
    assert_plans(WORDS(MOVE("'params': [{'sizes': [1024, 0, 7]}, {}]")),
                 ASK(.sets = WORDS("count=2")), "move/sizes=3-6c7fa894 move/count=2");
}

TEST(set_may_make_cases_equal)
{
    assert_plans(
        WORDS(MOVE("'params': [{'count': 1, 'size': [1, 2]}, {'count': 2, 'size': [2, 3]}]")),
        ASK(.sets = WORDS("count=5")),
        "move/count=5/size=1 move/count=5/size=2 move/count=5/size=3");
}

TEST(a_bad_set_is_refused)
{
    static const char *const rows[][2] = {
        {"count", "--set count: expected KEY=VALUE"},
        {"widht=1", "--set widht=1: unknown parameter \"widht\"; did you mean \"width\"?"},
        {"count=0", "in the move suite: \"0\" is out of range"},
        {"count=1,", "\"\" is not a whole number"},
        {"count=1,000", "use no thousands separator"},
        {"replay=4,-2", "not made yet"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(both, ASK(.sets = WORDS(rows[i][0])), rows[i][1]);
    assert_refused(both, ASK(.sets = WORDS("count=1", "Count=2")), "set twice");
    assert_refused(both, ASK(.sets = WORDS("sizes=1", "count=2")), "replaces it");
    assert_refused(both, ASK(.sets = WORDS("count=2", "sizes=1")), "replaces it");
    assert_refused(both, ASK(.sets = WORDS("to=host", "chunks=20", "width=2")), "no case is left");
    assert_refused(WORDS(MOVE("'params': {'count': {'from': 1, 'to': 60000, 'step': 1}}")),
                   ASK(.sets = WORDS("size=1,2")), "limit of 100,000 cases");
}

TEST(only_and_skip_select_rows)
{
    assert_plans(both, ASK(.only = WORDS("*=20/*", "grid")), "move/count=20 grid");
    assert_plans(both, ASK(.skip = WORDS("move/count=10", "move/count=2")), "move/count=20 grid");

    struct plan plan =
        planned(both, ASK(.only = WORDS("move/*", "typo"), .skip = WORDS("*20/pack")));
    assert_int_equal(plan.case_count, 2);
    assert_runs(&plan.cases[0], "split pack");
    assert_runs(&plan.cases[1], "split");
    assert_string_equal(plan.notes[0], "--only typo matches no row");
    plan_free(&plan);

    assert_refused(both, ASK(.only = WORDS("*=20")), "such as move/count=10/split");
    assert_refused(both, ASK(.skip = WORDS("*")), "no row is left after --skip");
}

TEST(a_name_with_brackets_selects_itself)
{
    static const char *const globs[] = {"x[0]/split", "x[0]", "x[0]/*", "x[[]0]/split", "x?0]/*"};
    const char *const *configs = WORDS(MOVE("'name': 'x[0]'"), MOVE("'name': 'y\\\\z*'"));
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        assert_plans(configs, ASK(.only = WORDS(globs[i])), "x[0]");
    assert_plans(configs, ASK(.skip = WORDS("y\\z*/*")), "x[0]");
    assert_plans(configs, ASK(.only = WORDS("y\\z*")), "y\\z*");
}

TEST(smoke_keeps_one_small_case_of_each_benchmark)
{
    assert_plans(both, ASK(.smoke = true), "move/count=8 grid/width=16");
    assert_plans(WORDS(MOVE("'params': {'count': 2, 'size': '1M', 'to': ['host', 'device']}")),
                 ASK(.smoke = true), "move/count=2/size=4096/to=device");
    assert_plans(both, ASK(.sets = WORDS("chunks=17,2"), .only = WORDS("grid"), .smoke = true),
                 "grid/width=16/chunks=2");
    assert_plans(WORDS(both[0], MOVE("'params': {'count': 30}")), ASK(.smoke = true),
                 "move/count=8 grid/width=16");
    assert_refused(both, ASK(.sets = WORDS("chunks=17"), .only = WORDS("grid"), .smoke = true),
                   "no case stays valid");
}

TEST(smoke_cuts_a_list)
{
    char *set = text_copy("replay=1M");
    for (int i = 1; i < 50; i++)
        text_append(&set, ",%d,-%d", i, i);
    struct plan plan = planned(both, ASK(.sets = WORDS(set), .smoke = true));
    const struct value *replay = &plan.cases[0].values[TOY_REPLAY];
    assert_int_equal(replay->length, 32);
    assert_memory_equal(replay->list, ((int64_t[]){4096, 1, -1}), 3 * sizeof(int64_t));
    assert_int_equal(plan.cases[0].benchmark->stopping.rounds, 1);
    plan_free(&plan);
    free(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(set_overrides_every_benchmark_that_has_the_parameter),
        cmocka_unit_test(set_may_make_cases_equal),
        cmocka_unit_test(a_bad_set_is_refused),
        cmocka_unit_test(only_and_skip_select_rows),
        cmocka_unit_test(a_name_with_brackets_selects_itself),
        cmocka_unit_test(smoke_keeps_one_small_case_of_each_benchmark),
        cmocka_unit_test(smoke_cuts_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
