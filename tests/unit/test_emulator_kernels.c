#include "tests/support/emulated.h"

#include <stdbool.h>
#include <stdlib.h>

enum { BLOCKS = 40 };

/* Clang's UBSan lets a plain copy of a misaligned struct pass. */
#ifdef __clang__
static const bool checks_struct_alignment = false;
#else
static const bool checks_struct_alignment = true;
#endif

static bool sums_are_right(enum probe_flaw flaw)
{
    unsigned *values = new_pinned(sizeof *values * BLOCKS * 256);
    unsigned *sums = new_pinned(sizeof *sums * BLOCKS);
    for (unsigned i = 0; i < BLOCKS * 256; i++)
        values[i] = i;
    assert_ok(probe_sum(sums, values, BLOCKS, flaw));
    assert_ok(cudaDeviceSynchronize());
    bool right = true;
    for (unsigned block = 0; block < BLOCKS; block++)
        right &= sums[block] == block * 256 * 256 + 255 * 128;
    return right;
}

TEST(threads_meet_and_a_missing_barrier_shows)
{
    assert_true(sums_are_right(PROBE_SOUND));
    assert_false(sums_are_right(PROBE_NO_BARRIER));
}

TEST(a_shuffle_stays_within_its_width)
{
    double *received = (double *)new_pinned(32 * sizeof *received);
    assert_ok(probe_shuffle(received, 3, 8));
    assert_ok(cudaDeviceSynchronize());
    for (unsigned lane = 0; lane < 32; lane++)
        assert_near(received[lane], lane % 8 < 5 ? lane + 3 : lane, 0);
}

static void meet_under_plain_launch(void)
{
    sums_are_right(PROBE_PLAIN_LAUNCH);
}

static void meet_in_two_places(void)
{
    sums_are_right(PROBE_DEADLOCK);
}

TEST(threads_that_cannot_meet_are_stopped)
{
    assert_stopped(meet_under_plain_launch, "needs launch_together");
    assert_stopped(meet_in_two_places, "different barriers");
}

TEST(bad_shapes_are_refused)
{
    const dim3 one = {1, 1, 1};
    const dim3 bad[][2] = {{{0, 1, 1}, one},  {{1, 65536, 1}, one}, {{1, 1, 65536}, one},
                           {one, {0, 1, 1}},  {one, {1025, 1, 1}},  {one, {1, 1, 65}},
                           {one, {32, 32, 2}}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(probe_shape(bad[i][0], bad[i][1]), cudaErrorInvalidConfiguration);
    assert_ok(probe_shape((dim3){1, 65535, 1}, one));
    assert_ok(probe_shape(one, (dim3){32, 32, 1}));
    assert_int_equal(emulator_counters().launches, 2);
}

TEST(a_launch_reports_an_error_left_lying)
{
    assert_int_equal(cudaSetDevice(1), cudaErrorInvalidDevice);
    assert_int_equal(probe_increment(new_device(4), new_device(4), 1, NULL),
                     cudaErrorInvalidDevice);
}

static void overrun(void)
{
    probe_increment(new_device(400), new_device(404), 101, NULL);
    cudaDeviceSynchronize();
}

static void use_after_free(void)
{
    unsigned *block = new_device(4 * MIB);
    cudaFree(block);
    probe_increment(new_device(4), block, 1, NULL);
    cudaDeviceSynchronize();
}

static void misalign_load(void)
{
    probe_vector(new_device(32), new_device(32) + 1);
    cudaDeviceSynchronize();
}

static void misalign_store(void)
{
    probe_vector(new_device(32) + 2, new_device(32));
    cudaDeviceSynchronize();
}

TEST(the_sanitizers_see_into_kernels)
{
    assert_stopped(overrun, "use-after-poison");
    assert_stopped(use_after_free, "use-after-poison");
    assert_stopped(misalign_store, "misaligned address");
    if (checks_struct_alignment)
        assert_stopped(misalign_load, "misaligned address");
}

static cudaError_t reach_through_table(unsigned *number)
{
    unsigned **table = (unsigned **)new_device(sizeof number);
    assert_ok(cudaMemcpy(table, &number, sizeof number, cudaMemcpyHostToDevice));
    assert_ok(probe_table(table));
    return cudaDeviceSynchronize();
}

TEST(pageable_memory_is_out_of_reach)
{
    unsigned on_stack = 0, *on_heap = memory_new(4, sizeof *on_heap);
    assert_int_equal(reach_through_table(&on_stack), cudaErrorIllegalAddress);
    assert_int_equal(cudaFree(NULL), cudaErrorIllegalAddress);
    emulator_reset();
    assert_int_equal(reach_through_table(on_heap), cudaErrorIllegalAddress);
    emulator_reset();
    assert_ok(probe_vector(new_device(16), on_heap));
    assert_int_equal(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    free(on_heap);
}

TEST(registration_or_the_platform_brings_it_within_reach)
{
    unsigned *number = memory_new(1, sizeof *number);
    assert_ok(cudaHostRegister(number, sizeof *number, cudaHostRegisterMapped));
    assert_ok(reach_through_table(number));
    assert_ok(cudaHostUnregister(number));
    assert_int_equal(emulator_counters().system_launches, 0);

    emulator_settings()->pageable_memory_access = 1;
    assert_ok(reach_through_table(number));
    assert_int_equal(*number, 2);
    assert_int_equal(emulator_counters().system_launches, 1);
    free(number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EMULATED_TEST(threads_meet_and_a_missing_barrier_shows),
        EMULATED_TEST(a_shuffle_stays_within_its_width),
        EMULATED_TEST(threads_that_cannot_meet_are_stopped),
        EMULATED_TEST(bad_shapes_are_refused),
        EMULATED_TEST(a_launch_reports_an_error_left_lying),
        EMULATED_TEST(the_sanitizers_see_into_kernels),
        EMULATED_TEST(pageable_memory_is_out_of_reach),
        EMULATED_TEST(registration_or_the_platform_brings_it_within_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
