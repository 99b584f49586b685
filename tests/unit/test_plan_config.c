#include "base/memory.h"
#include "base/text.h"
#include "tests/support/planning.h"
#include "tests/support/toy_suites.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define PARAMS(members) MOVE("'params': {" members "}")

TEST(only_a_suite_is_required)
{
    struct plan plan = planned(WORDS("{'benchmarks': [{'suite': 'move'}]}"), as_written);
    const struct plan_case *only = &plan.cases[0];
    assert_int_equal(plan.case_count, 1);
    assert_string_equal(only->id, "move");
    assert_runs(only, "split pack");
    assert_int_equal(only->values[TOY_SIZE].number, 1024);
    assert_null(only->values[TOY_SIZES].list);
    assert_null(only->benchmark->baseline);
    assert_string_equal(only->benchmark->rank_by, "time");
    assert_near(only->benchmark->stopping.precision, 0.02, 0);
    assert_near(only->benchmark->stopping.max_time_us, 2e6, 0);
    assert_int_equal(only->benchmark->stopping.rounds, 0);
    plan_free(&plan);
}

TEST(values_and_sweeps_give_these_ids)
{
    static const char *const rows[][2] = {
        {PARAMS("'size': [' 4 kib ', '4kB', '1.5K', '1.1 MB', '2g', 0, '12.0', '1e3B']"),
         "move/size=4096 move/size=4000 move/size=1536 move/size=1100000 move/size=2147483648 "
         "move/size=0 move/size=12 move/size=1000"},
        {PARAMS("'count': [1e6, 12.0, '7']"), "move/count=1000000 move/count=12 move/count=7"},
        {PARAMS("'busy': [0, '0.25 MS', '1000ms', '1.5\u00B5s']"),
         "move/busy=0 move/busy=250us move/busy=1s move/busy=1500ns"},
        {PARAMS("'spread': [0, '90 %', '0.07%']"),
         "move/spread=0% move/spread=90% move/spread=0.07%"},
        {PARAMS("'threads': ['ALL', 2], ' From ': ' Device'"),
         "move/from=device/threads=all move/from=device/threads=2"},
        {PARAMS("'size': [3, 4], 'count': [1, 2]"),
         "move/count=1/size=3 move/count=1/size=4 move/count=2/size=3 move/count=2/size=4"},
        {MOVE("'name': 'z', 'params': [{'count': 1, 'size': 8}, {'size': 4, 'count': 2}, {}]"),
         "z/count=1/size=8 z/count=2/size=4 z"},
        {PARAMS("'count': {'from': 10, 'to': 9999, 'times': '10'}"),
         "move/count=10 move/count=100 move/count=1000"},
        {PARAMS("'size': [0, {'from': '1K', 'to': '2K', 'step': '512B'}]"),
         "move/size=0 move/size=1024 move/size=1536 move/size=2048"},
        {PARAMS("'count': {'from': 2, 'to': 10, 'times': 1.5}"),
         "move/count=2 move/count=3 move/count=5 move/count=7 move/count=10"},
        {PARAMS("'count': {'from': 1, 'to': 3, 'times': 1.000000000001}"),
         "move/count=1 move/count=2 move/count=3"},
        {PARAMS("'sizes': [1024, 0, 7]"), "move/sizes=3-6c7fa894"},
        {PARAMS("'sizes': ['1K', '0 B', 7.0]"), "move/sizes=3-6c7fa894"},
        {PARAMS("'sizes': [7, 0, 1024]"), "move/sizes=3-e83e1528"},
        {PARAMS("'replay': ['1K', 5, '-1', -2]"), "move/replay=4-06db94c9"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_plans(WORDS(rows[i][0]), as_written, rows[i][1]);
}

TEST(bad_values_are_named_with_their_place)
{
    static const char *const rows[][2] = {
        {"'szie': 1", "a.json: benchmarks[0].params: unknown key \"szie\"; did you mean \"size\"?"},
        {"'size': 1, 'SIZE': 2", "params: the key \"size\" is repeated"},
        {"'size': [1, '1,5MB']", "params.size[1]: \"1,5MB\" has a comma"},
        {"'size': '0.1K'", "not a whole number of bytes"},
        {"'size': '4 kibble'", "is not a size"},
        {"'size': '0x10'", "is not a size"},
        {"'size': 'nan'", "is not a size"},
        {"'size': ''", "is not a size"},
        {"'size': '1 024'", "is not a size"},
        {"'size': '010'", "starts with a zero"},
        {"'size': '1e-9999'", "too small"},
        {"'size': '1e9999'", "out of range"},
        {"'size': '16777216 TiB'", "out of range"},
        {"'size': 9007199254740993", "out of range"},
        {"'size': -1", "out of range"},
        {"'size': null", "expected a size"},
        {"'size': []", "the list is empty"},
        {"'size': [[1]]", "size[0]: expected a size"},
        {"'size': ['1K', 1024]", "benchmarks[0]: two cases have the id \"move/size=1024\""},
        {"'count': 1.5", "params.count: 1.5 is not a whole number"},
        {"'count': '1K'", "is not a whole number such as"},
        {"'count': 10000001", "out of range: 1 to 10,000,000"},
        {"'busy': 5", "is not a time with its unit"},
        {"'spread': 0.5", "is not a percentage"},
        {"'spread': '101%'", "out of range: 0% to 100%"},
        {"'from': 'hots'", "unknown value \"hots\"; did you mean \"host\"?"},
        {"'from': 0", "expected a word such as \"host\""},
        {"'threads': 'al'", "did you mean \"all\"?"},
        {"'count': {'from': 1, 'to': 9}", "either \"times\" or \"step\""},
        {"'count': {'from': 1, 'to': 9, 'times': 2, 'step': 1}", "either \"times\" or \"step\""},
        {"'count': {'from': 9, 'to': 1, 'step': 1}", "\"from\" is above \"to\""},
        {"'count': {'from': 1, 'to': 9, 'step': 0}", "count.step: 0 is out of range"},
        {"'count': {'from': 1, 'to': 9, 'times': 1}", "count.times: expected a factor above 1"},
        {"'count': {'from': 1, 'to': 9, 'times': '2,5'}", "expected a factor"},
        {"'size': {'from': 0, 'to': 9, 'times': 2}", "cannot start from 0"},
        {"'sizes': 4", "expected a list"},
        {"'sizes': [[1], [2]]", "takes one list, and cannot be swept"},
        {"'sizes': [1], 'count': 2", "\"sizes\" replaces \"count\""},
        {"'sizes': [1], 'replay': [2]", "\"sizes\" replaces \"replay\""},
        {"'replay': [8, -2, 8]", "replay[1]: frees allocation 2, which is not made yet"},
        {"'replay': [8, -1, -1]", "replay[2]: frees allocation 1, which is already freed"},
        {"'replay': [8, 0]",
         "replay[1]: 0 is not allowed: n allocates n bytes, and -k frees the k-th allocation"},
        {"'replay': [8, '-1B']", "is not a size, or -k"},
        {"'to': 'host'", "benchmarks[0]: no case is left: host to host"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *config = text_format(PARAMS("%s"), rows[i][0]);
        assert_refused(WORDS(config), as_written, rows[i][1]);
        free(config);
    }
}

TEST(bad_benchmarks_are_named_with_their_place)
{
    static const char *const rows[][2] = {
        {"[]", "a.json: top level: expected an object"},
        {"{}", "\"benchmarks\" is missing"},
        {"{'benchmarks': []}", "benchmarks: expected a list of one"},
        {"{'title': 1}", "title: expected text"},
        {"{'format': 'gpubench-result', 'cases': []}", "a result, not a config"},
        {"{'traceEvents': []}", "gpubench import"},
        {"{'benchmarks': [{}]}", "benchmarks[0]: \"suite\" is missing"},
        {"{'benchmarks': [{'suite': 'mvoe'}]}",
         "suite: unknown suite \"mvoe\"; did you mean \"move\""},
        {MOVE("'name': 'a/b'"), "name: a name cannot contain \"/\""},
        {MOVE("'name': 'a\\nb'"), "a control character"},
        {MOVE("'name': ' '"), "must have 1 to 100 bytes"},
        {MOVE("'strategies': ['split', 'pakc']"), "strategies[1]: unknown strategy \"pakc\"; did"},
        {MOVE("'strategies': ['pack', 'Pack']"), "named twice"},
        {MOVE("'strategies': []"), "the list is empty"},
        {MOVE("'baseline': 'blind'"), "baseline: \"blind\" does not run"},
        {MOVE("'rank_by': 'kernal'"), "did you mean \"kernel\"?"},
        {MOVE("'measure': {'rounds': 0}"), "measure.rounds: 0 is out of range"},
        {MOVE("'measure': {'precision': 0.02}"), "is not a percentage"},
        {MOVE("'params': []"), "the list is empty"},
        {MOVE("'params': [3]"), "params[0]: expected an object"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(WORDS(rows[i][0]), as_written, rows[i][1]);
}

TEST(a_benchmark_has_settings_of_its_own)
{
    struct plan plan = planned(
        WORDS("{'$schema': 's', 'measure': {'rounds': 7, 'max_time': '1s'}, 'benchmarks': ["
              "{'suite': 'Move', 'strategies': ['blind', 'split'], 'baseline': 'BLIND',"
              " 'rank_by': ' Kernel', 'title': 'What', 'description': 'why'},"
              "{'suite': 'grid', 'strategies': 'pack', 'measure': {'precision': '0.5%'}}]}"),
        as_written);
    const struct benchmark *move = plan.cases[0].benchmark, *grid = plan.cases[1].benchmark;
    assert_runs(&plan.cases[0], "split blind");
    assert_runs(&plan.cases[1], "pack");
    assert_string_equal(move->baseline->name, "blind");
    assert_string_equal(move->rank_by, "kernel");
    assert_int_equal(move->stopping.rounds, 7);
    assert_int_equal(grid->stopping.rounds, 0);
    assert_near(grid->stopping.precision, 0.005, 0);
    assert_near(grid->stopping.max_time_us, 1e6, 0);

    char *config = cJSON_PrintUnformatted(plan.config);
    assert_contains(config, "\"baseline\":\"blind\"");
    assert_contains(config, "\"title\":\"What\",\"description\":\"why\"");
    free(config);
    plan_free(&plan);
}

TEST(excluded_cases_leave_a_note)
{
    struct plan plan =
        planned(WORDS(PARAMS("'count': [1, 2], 'to': ['host', 'device']")), as_written);
    assert_int_equal(plan.case_count, 2);
    assert_int_equal(plan.note_count, 1);
    assert_string_equal(plan.notes[0], "move: left out 2 cases: host to host");
    plan_free(&plan);
}

TEST(configs_merge_by_name)
{
    const char *first = "{'title': 'A', 'benchmarks': [{'suite': 'move'}, {'suite': 'grid'}]}";
    const char *second = "{'title': 'B', 'measure': {'rounds': 3},"
                         " 'benchmarks': [{'suite': 'move', 'params': {'count': 2}}]}";
    assert_plans(WORDS(first, second), as_written, "move move/count=2 grid");
    struct plan plan = planned(WORDS(first, second), as_written);
    assert_string_equal(cJSON_GetObjectItem(plan.config, "title")->valuestring, "A; B");
    assert_int_equal(plan.cases[0].benchmark->stopping.rounds, 0);
    assert_int_equal(plan.cases[1].benchmark->stopping.rounds, 3);
    plan_free(&plan);

    assert_refused(WORDS(first, first), as_written,
                   "b.json: benchmarks[1]: the id \"grid\" is taken");
    assert_refused(WORDS(first, MOVE("'name': 'grid'")), as_written, "has another \"suite\"");
    assert_refused(WORDS(second, MOVE("'rank_by': 'event'")), as_written, "another \"rank_by\"");
}

static char *with_sizes(size_t entries, const char *more)
{
    char *list = memory_new(2 * entries, 1);
    for (size_t i = 0; i + 1 < 2 * entries; i++)
        list[i] = i % 2 ? ',' : '1';
    char *config = text_format(PARAMS("'sizes': [%s], %s"), list, more);
    free(list);
    return config;
}

TEST(limits_hold)
{
    assert_refused(WORDS(PARAMS("'count': {'from': 1, 'to': 100001, 'step': 1}")), as_written,
                   "params.count: more than the limit of 100,000 cases");
    assert_refused(WORDS(PARAMS("'count': {'from': 1, 'to': 65536, 'step': 1},"
                                "'size': {'from': 1, 'to': 65536, 'step': 1},"
                                "'busy': {'from': '1ns', 'to': '65536ns', 'step': '1ns'},"
                                "'spread': {'from': 0, 'to': '6.5535%', 'step': '0.0001%'}")),
                   as_written, "params: more than the limit of 100,000 cases");
    static const struct {
        size_t entries;
        const char *more, *message;
    } lists[] = {
        {1000001, "", "limit of 1,000,000 entries in a list"},
        {1200000, "", "limit of 1,200,000 keys and values"},
        {1000, "'busy': {'from': 0, 'to': '50us', 'step': '1ns'}", "50,000,000 list entries"},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        char *config = with_sizes(lists[i].entries, lists[i].more);
        assert_refused(WORDS(config), as_written, lists[i].message);
        free(config);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_suite_is_required),
        cmocka_unit_test(values_and_sweeps_give_these_ids),
        cmocka_unit_test(bad_values_are_named_with_their_place),
        cmocka_unit_test(bad_benchmarks_are_named_with_their_place),
        cmocka_unit_test(a_benchmark_has_settings_of_its_own),
        cmocka_unit_test(excluded_cases_leave_a_note),
        cmocka_unit_test(configs_merge_by_name),
        cmocka_unit_test(limits_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
