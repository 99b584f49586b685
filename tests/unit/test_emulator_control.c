#include "tests/support/emulated.h"

#include <stdlib.h>

TEST(the_chosen_call_fails_once)
{
    void *block = NULL;
    emulator_fail_call(2, EMULATOR_PLAIN);
    new_device(4);
    assert_null(emulator_failed_call());
    assert_refused(cudaMallocHost(&block, 4), cudaErrorOperatingSystem);
    assert_string_equal(emulator_failed_call(), "cudaMallocHost");
    assert_null(block);
    new_pinned(4);
    assert_int_equal(emulator_counters().calls, 3);
    assert_int_equal(emulator_alive(), 2);
}

TEST(a_release_that_fails_still_releases)
{
    unsigned *block = new_device(4);
    cudaEvent_t event = new_event();
    emulator_fail_call(1, EMULATOR_STICKY);
    assert_refused(cudaFree(block), cudaErrorLaunchFailure);
    assert_refused(cudaEventDestroy(event), cudaErrorLaunchFailure);
    assert_int_equal(cudaGetLastError(), cudaErrorLaunchFailure);
    assert_int_equal(emulator_alive(), 0);
}

TEST(the_driver_or_the_device_can_be_missing)
{
    int count = -1, version;
    emulator_settings()->device_count = 0;
    assert_refused(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    for (size_t driver = 0; driver <= 11040; driver += 11040) {
        emulator_settings()->driver_version = driver;
        assert_refused(cudaGetDeviceCount(&count), cudaErrorInsufficientDriver);
        assert_ok(cudaDriverGetVersion(&version));
        assert_int_equal(version, driver);
    }
    assert_int_equal(count, -1);
}

static void misspell_a_variable(void)
{
    setenv("GPUBENCH_EMULATOR_FREE_BYTES", "1GiB", 1);
    emulator_reset();
}

static void negate_a_variable(void)
{
    setenv("GPUBENCH_EMULATOR_FAIL_CALL", "-1", 1);
    emulator_reset();
}

TEST(variables_give_the_first_settings)
{
    assert_stopped(misspell_a_variable, "GPUBENCH_EMULATOR_FREE_BYTES is not a whole number");
    assert_stopped(negate_a_variable, "GPUBENCH_EMULATOR_FAIL_CALL is not a whole number");
    setenv("GPUBENCH_EMULATOR_MEMORY_POOLS", "0", 1);
    setenv("GPUBENCH_EMULATOR_FAIL_CALL", "2", 1);
    emulator_reset();
    unsetenv("GPUBENCH_EMULATOR_MEMORY_POOLS");
    unsetenv("GPUBENCH_EMULATOR_FAIL_CALL");
    int supported;
    assert_ok(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, 0));
    assert_int_equal(supported, 0);
    assert_refused(cudaSetDevice(0), cudaErrorOperatingSystem);
}

static void leak(void)
{
    new_event();
    exit(0);
}

TEST(a_leak_fails_the_program_at_exit)
{
    assert_stopped(leak, "events alive at exit: 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EMULATED_TEST(the_chosen_call_fails_once),
        EMULATED_TEST(a_release_that_fails_still_releases),
        EMULATED_TEST(the_driver_or_the_device_can_be_missing),
        EMULATED_TEST(variables_give_the_first_settings),
        EMULATED_TEST(a_leak_fails_the_program_at_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
