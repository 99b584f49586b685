#include "measure/monitor.h"
#include "result/result.h"
#include "tests/emulator/nvml.h"
#include "tests/support/unit.h"

/* Holds only the environment. */
static struct result watched(unsigned mig_mode, const cJSON *earlier)
{
    nvml_mig_mode = mig_mode;
    struct result result = {.environment = cJSON_CreateObject()};
    struct monitor *monitor = monitor_open(&(struct device){.bus_id = "FFFF:FF:00.0"});
    assert_non_null(monitor);
    monitor_resume(monitor, earlier);
    monitor_sample(monitor);
    monitor_describe(monitor, result.environment);
    monitor_close(monitor);
    return result;
}

TEST(other_processes_are_counted)
{
    struct result result = watched(0, NULL);
    assert_false(result_flag(&result, "mig"));
    assert_near(result_number(&result, "other_processes"), 2, 0);
    result_free(&result);
}

TEST(those_of_other_instances_are_not)
{
    struct result result = watched(1, NULL);
    assert_true(result_flag(&result, "mig"));
    assert_true(isnan(result_number(&result, "other_processes")));
    result_free(&result);
}

TEST(a_new_worker_keeps_what_the_last_one_saw)
{
    cJSON *earlier =
        cJSON_Parse("{\"other_processes\": 5, \"sm_mhz_min\": 1, \"throttling\": [\"power cap\"]}");
    struct result result = watched(0, earlier);
    assert_near(result_number(&result, "other_processes"), 5, 0);
    assert_near(result_number(&result, "sm_mhz_min"), 1, 0);
    assert_true(cJSON_Compare(cJSON_GetObjectItem(result.environment, "throttling"),
                              cJSON_GetObjectItem(earlier, "throttling"), true));
    cJSON_Delete(earlier);
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_processes_are_counted),
        cmocka_unit_test(those_of_other_instances_are_not),
        cmocka_unit_test(a_new_worker_keeps_what_the_last_one_saw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
