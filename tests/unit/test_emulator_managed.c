#include "tests/support/emulated.h"

#include <unistd.h>

#if CUDART_VERSION >= 13000
#define ON_DEVICE ((struct cudaMemLocation){cudaMemLocationTypeDevice})
#define ON_HOST ((struct cudaMemLocation){cudaMemLocationTypeHost})
#define prefetch(start, place) cudaMemPrefetchAsync(start, bytes, place, 0, NULL)
#else
#define ON_DEVICE 0
#define ON_HOST cudaCpuDeviceId
#define prefetch(start, place) cudaMemPrefetchAsync(start, bytes, place, NULL)
#endif

#define assert_pages(start, place, count)                                                          \
    assert_int_equal(emulator_residency(start, bytes).place, count)
#define assert_moved(cause, count) assert_int_equal(emulator_counters().cause, count)

enum { PAGES = 8 };
static size_t bytes;
static unsigned numbers;

static unsigned *new_managed(void)
{
    void *block;
    assert_ok(cudaMallocManaged(&block, bytes, cudaMemAttachGlobal));
    return block;
}

static unsigned *written_by_host(unsigned *block)
{
    for (unsigned i = 0; i < numbers; i++)
        block[i] = i;
    return block;
}

static void run(unsigned *to, const unsigned *from, unsigned count)
{
    assert_ok(probe_increment(to, from, count, NULL));
    assert_ok(cudaDeviceSynchronize());
}

static unsigned count_incremented(const unsigned *block)
{
    unsigned count = 0;
#pragma omp parallel for num_threads(4) schedule(static, 16) reduction(+ : count)
    for (unsigned i = 0; i < numbers; i++)
        count += block[i] == i + 1;
    return count;
}

TEST(pages_follow_whoever_touches_them)
{
    unsigned *in = written_by_host(new_managed()), *out = new_managed();
    assert_pages(in, host, PAGES);
    assert_pages(out, untouched, PAGES);
    run(out, in, numbers / 2);
    assert_pages(in, device, PAGES / 2);
    assert_pages(out, device, PAGES / 2);
    assert_moved(to_device.by_fault, PAGES / 2);
    assert_int_equal(count_incremented(out), numbers / 2);
    assert_pages(out, host, PAGES);
    assert_moved(to_host.by_fault, PAGES / 2);
    assert_int_equal(emulator_counters().managed_allocations, 2);
}

TEST(a_prefetch_moves_pages_in_stream_order)
{
    unsigned *block = written_by_host(new_managed());
    assert_ok(prefetch(block, ON_DEVICE));
    assert_pages(block, host, PAGES);
    assert_ok(probe_increment(block, block, numbers, NULL));
    assert_ok(prefetch(block, ON_HOST));
    assert_ok(cudaDeviceSynchronize());
    assert_int_equal(count_incremented(block), numbers);
    assert_moved(to_device.by_prefetch, PAGES);
    assert_moved(to_host.by_prefetch, PAGES);
    assert_moved(to_device.by_fault, 0);
    assert_moved(to_host.by_fault, 0);
    assert_refused(prefetch(block + 1, ON_DEVICE), cudaErrorInvalidValue);
    assert_refused(prefetch(new_device(bytes), ON_DEVICE), cudaErrorInvalidValue);
}

TEST(read_mostly_pages_are_duplicated_until_written)
{
    unsigned *block = written_by_host(new_managed());
    assert_ok(cudaMemAdvise(block, bytes, cudaMemAdviseSetReadMostly, ON_DEVICE));
    run(new_device(bytes), block, numbers);
    assert_int_equal(count_incremented(block), 0);
    assert_pages(block, both, PAGES);
    written_by_host(block);
    assert_pages(block, host, PAGES);
    assert_moved(to_host.by_fault, 0);

    assert_ok(prefetch(block, ON_DEVICE));
    assert_ok(cudaDeviceSynchronize());
    assert_pages(block, both, PAGES);
    assert_ok(cudaMemAdvise(block, bytes, cudaMemAdviseUnsetReadMostly, ON_DEVICE));
    assert_pages(block, device, PAGES);
}

TEST(other_advice_moves_nothing_and_can_keep_pages_on_the_host)
{
    unsigned *block = written_by_host(new_managed());
    assert_ok(cudaMemAdvise(block, bytes, cudaMemAdviseSetAccessedBy, ON_DEVICE));
    run(block, block, numbers);
    assert_ok(cudaMemAdvise(block, bytes, cudaMemAdviseSetPreferredLocation, ON_DEVICE));
    assert_pages(block, host, PAGES);
    run(block, block, numbers);
    assert_pages(block, device, PAGES);
}

static void touch_while_a_kernel_runs(void)
{
    unsigned *other = written_by_host(new_managed());
    probe_increment(new_device(4), new_device(4), 1, NULL);
    written_by_host(other);
}

TEST(without_concurrent_access_the_host_must_wait)
{
    touch_while_a_kernel_runs();
    assert_ok(cudaDeviceSynchronize());
    emulator_settings()->concurrent_managed_access = 0;
    assert_stopped(touch_while_a_kernel_runs, "while a kernel may run");

    unsigned *block = written_by_host(new_managed());
    assert_refused(prefetch(block, ON_DEVICE), cudaErrorInvalidDevice);
    assert_refused(cudaMemAdvise(block, bytes, cudaMemAdviseSetPreferredLocation, ON_DEVICE),
                   cudaErrorInvalidDevice);
    run(block, block, numbers);
    assert_int_equal(count_incremented(block), numbers);
}

TEST(a_kernel_dropped_with_the_context_no_longer_keeps_the_host_out)
{
    emulator_settings()->concurrent_managed_access = 0;
    unsigned *block = written_by_host(new_managed());
    assert_ok(probe_increment(block, block, numbers, NULL));
    emulator_fail_call(1, EMULATOR_STICKY);
    assert_int_equal(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
    assert_int_equal(count_incremented(block), 0);
}

int main(void)
{
    bytes = PAGES * (size_t)sysconf(_SC_PAGESIZE);
    numbers = (unsigned)(bytes / sizeof(unsigned));
    const struct CMUnitTest tests[] = {
        EMULATED_TEST(pages_follow_whoever_touches_them),
        EMULATED_TEST(a_prefetch_moves_pages_in_stream_order),
        EMULATED_TEST(read_mostly_pages_are_duplicated_until_written),
        EMULATED_TEST(other_advice_moves_nothing_and_can_keep_pages_on_the_host),
        EMULATED_TEST(without_concurrent_access_the_host_must_wait),
        EMULATED_TEST(a_kernel_dropped_with_the_context_no_longer_keeps_the_host_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
