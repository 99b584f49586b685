#include "base/memory.h"
#include "measure/host.h"
#include "suites/managed/host_side.h"
#include "tests/emulator/emulator.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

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
        assert_true(!rig.c.verdict.note || strstr(rig.c.verdict.note, "also uploads"));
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

TEST(the_kernels_of_the_layout_suite_run_here_too)
{
    struct rig rig;
    rig_open(&rig, &managed_suite,
             "'params': {'width': 33, 'height': 5, 'depth': 2, 'readback': '40%%', "
             "'kernel': ['matvec', 'stencil', 'transpose']}");
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        rig_measure(&rig, i);
        assert_true(rig.sound);
        rig_expect(&rig, "zero-copy", ROW_OK, NULL);
        rig_expect(&rig, "managed-prefetch", ROW_OK, NULL);
        rig_expect(&rig, "explicit-overlap", ROW_SKIPPED, "`slicing`");
    }
    rig_close(&rig);
}

TEST(visits_lie_in_runs_that_a_fault_cannot_bridge)
{
    for (size_t pages = 1; pages < 5000; pages += 487) {
        for (size_t visits = 1; visits <= pages; visits += pages / 13 + 1) {
            const struct field_shape shape = {.parts = 1, .part_pages = pages, .visits = visits};
            size_t blocks = 0; /* of 2 MiB, with a visit */
            for (size_t visit = 0, last = SIZE_MAX; visit < visits; visit++) {
                const size_t page = field_page_of_visit(shape, visit);
                assert_in_range(page, 0, pages - 1);
                assert_int_equal(field_visits_before(shape, page), visit);
                assert_int_equal(field_visits_before(shape, page + 1), visit + 1);
                blocks += page / 512 != last;
                last = page / 512;
            }
            assert_int_equal(blocks, size_divide_up(visits, 512));
            assert_int_equal(field_visits_before(shape, pages), visits);
        }
    }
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
    rig_expect(&rig, "managed", ROW_SKIPPED,
               "another 4 MiB of device memory, and only 1 MiB is free");
    rig_expect(&rig, "system", ROW_SKIPPED, "another 4 MiB");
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
    rig_expect(&rig, "system", ROW_SKIPPED, "cannot access");
    rig_close(&rig);
}

struct traffic {
    struct emulator_migrations to_device, to_host;
};

static struct traffic expected, at_start;
static size_t uses;
static bool counting;

/* A use ends where the harness next calls the workload. The first starts on the host. */
static void end_use(void)
{
    const struct emulator_counts now = emulator_counters();
    if (counting && uses++ > 0) {
        assert_int_equal(now.to_device.by_fault - at_start.to_device.by_fault,
                         expected.to_device.by_fault);
        assert_int_equal(now.to_device.by_prefetch - at_start.to_device.by_prefetch,
                         expected.to_device.by_prefetch);
        assert_int_equal(now.to_host.by_fault - at_start.to_host.by_fault,
                         expected.to_host.by_fault);
        assert_int_equal(now.to_host.by_prefetch - at_start.to_host.by_prefetch,
                         expected.to_host.by_prefetch);
    }
    counting = false;
}

static bool audit_reset(struct trial *t, uint64_t seed)
{
    end_use();
    return managed_workload.reset(t, seed);
}

static bool audit_check(struct trial *t)
{
    end_use();
    return managed_workload.check(t);
}

static bool audit_settle(struct trial *t)
{
    end_use();
    const bool settled = managed_workload.settle(t);
    at_start = (struct traffic){emulator_counters().to_device, emulator_counters().to_host};
    counting = true;
    return settled;
}

/* The pages that cross the link on the clock, in every use but the first. */
static void audit(const char *strategy, const char *params, struct traffic traffic,
                  const char *note)
{
    struct workload workload = managed_workload;
    workload.reset = audit_reset;
    workload.check = audit_check;
    workload.settle = audit_settle;
    struct suite suite = managed_suite;
    suite.workload = &workload;
    expected = traffic;
    uses = 0;

    struct rig rig;
    rig_open(&rig, &suite, "'strategies': ['%s'], 'params': {'width': 8192, 'passes': 2, %s}",
             strategy, params);
    rig.in_full = true;
    rig_measure(&rig, 0);
    rig_expect(&rig, strategy, ROW_OK, NULL);
    assert_true(uses >= 3);
    if (note)
        assert_contains(rig.c.verdict.note, note);
    else
        assert_null(rig.c.verdict.note);
    rig_close(&rig);
}

/* An input and an output of eight pages each. */
TEST(a_use_pays_for_every_migration_of_a_programs_loop)
{
    audit("managed", "'touch': '100%'", (struct traffic){{.by_fault = 16}, {.by_fault = 16}}, NULL);
    audit("managed", "'touch': '25%'", (struct traffic){{.by_fault = 4}, {.by_fault = 4}}, NULL);
    audit("managed", "'readback': '25%'", (struct traffic){{.by_fault = 10}, {.by_fault = 10}},
          NULL);
    audit("managed", "'exchanges': 2", (struct traffic){{.by_fault = 32}, {.by_fault = 32}}, NULL);

    /* A read-mostly input keeps its copy on the host. */
    audit("managed-advise", "'touch': '100%'", (struct traffic){{.by_fault = 16}, {.by_fault = 8}},
          NULL);
}

