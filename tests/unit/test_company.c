/* What runs at the same time as a use: a neighbour, the reverse job and other threads.
 * The emulated device does one thing at a time, so a use stalls its neighbour for as long as it
 * takes. */
#include "base/clock.h"
#include "kernels/basics.h"
#include "measure/chain.h"
#include "measure/cpu_time.h"
#include "suites/copy/job.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static bool (*use)(struct trial *t);

static bool run_uses(struct trial *t)
{
    while (trial_next(t))
        if (!use(t))
            return false;
    return true;
}

static bool copy(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    FOR_EACH (piece, job->pieces, job->count)
        CHECK(cudaMemcpyAsync(piece->to, piece->from, piece->bytes, cudaMemcpyDefault,
                              trial_stream(t)));
    trial_count(t, COPY_COPIES, (double)job->count);
    return true;
}

static const struct row *measure(struct rig *rig, bool (*run)(struct trial *), const char *rounds,
                                 const char *members)
{
    rig_open_measuring(rig, suite_with(&copy_suite, run), rounds, members);
    rig->device.l2_bytes = 1024; /* which keeps the neighbour's steps short */
    rig_measure(rig, 0);
    return rig->c.rows;
}

static void expect(bool (*run)(struct trial *), const char *members, enum row_status status,
                   const char *reason)
{
    struct rig rig;
    measure(&rig, run, "'rounds': 1", members);
    rig_expect(&rig, "own", status, reason);
    rig_close(&rig);
}

#define BESIDE "'params': {'count': 2, 'beside': 'memory'}"
#define DUPLEX "'params': {'count': 2, 'size': 100, 'from': 'pinned', 'duplex': 'yes'}"

/* An interval of 95% misses now and then by chance, but not this often in a row. */
TEST(a_use_that_does_nothing_has_a_stall_whose_interval_holds_zero)
{
    use = trial_goes_on;
    struct estimate stall = ESTIMATE_UNKNOWN;
    for (size_t attempt = 0; attempt < 4 && !(stall.low <= 0 && stall.high >= 0); attempt++) {
        struct rig rig;
        const struct row *row = measure(&rig, run_uses, "'rounds': 8",
                                        "'params': {'count': 1, 'size': 0, 'beside': 'memory'}");
        stall = row_series(row, "stall")->us;
        rig_close(&rig);
    }
    assert_true(stall.low <= 0 && stall.high >= 0);
}

static bool copy_and_sleep(struct trial *t)
{
    usleep(20000);
    return copy(t);
}

TEST(a_use_that_holds_the_device_stalls_the_neighbour_and_sleep_takes_no_processor_time)
{
    use = copy_and_sleep;
    struct rig rig;
    const struct row *row = measure(&rig, run_uses, "'rounds': 7", "'rank_by': 'stall', " BESIDE);
    assert_true(row_median(row, "stall") > 5000);
    assert_true(row_median(row, "cpu") < 5000);
    assert_non_null(row_series(rig.c.ceiling, "stall"));
    rig_close(&rig);

    assert_null(
        row_series(measure(&rig, run_uses, "'rounds': 1", "'params': {'count': 2}"), "stall"));
    rig_close(&rig);
}

static size_t uses, waiting_uses; /* bit i is set if use i waits for the whole device */

static bool copy_and_wait(struct trial *t)
{
    if (waiting_uses >> uses++ % 64 & 1)
        CHECK(cudaDeviceSynchronize());
    return copy(t);
}

static size_t count_uses(size_t waiting, enum row_status status, const char *reason)
{
    use = copy_and_wait;
    uses = 0;
    waiting_uses = waiting;
    expect(run_uses, BESIDE, status, reason);
    return uses;
}

TEST(a_use_that_outlasts_the_neighbour_is_made_again)
{
    /* The audits make one or two warm uses. */
    assert_in_range(count_uses(0, ROW_OK, NULL), 4, 5);
    assert_in_range(count_uses(0x1B, ROW_OK, NULL), 8, 9); /* two first uses, and two later ones */
    count_uses(SIZE_MAX, ROW_SKIPPED, "it synchronizes the whole device");
}

