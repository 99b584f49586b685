/* Fails each CUDA call in turn, in every strategy of every suite. */
#include "base/text.h"
#include "tests/emulator/emulator.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

/* Small cases among which every strategy of the suite can run. */
static const struct {
    const struct suite *suite;
    const char *params;
} cases[] = {
    {&alloc_suite, "[{'count': 2, 'size': 300, 'work': 'add', 'busy': '1us', 'heap': 'warm'},"
                   " {'count': 2, 'size': 300, 'memory': 'pinned', 'threads': 2},"
                   " {'replay': [100, 2100000, -1, 50]}]"},
    {&copy_suite,
     "[{'count': 2, 'size': 100, 'from': 'pinned', 'from_layout': 'strided'},"
     " {'count': 2, 'size': 100, 'from': 'device', 'to': 'pageable', 'cache': 'cold'},"
     " {'faces': 'z', 'width': 2, 'height': 2, 'depth': 2, 'size': 4, 'from': 'file'}]"},
    {&layout_suite, "{'width': 3, 'height': 1, 'depth': 2, 'kernel': 'stencil'}"},
    {&managed_suite, "[{'width': 3, 'kernel': 'table', 'chunks': 1, 'readback': '50%'}, {'width': "
                     "3, 'kernel': 'matvec'}]"},
};

static void expect_reported(const struct rig *rig, size_t n, const char *call,
                            enum emulator_failure failure)
{
    const struct row *row = &rig->c.rows[0];
    const char *told = row->status == ROW_FAILED ? row->reason : rig->c.verdict.note;
    const char *error = failure == EMULATOR_PLAIN ? "OperatingSystem" : "LaunchFailure";
    if ((row->status != ROW_SKIPPED || rig->device.lost) &&
        (rig->sound || !told || !strstr(told, error)))
        fail_msg("%s/%s: call %zu, %s, failed; the result says: %s", rig->c.id, row->name, n, call,
                 told ? told : "nothing");
}

/* Returns the number of calls that were made to fail. */
static size_t fail_each_call(const struct suite *suite, const char *strategy, const char *params,
                             enum emulator_failure failure, bool *ran)
{
    size_t failed = 0;
    for (size_t index = 0, cases_planned = 1; index < cases_planned; index++) {
        for (size_t n = 1;; n++, failed++) {
            emulator_settings()->pageable_memory_access = 1;
            struct rig rig;
            rig_open(&rig, suite, "'strategies': ['%s'], 'params': %s", strategy, params);
            rig.device.l2_bytes = 1024; /* flushing all of it would take most of this test's time */
            cases_planned = rig.plan.case_count;
            emulator_fail_call(n, failure);
            rig_measure(&rig, index);
            const char *call = emulator_failed_call();
            emulator_fail_call(0, failure);

            if (call)
                expect_reported(&rig, n, call, failure);
            *ran |= !call && rig.c.rows[0].status == ROW_OK;
            assert_true(call || rig.sound);
            rig_close(&rig);
            if (!call)
                break;
        }
    }
    return failed;
}

static void fail_everything(enum emulator_failure failure)
{
    for (size_t i = 0; suites[i]->strategies->name; i++) { /* the last, `custom`, has none */
        assert_ptr_equal(cases[i].suite, suites[i]);
        for (const struct strategy *s = suites[i]->strategies; s->name; s++) {
            bool ran = false;
            /* What follows a lost context is the harness's doing, and the same for all. */
            if (failure == EMULATOR_STICKY && s != suites[i]->strategies)
                break;
            if (s->needs_plugin)
                continue;
            assert_true(fail_each_call(suites[i], s->name, cases[i].params, failure, &ran) > 10);
            const bool absent = CUDART_VERSION < 12080 && strstr(s->name, "batch");
            if (ran == absent)
                fail_msg("%s %s", s->name, ran ? "should be absent" : "ran in no case here");
        }
    }
}

TEST(a_failed_call_is_reported_and_leaks_nothing)
{
    fail_everything(EMULATOR_PLAIN);
}

TEST(so_is_one_for_a_neighbour_or_a_reverse_job)
{
    static const char params[] =
        "[{'count': 2, 'size': 100, 'beside': 'memory'},"
        " {'count': 2, 'size': 100, 'duplex': 'yes', 'pieces': 'changing'}]";
    bool ran = false;
    assert_true(fail_each_call(&copy_suite, "split", params, EMULATOR_PLAIN, &ran) > 100);
    assert_true(ran);
}

TEST(so_is_one_for_another_stream)
{
    bool ran = false;
    assert_true(
        fail_each_call(&alloc_suite, "cached",
                       "{'count': 2, 'size': 300, 'alive': 1, 'streams': 2, 'work': 'fill'}",
                       EMULATOR_PLAIN, &ran) > 50);
    assert_true(ran);
}

TEST(a_lost_context_is_reported)
{
    fail_everything(EMULATOR_STICKY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_call_is_reported_and_leaks_nothing),
        cmocka_unit_test(so_is_one_for_a_neighbour_or_a_reverse_job),
        cmocka_unit_test(so_is_one_for_another_stream),
        cmocka_unit_test(a_lost_context_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
