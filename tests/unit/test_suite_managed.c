#include "base/memory.h"
#include "suites/managed/job.h"
#include "tests/emulator/emulator.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

static const char *const migrating[] = {"managed", "managed-prefetch", "managed-advise", "system"};

static void expect_all_right(const char *params)
{
    emulator_settings()->pageable_memory_access = 1;
    struct rig rig;
    rig_open(&rig, &managed_suite, "'params': %s", params);
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        rig_measure(&rig, i);
        for (const struct strategy *s = managed_suite.strategies; s->name; s++)
            rig_expect(&rig, s->name, ROW_OK, NULL);
        assert_null(rig.c.verdict.note);
    }
    rig_close(&rig);
}

TEST(every_strategy_is_right_for_every_shape)
{
    expect_all_right(
        "{'width': [1, 1025], 'height': [1, 7], 'kernel': ['convert', 'add', 'table']}");
    expect_all_right("{'width': 9001, 'kernel': ['add', 'table'], 'touch': ['1%', '40%'], "
                     "'readback': [0, '37%'], 'exchanges': 2, 'passes': 2, 'chunks': 4}");
}

TEST(overlapping_slices_cover_the_whole)
{
    struct rig rig;
    rig_open(&rig, &managed_suite,
             "'strategies': ['explicit-overlap'], 'params': {'width': 1100001, 'kernel': 'table', "
             "'chunks': 2, 'touch': '30%%', 'readback': '80%%'}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "explicit-overlap", ROW_OK, NULL);
    rig_close(&rig);
}

TEST(the_switch_keeps_all_migrating_memory_out)
{
    emulator_settings()->pageable_memory_access = 1;
    struct rig rig;
    rig_open(&rig, &managed_suite, "'params': {'width': 5000, 'kernel': 'table'}");
    rig.device.managed_allowed = false;
    rig_measure(&rig, 0);

    for (size_t i = 0; i < COUNT_OF(migrating); i++)
        rig_expect(&rig, migrating[i], ROW_SKIPPED, "switched off");
    rig_expect(&rig, "zero-copy", ROW_OK, NULL);
    assert_contains(rig.c.verdict.note, "no managed strategy ran");
    assert_int_equal(emulator_counters().managed_allocations, 0);
    assert_int_equal(emulator_counters().system_launches, 0);
    rig_close(&rig);
}

static bool prepare_then_lose_memory(struct trial *t, const struct value *values, uint64_t seed)
{
    const bool prepared = managed_workload.prepare(t, values, seed);
    emulator_settings()->free_bytes = 7 * MIB;
    return prepared;
}

/* Each of the two arrays fits by itself. */
TEST(migrating_memory_never_exceeds_what_is_free)
{
    struct workload workload = managed_workload;
    workload.prepare = prepare_then_lose_memory;
    struct suite suite = managed_suite;
    suite.workload = &workload;
    emulator_settings()->pageable_memory_access = 1;

    struct rig rig;
    rig_open(&rig, &suite, "'strategies': ['managed', 'system'], 'params': {'width': 1048576}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "managed", ROW_SKIPPED, "would put 8 MiB on the device, where 5 MiB is free");
    rig_expect(&rig, "system", ROW_SKIPPED, "would put 8 MiB");
    assert_int_equal(emulator_counters().managed_allocations, 1);
    rig_close(&rig);
}

/* The emulator stops the program if the host touches managed memory while a kernel may run. */
TEST(a_platform_without_concurrent_access_runs_what_it_can)
{
    emulator_settings()->concurrent_managed_access = 0;
    struct rig rig;
    rig_open(&rig, &managed_suite, "'params': {'width': 5000, 'kernel': 'table', 'exchanges': 3}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "managed", ROW_OK, NULL);
    rig_expect(&rig, "managed-prefetch", ROW_SKIPPED, "no prefetch or advice");
    rig_expect(&rig, "managed-advise", ROW_SKIPPED, "no prefetch or advice");
    rig_expect(&rig, "system", ROW_SKIPPED, "cannot reach");
    rig_close(&rig);
}

struct traffic {
    struct emulator_migrations to_device, to_host;
};

static struct traffic expected, at_start;
static size_t uses;

/* Stands in for `settle`, which comes between any two uses. */
static bool audit_use(struct trial *t)
{
    const struct emulator_counts counts = emulator_counters();
    if (uses++ > 0) {
        assert_int_equal(counts.to_device.by_fault - at_start.to_device.by_fault,
                         expected.to_device.by_fault);
        assert_int_equal(counts.to_device.by_prefetch - at_start.to_device.by_prefetch,
                         expected.to_device.by_prefetch);
        assert_int_equal(counts.to_host.by_prefetch - at_start.to_host.by_prefetch,
                         expected.to_host.by_prefetch);
    }
    const bool settled = managed_workload.settle(t);

    const struct managed_job *job = trial_job(t);
    for (size_t i = 0; i < job->region_count; i++) {
        const struct emulator_pages pages =
            emulator_residency(job->regions[i].host, job->regions[i].bytes);
        assert_int_equal(pages.untouched + pages.device + pages.both, 0);
    }
    at_start = (struct traffic){emulator_counters().to_device, emulator_counters().to_host};
    return settled;
}

static void audit(const char *strategy, const char *touch, struct traffic traffic)
{
    struct workload workload = managed_workload;
    workload.settle = audit_use;
    struct suite suite = managed_suite;
    suite.workload = &workload;
    expected = traffic;
    uses = 0;

    struct rig rig;
    rig_open(&rig, &suite,
             "'strategies': ['%s'], 'params': {'width': 8192, 'passes': 2, 'touch': '%s'}",
             strategy, touch);
    rig_measure(&rig, 0);
    rig_expect(&rig, strategy, ROW_OK, NULL);
    assert_true(uses >= 3);
    rig_close(&rig);
}

/* An input and an output of eight pages each. */
TEST(every_use_starts_on_the_host_and_migrates_what_it_should)
{
    audit("managed", "100%", (struct traffic){.to_device.by_fault = 16});
    audit("managed", "25%", (struct traffic){.to_device.by_fault = 4});
    audit("managed-prefetch", "100%",
          (struct traffic){.to_device.by_prefetch = 16, .to_host.by_prefetch = 8});
    audit("managed-advise", "100%", (struct traffic){.to_device.by_fault = 16});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_is_right_for_every_shape),
        cmocka_unit_test(overlapping_slices_cover_the_whole),
        cmocka_unit_test(the_switch_keeps_all_migrating_memory_out),
        cmocka_unit_test(migrating_memory_never_exceeds_what_is_free),
        cmocka_unit_test(a_platform_without_concurrent_access_runs_what_it_can),
        cmocka_unit_test(every_use_starts_on_the_host_and_migrates_what_it_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
