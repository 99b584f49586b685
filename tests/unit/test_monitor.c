#include "measure/monitor.h"
#include "record/result.h"
#include "tests/emulator/nvml.h"
#include "tests/support/unit.h"

/* Holds only the environment. */
static struct result watched(unsigned mig_mode)
{
    nvml_mig_mode = mig_mode;
    struct result result = {.environment = cJSON_CreateObject()};
    struct monitor *monitor = monitor_open(&(struct device){.bus_id = "FFFF:FF:00.0"});
    assert_non_null(monitor);
    monitor_sample(monitor);
    monitor_describe(monitor, result.environment);
    monitor_close(monitor);
    return result;
}

TEST(other_processes_are_counted)
{
    struct result result = watched(0);
    assert_false(result_flag(&result, "mig"));
    assert_near(result_number(&result, "other_processes"), 2, 0);
    result_free(&result);
}

TEST(those_of_other_instances_are_not)
{
    struct result result = watched(1);
    assert_true(result_flag(&result, "mig"));
    assert_true(isnan(result_number(&result, "other_processes")));
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_processes_are_counted),
        cmocka_unit_test(those_of_other_instances_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
