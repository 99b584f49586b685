/* What every suite does at the limits of its parameters and of the device. */
#include "base/memory.h"
#include "measure/host.h"
#include "suites/kernel/operands.h"
#include "tests/emulator/emulator.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

TEST(a_missing_ability_skips_only_the_strategies_that_need_it)
{
    static const struct {
        const struct suite *suite;
        const char *params, *strategy, *reason;
    } needs[] = {
        {&alloc_suite, "'count': 2", "async", "no memory pools"},
        {&alloc_suite, "'count': 2", "pool", "no memory pools"},
        {&alloc_suite, "'count': 2", "vmm", "no virtual memory"},
        {&alloc_suite, "'count': 2, 'memory': 'pinned'", "register-huge", "cannot register"},
        {&copy_suite, "'count': 2", "register", "cannot register"},
        {&copy_suite, "'count': 2, 'from_layout': 'strided'", "2d", "maximum pitch"},
        {&layout_suite, "'width': 300, 'height': 2", "pitched", "maximum pitch"},
        {&managed_suite, "'width': 300", "managed", "no managed memory"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        struct emulator_device *device = emulator_settings();
        device->memory_pools = device->virtual_memory = device->host_register = 0;
        device->managed_memory = device->concurrent_managed_access = 0;
        device->max_pitch = KIB;
        struct rig rig;
        rig_open(&rig, needs[i].suite, "'params': {%s}", needs[i].params);
        rig_measure(&rig, 0);
        rig_expect(&rig, needs[i].strategy, ROW_SKIPPED, needs[i].reason);
        rig_expect(&rig, needs[i].suite->strategies->name, ROW_OK, NULL);
        assert_true(rig.sound);
        rig_close(&rig);
    }
}

TEST(memory_that_host_and_device_share_is_counted_once)
{
    /* An input and an output of floats, which take two thirds of it on either side. */
    const size_t available = host_available_bytes("");
    emulator_settings()->integrated = 1;
    emulator_settings()->free_bytes = available;
    struct rig rig;
    rig_open(&rig, &managed_suite, "'params': {'width': %zu}", available / 12);
    rig_measure(&rig, 0);
    rig_expect(&rig, "explicit", ROW_SKIPPED, "of shared memory");
    rig_close(&rig);
}

TEST(a_case_too_large_is_skipped_before_anything_is_allocated)
{
    static const struct {
        const struct suite *suite;
        const char *params, *reason;
    } cases[] = {
        {&alloc_suite, "'count': 8, 'size': '1GiB'",
         "needs 8.01 GiB of device memory, and 8 GiB is free"},
        {&alloc_suite, "'count': 1e7, 'size': '1024GiB', 'work': 'add'", "of device memory"},
        {&alloc_suite, "'count': 1e7, 'size': '1024GiB', 'memory': 'pinned'", "of host memory"},
        {&copy_suite, "'count': 1e7, 'size': '1024GiB', 'to_layout': 'separate'",
         "of device memory"},
        {&copy_suite, "'count': 1e7, 'size': 1, 'gap': '1024GiB'", "of host memory"},
        /* A row, or a chunk, of a little over 1 MiB takes two. */
        {&layout_suite, "'width': 262145, 'height': 1500", "needs 10.5 GiB of device memory"},
        {&layout_suite, "'width': 1024, 'height': 385500, 'chunks': 1500",
         "needs 10.5 GiB of device memory"},
        /* Products of exactly 2^64 and more, which would wrap to nothing. */
        {&layout_suite, "'width': 4294967296, 'height': 4294967296", "of device memory"},
        {&layout_suite,
         "'width': 1, 'height': 1099511627776, 'depth': 1099511627776, 'kernel': 'matvec'",
         "of device memory"},
        {&managed_suite, "'width': 4294967296, 'height': 4294967296, 'kernel': 'table'",
         "of device memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig rig;
        rig_open(&rig, cases[i].suite, "'params': {%s}", cases[i].params);
        const size_t calls = emulator_counters().calls;
        rig_measure(&rig, 0);
        for (size_t k = 0; k < rig.c.row_count; k++)
            rig_expect(&rig, rig.c.rows[k].name, ROW_SKIPPED, cases[i].reason);
        /* To ask what is free, and to wait. */
        assert_in_range(emulator_counters().calls - calls, 1, 4);
        assert_true(rig.sound);
        rig_close(&rig);
    }
}

TEST(an_array_may_have_more_rows_than_a_grid)
{
    struct rig rig;
    rig_open(&rig, &layout_suite,
             "'strategies': ['linear'], 'params': {'width': 1, 'height': 65537, 'type': 'u8', "
             "'kernel': ['add', 'matvec', 'stencil', 'transpose'], 'code': ['plain', 'columns', "
             "'tuned']}");
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        rig_measure(&rig, i);
        rig_expect(&rig, "linear", ROW_OK, NULL);
    }
    rig_close(&rig);
}

static struct gpubench_array large_input;

/* With a reference and no output, it takes no memory. */
static bool prepare_large_input(struct trial *t)
{
    const struct gpubench_kernel *kernel = kernel_built_in("add");
    struct operands operands = {kernel,     &(struct plugged){0},    .inputs = 1,
                                .count = 1, .arrays = {large_input}, .authority = kernel};
    return operands_prepare(t, &operands) && trial_skip(t, "accepted");
}

TEST(a_plugged_kernel_gets_no_array_whose_rows_gpubench_row_would_miss)
{
    const size_t most = UINT32_MAX;
    const struct {
        size_t width, height, depth;
        const char *reason;
    } shapes[] = {
        {most, most, 1, "accepted"},
        {most + 1, 1, 1, "accepted"},
        {most + 1, 1, 2, "in[0] has"},
        {1, 65536, 65536, "in[0] has"},
    };
    FOR_EACH (shape, shapes, COUNT_OF(shapes)) {
        large_input = (struct gpubench_array){.pitch = shape->width,
                                              .width = shape->width,
                                              .height = shape->height,
                                              .depth = shape->depth,
                                              .element_bytes = 1};
        struct rig rig;
        rig_open(&rig, suite_with(&layout_suite, prepare_large_input),
                 "'params': {'width': 1, 'height': 1}");
        rig_measure(&rig, 0);
        rig_expect(&rig, "own", ROW_SKIPPED, shape->reason);
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_ability_skips_only_the_strategies_that_need_it),
        cmocka_unit_test(memory_that_host_and_device_share_is_counted_once),
        cmocka_unit_test(a_case_too_large_is_skipped_before_anything_is_allocated),
        cmocka_unit_test(an_array_may_have_more_rows_than_a_grid),
        cmocka_unit_test(a_plugged_kernel_gets_no_array_whose_rows_gpubench_row_would_miss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