TEST(prefetching_uploads_no_output_where_that_can_be_discarded)
{
    if (CUDART_VERSION >= 13000) {
        audit("managed-prefetch", "'readback': '100%'",
              (struct traffic){{.by_prefetch = 8}, {.by_prefetch = 16}}, NULL);
        audit("managed-prefetch", "'readback': '25%'",
              (struct traffic){{.by_prefetch = 8}, {.by_prefetch = 10}}, NULL);
    }
    audit("managed-prefetch", "'readback': '25%', 'touch': '50%'",
          (struct traffic){{.by_prefetch = 10}, {.by_prefetch = 10}}, "does not overwrite");
    emulator_settings()->discard = 0;
    audit("managed-prefetch", "'readback': '25%'",
          (struct traffic){{.by_prefetch = 10}, {.by_prefetch = 10}}, "needs CUDA 13");
}

/* The most of several, since a trial that a busy host holds up leaves out its warm use. */
static size_t launches_of_a_trial(bool concurrent_access)
{
    size_t launches = 0;
    for (int i = 0; i < 5; i++) {
        emulator_settings()->concurrent_managed_access = concurrent_access;
        struct rig rig;
        rig_open(&rig, &managed_suite, "'strategies': ['managed'], 'params': {'width': 100}");
        rig_measure(&rig, 0);
        launches = size_max(launches, emulator_counters().launches);
        rig_close(&rig);
    }
    return launches;
}

/* There the flush's launch would migrate every page, off the events' clock. */
TEST(l2_is_not_flushed_without_concurrent_access)
{
    assert_int_equal(launches_of_a_trial(false), launches_of_a_trial(true) - 1);
}

static bool settle_on_whole_pages(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count)
        assert_int_equal((uintptr_t)r->host % host_page_bytes(), 0);
    return managed_workload.settle(t);
}

static void expect_right_with(bool (*settle)(struct trial *), const char *strategy)
{
    struct workload workload = managed_workload;
    workload.settle = settle;
    struct suite suite = managed_suite;
    suite.workload = &workload;
    emulator_settings()->pageable_memory_access = 1;

    struct rig rig;
    rig_open(
        &rig, &suite,
        "'strategies': ['%s'], 'params': {'width': 9000, 'kernel': 'table', 'readback': '10%%'}",
        strategy);
    rig_measure(&rig, 0);
    rig_expect(&rig, strategy, ROW_OK, NULL);
    rig_close(&rig);
}

static void *system_pages;

/* The address alone does not tell, since a later mapping may get it. */
static bool is_locked(void *page)
{
    return msync(page, 1, MS_INVALIDATE) != 0 && errno == EBUSY;
}

static bool note_pages(struct trial *t)
{
    system_pages = ((const struct managed_job *)trial_job(t))->regions->host;
    assert_int_equal(syscall(SYS_mlock, system_pages, 1), 0); /* sanitizers disable mlock */
    assert_true(is_locked(system_pages));
    return managed_workload.settle(t);
}

TEST(system_memory_goes_back_to_the_system)
{
    expect_right_with(note_pages, "system");
    assert_false(is_locked(system_pages));
}

TEST(no_two_regions_share_a_page)
{
    expect_right_with(settle_on_whole_pages, "managed-advise");
    expect_right_with(settle_on_whole_pages, "system");
}

static bool settle_with_prefetches_refused(struct trial *t)
{
    emulator_settings()->pageable_memory_access = 0;
    const bool settled = managed_workload.settle(t);
    emulator_settings()->pageable_memory_access = 1;
    return settled;
}

TEST(system_memory_does_without_a_prefetch_that_is_refused)
{
    expect_right_with(settle_with_prefetches_refused, "system");
}

static long page_faults(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_minflt;
}

TEST(a_new_region_faults_once_for_each_page_under_it)
{
    enum { PAGES = 128 };
    const size_t page = host_page_bytes(), bytes = PAGES * page;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    const long before = page_faults();
    host_populate(&(struct managed_job){.threads = 1},
                  &(struct region){.host = memory + 512, .bytes = bytes - page});
    assert_in_range(page_faults() - before, 0, PAGES * 3 / 2);

    unsigned char present[PAGES];
    assert_int_equal(mincore(memory, bytes, present), 0);
    FOR_EACH (flags, present, COUNT_OF(present))
        assert_true(*flags & 1);
    munmap(memory, bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_is_right_for_every_shape),
        cmocka_unit_test(overlapping_slices_cover_the_whole),
        cmocka_unit_test(the_switch_keeps_all_migrating_memory_out),
        cmocka_unit_test(migrating_memory_never_exceeds_what_is_free),
        cmocka_unit_test(a_platform_without_concurrent_access_runs_what_it_can),
        cmocka_unit_test(the_kernels_of_the_layout_suite_run_here_too),
        cmocka_unit_test(visits_lie_in_runs_that_a_fault_cannot_bridge),
        cmocka_unit_test(a_use_pays_for_every_migration_of_a_programs_loop),
        cmocka_unit_test(prefetching_uploads_no_output_where_that_can_be_discarded),
        cmocka_unit_test(l2_is_not_flushed_without_concurrent_access),
        cmocka_unit_test(system_memory_goes_back_to_the_system),
        cmocka_unit_test(no_two_regions_share_a_page),
        cmocka_unit_test(system_memory_does_without_a_prefetch_that_is_refused),
        cmocka_unit_test(a_new_region_faults_once_for_each_page_under_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