static bool leaves_work_behind(struct trial *t)
{
    cudaStream_t aside;
    trial_watch_streams(t);
    if (!own_stream(t, &aside))
        return false;
    while (trial_next(t)) {
        CHECK(launch_spin(2000000, aside));
        if (!copy(t))
            return false;
    }
    return true;
}

static bool tidy(struct trial *t)
{
    trial_watch_streams(t);
    use = copy;
    return run_uses(t);
}

TEST(work_left_on_another_stream_is_told_from_the_neighbour_and_the_reverse_job)
{
    expect(leaves_work_behind, BESIDE, ROW_FAILED, "on another stream");
    expect(tidy, "'params': {'count': 2, 'beside': 'memory', 'duplex': 'yes'}", ROW_OK, NULL);
}

static enum neighbour_kind kind;
static bool spoils_a_sum;

static bool runs_a_chain(struct trial *t)
{
    struct chain *chain = trial_memory(t, 1, sizeof *chain);
    double us;
    if (!chain_open(t, chain, kind) || !chain_reset(t, chain) || !chain_start(t, chain, 3) ||
        !chain_finish(t, chain, &us))
        return false;
    if (spoils_a_sum)
        CHECK(cudaMemsetAsync(chain->sums + chain->threads - 1, 0, 4, chain->stream));
    use = copy;
    return chain_check(t, chain) && run_uses(t);
}

TEST(each_neighbour_has_its_own_output_checked)
{
    for (kind = NEIGHBOUR_MEMORY; kind <= NEIGHBOUR_COMPUTE; kind++) {
        spoils_a_sum = false;
        expect(runs_a_chain, "'params': {'count': 2}", ROW_OK, NULL);
        spoils_a_sum = true;
        expect(runs_a_chain, "'params': {'count': 2}", ROW_FAILED,
               "the output of the concurrent kernels");
    }
}

static atomic_size_t arrivals;

static bool meets_the_other_way(struct trial *t)
{
    const size_t goal = (arrivals++ / 2 + 1) * 2;
    for (const double until_us = clock_us() + 20e6; arrivals < goal; usleep(100))
        if (clock_us() > until_us)
            return trial_fail(t, "the other way never came");
    if (!copy_is_upload(trial_job(t)))
        usleep(5000);
    return copy(t);
}

TEST(both_ways_run_at_once_and_a_use_lasts_until_both_have_ended)
{
    use = meets_the_other_way;
    struct rig rig;
    const struct row *row = measure(&rig, run_uses, "'rounds': 2", DUPLEX);
    rig_expect(&rig, "own", ROW_OK, NULL);
    assert_near(rig.c.bytes, 400, 0);
    assert_near(row_counter(row, "copies"), 4, 0);
    static const char *const clocks[] = {"time", "submit", "first"};
    FOR_EACH (clock, clocks, COUNT_OF(clocks))
        assert_true(row_median(row, *clock) >= 5000);
    rig_close(&rig);
}

static bool only_uploads(struct trial *t)
{
    return !copy_is_upload(trial_job(t)) || copy(t);
}

static bool declines_downloads(struct trial *t)
{
    return copy_is_upload(trial_job(t)) ? run_uses(t) : trial_skip(t, "uploads only");
}

static bool gives_up_on_uploads(struct trial *t)
{
    return !copy_is_upload(trial_job(t)) && copy(t);
}

TEST(the_outcome_of_either_way_is_that_of_the_row)
{
    use = only_uploads;
    expect(run_uses, DUPLEX, ROW_FAILED, "the opposite direction: wrong data");
    expect(declines_downloads, DUPLEX, ROW_SKIPPED, "the opposite direction: uploads only");
    use = gives_up_on_uploads;
    expect(run_uses, DUPLEX, ROW_FAILED, "returned before its last iteration");
}

/* It copies down only after a poisoning, which it sees at the start of the destination. */
static bool idles_on_the_way_down(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    char seen[2] = {0};
    while (trial_next(t)) {
        const bool same = !copy_is_upload(job) && memcmp(seen, job->pieces->to, sizeof seen) == 0;
        if (!same && !copy(t))
            return false;
        CHECK(cudaStreamSynchronize(trial_stream(t)));
        if (!copy_is_upload(job))
            memcpy(seen, job->pieces->to, sizeof seen);
    }
    return true;
}

TEST(the_other_way_is_audited_too)
{
    struct rig rig;
    measure(&rig, idles_on_the_way_down, "'rounds': 20", DUPLEX);
    rig_expect(&rig, "own", ROW_FAILED, "the opposite direction: wrong data: a byte that changed");
    rig_close(&rig);
}

enum { BURN_US = 3000 };

static void *burn(void *unused)
{
    struct timespec began, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - began.tv_sec) * 1000000 + (now.tv_nsec - began.tv_nsec) / 1000 < BURN_US);
    return unused;
}

static bool burns_on_three_threads(struct trial *t)
{
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, burn, NULL), 0);
    burn(NULL);
    FOR_EACH (thread, threads, COUNT_OF(threads))
        pthread_join(*thread, NULL);
    return copy(t);
}

TEST(processor_time_counts_every_thread)
{
    use = burns_on_three_threads;
    struct rig rig;
    const struct row *row =
        measure(&rig, run_uses, "'rounds': 3", "'rank_by': 'cpu', 'params': {'count': 2}");
    assert_in_range(row_median(row, "cpu"), 3 * BURN_US, 5 * BURN_US);
    rig_close(&rig);
}

static void *spin(void *stop)
{
    while (!atomic_load((atomic_bool *)stop))
        burn(NULL);
    return NULL;
}

TEST(a_spinning_thread_counts_for_no_longer_than_the_iteration)
{
    atomic_bool stop = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, spin, &stop), 0);
    struct cpu_time cpu = {0};
    cpu_time_find_threads(&cpu);
    cpu_time_start(&cpu);
    while (cpu_time_us(&cpu, INFINITY) < 20 * BURN_US)
        usleep(10 * BURN_US);
    const double counted_us = cpu_time_us(&cpu, BURN_US);
    atomic_store(&stop, true);
    pthread_join(thread, NULL);
    cpu_time_free(&cpu);
    assert_in_range(counted_us, BURN_US / 2, 10 * BURN_US);
}

TEST(processor_time_that_is_counted_in_ticks_gives_no_figure)
{
    assert_true(cpu_time_in_ticks(CLOCK_MONOTONIC_COARSE));
    assert_false(cpu_time_in_ticks(CLOCK_THREAD_CPUTIME_ID));
    assert_true(isnan(cpu_time_us(&(struct cpu_time){.in_ticks = true}, 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_use_that_does_nothing_has_a_stall_whose_interval_holds_zero),
        cmocka_unit_test(
            a_use_that_holds_the_device_stalls_the_neighbour_and_sleep_takes_no_processor_time),
        cmocka_unit_test(a_use_that_outlasts_the_neighbour_is_made_again),
        cmocka_unit_test(
            work_left_on_another_stream_is_told_from_the_neighbour_and_the_reverse_job),
        cmocka_unit_test(each_neighbour_has_its_own_output_checked),
        cmocka_unit_test(both_ways_run_at_once_and_a_use_lasts_until_both_have_ended),
        cmocka_unit_test(the_outcome_of_either_way_is_that_of_the_row),
        cmocka_unit_test(the_other_way_is_audited_too),
        cmocka_unit_test(processor_time_counts_every_thread),
        cmocka_unit_test(a_spinning_thread_counts_for_no_longer_than_the_iteration),
        cmocka_unit_test(processor_time_that_is_counted_in_ticks_gives_no_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
