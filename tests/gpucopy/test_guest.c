/* What the library leaves alone, what it costs to hold, and which method it chooses. */
#include "tests/gpucopy/harness.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* `count` pieces that touch on neither side. */
struct job {
    struct buffer to, from;
    struct gpucopy_piece *pieces;
    size_t count;
};

static struct job new_job(struct gpucopy_route route, size_t count, size_t bytes)
{
    const size_t step = bytes + 16;
    const struct job job = {new_buffer(route.to, count * step),
                            new_buffer(route.from, count * step),
                            malloc(count * sizeof *job.pieces), count};
    for (size_t i = 0; i < count; i++) {
        job.pieces[i] =
            (struct gpucopy_piece){job.to.start + i * step, job.from.start + i * step, bytes};
        model_copy(job.to, job.from, job.pieces[i]);
    }
    return job;
}

static void run_job(struct gpucopy *copier, struct job job, cudaStream_t stream)
{
    const struct gpucopy_route route = {job.to.memory, job.from.memory};
    OK(gpucopy_pieces(copier, route, job.pieces, job.count, stream));
}

static void end_job(struct job job)
{
    OK(cudaDeviceSynchronize());
    expect_buffer(job.to);
    free_buffer(job.to);
    free_buffer(job.from);
    free(job.pieces);
}

static void a_pending_error_stays(void)
{
    const struct job jobs[] = {new_job(up, 3000, 16), new_job(down, 2, MIB),
                               new_job(pageable_up, 40, 20000), new_job(pageable_down, 40, 20000)};
    cudaStream_t stream = new_stream();
    EXPECT_STATUS(cudaSetDevice(-1), cudaErrorInvalidDevice);
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    FOR_EACH (job, jobs, COUNT_OF(jobs))
        run_job(copier, *job, stream);
    OK(gpucopy_destroy(copier));
    EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidDevice);
    FOR_EACH (job, jobs, COUNT_OF(jobs))
        end_job(*job);
    OK(cudaStreamDestroy(stream));
}

static double processor_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void expect_rest(void)
{
    const double before_ms = processor_ms();
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    EXPECT(processor_ms() - before_ms < 30);
}

static long sleeps_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

static void an_idle_handle_sleeps(void)
{
    enum { THREADS = 4 };
    struct gpucopy *copier = new_copier((struct gpucopy_options){.threads = THREADS});
    OK(gpucopy_wake(copier));
    const struct job job = new_job(pageable_up, 1, 2 * MIB);
    run_job(copier, job, NULL);
    end_job(job);
    expect_rest();

    /* Each thread that a hint has woken goes back to sleep. */
    const long before = sleeps_so_far();
    OK(gpucopy_wake(copier));
    expect_rest();
    EXPECT(sleeps_so_far() - before >= THREADS);
    OK(gpucopy_destroy(copier));
}

static enum gpucopy_method method_for(struct gpucopy_options options, struct gpucopy_route route,
                                      size_t count, size_t bytes)
{
    struct gpucopy *copier = new_copier(options);
    const struct job job = new_job(route, count, bytes);
    cudaStream_t stream = new_stream();
    run_job(copier, job, stream);
    enum gpucopy_method method;
    OK(gpucopy_last_call(copier, &method, NULL));
    end_job(job);
    OK(cudaStreamDestroy(stream));
    OK(gpucopy_destroy(copier));
    return method;
}

static void the_shape_chooses_the_method(void)
{
    const struct gpucopy_options defaults = {0};
    EXPECT(method_for(defaults, up, 100, 100) == GPUCOPY_KERNEL);
    EXPECT(method_for(defaults, within_device, 3, 256 * KIB) == GPUCOPY_KERNEL);
    EXPECT(method_for(defaults, up, 1, 100) == GPUCOPY_ENGINE);
    EXPECT(method_for(defaults, down, 2, 4 * MIB) == GPUCOPY_ENGINE);
    EXPECT(method_for(defaults, pageable_up, 1, 100) == GPUCOPY_ENGINE);
    EXPECT(method_for(defaults, pageable_up, 20, 100) == GPUCOPY_STAGED);
    EXPECT(method_for(defaults, pageable_down, 1, 4 * MIB) == GPUCOPY_STAGED);
}

static void a_member_beats_the_text_which_beats_the_environment(void)
{
    setenv("GPUCOPY_TUNING", "gentle_blocks=3, staged_bytes=10\n", 1);
    struct gpucopy_options options = {0};
    EXPECT(method_for(options, pageable_up, 1, 100) == GPUCOPY_STAGED);
    options.tuning = "engine_bytes=5";
    EXPECT(method_for(options, pageable_up, 1, 100) == GPUCOPY_STAGED);
    EXPECT(method_for(options, up, 9, 100) == GPUCOPY_ENGINE);
    options.tuning = " staged_bytes = 1 KiB\r\n";
    EXPECT(method_for(options, pageable_up, 1, 1023) == GPUCOPY_ENGINE);
    EXPECT(method_for(options, pageable_up, 1, 1024) == GPUCOPY_STAGED);
    options.tuning = "staged_bytes=101";
    EXPECT(method_for(options, pageable_up, 1, 100) == GPUCOPY_ENGINE);
    options.staged_bytes = 100;
    EXPECT(method_for(options, pageable_up, 1, 100) == GPUCOPY_STAGED);
    unsetenv("GPUCOPY_TUNING");
}

#ifndef EMULATED

static size_t resident_bytes(void)
{
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fscanf(file, "%*u %zu", &pages) == 1);
    fclose(file);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

/* The process's resident memory includes what is pinned, and what the driver takes for launches. */
static void memory_stays_within_the_options(void)
{
    const size_t defaults_bytes = (16 + 32) * MIB, driver_bytes = 16 * MIB;
    const struct job jobs[] = {new_job(up, 2000000, 256), new_job(pageable_up, 655360, 4 * KIB)};
    const size_t before = resident_bytes();
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    FOR_EACH (job, jobs, COUNT_OF(jobs))
        run_job(copier, *job, NULL);
    OK(cudaDeviceSynchronize());
    printf("resident memory grew by %zu MiB\n", (resident_bytes() - before) / MIB);
    EXPECT(resident_bytes() <= before + defaults_bytes + driver_bytes);
    OK(gpucopy_destroy(copier));
    FOR_EACH (job, jobs, COUNT_OF(jobs))
        end_job(*job);
}

#else

static void memory_stays_within_the_options(void)
{
    const struct job jobs[] = {new_job(up, 41000, 8), new_job(pageable_up, 30000, 100),
                               new_job(pageable_down, 3, MIB), new_job(pageable_down, 3, 100)};
    const struct emulator_counts before = emulator_counters();
    const struct gpucopy_options options = {.table_bytes = 64 * KIB, .staging_bytes = 300000};
    struct gpucopy *copier = new_copier(options);
    EXPECT(emulator_counters().pinned_bytes == before.pinned_bytes);

    FOR_EACH (job, jobs, COUNT_OF(jobs))
        run_job(copier, *job, NULL);
    const struct emulator_counts after = emulator_counters();
    EXPECT(after.pinned_bytes - before.pinned_bytes <= options.table_bytes + options.staging_bytes);
    EXPECT(after.alive[EMULATOR_DEVICE_BLOCK] == before.alive[EMULATOR_DEVICE_BLOCK]);
    FOR_EACH (job, jobs, COUNT_OF(jobs))
        end_job(*job);
    OK(gpucopy_destroy(copier));
}

/* The emulated device runs nothing until it is waited for. */
static void a_pinned_call_does_not_wait(void)
{
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct job job = new_job(down, 500, 8);
    memset(job.to.start, 0, 8);
    for (int call = 0; call < 50; call++)
        run_job(copier, job, NULL);
    EXPECT(*(uint64_t *)job.to.start == 0);
    end_job(job);
    OK(gpucopy_destroy(copier));
}

/* The process's own is the only other, but one that has been joined may still be listed. */
static size_t workers_listed(void)
{
    struct stat tasks;
    EXPECT(stat("/proc/self/task", &tasks) == 0);
    return tasks.st_nlink - 3;
}

/* For an upload of many short pieces and one of 2 MiB. */
static size_t threads_started(struct gpucopy_options options, size_t large_place)
{
    enum { COUNT = 96 };
    struct job job = {new_buffer(GPUCOPY_DEVICE, 3 * MIB), new_buffer(GPUCOPY_PAGEABLE, 3 * MIB),
                      malloc(COUNT * sizeof *job.pieces), COUNT};
    for (size_t i = 0, at = 0; i < COUNT; at += job.pieces[i++].bytes + 16) {
        job.pieces[i] = (struct gpucopy_piece){job.to.start + at, job.from.start + at,
                                               i == large_place ? 2 * MIB : 8};
        model_copy(job.to, job.from, job.pieces[i]);
    }
    struct gpucopy *copier = new_copier(options);
    while (workers_listed() > 0)
        sched_yield();
    run_job(copier, job, NULL);
    const size_t started = workers_listed();
    OK(gpucopy_destroy(copier));
    end_job(job);
    return started;
}

static void a_large_piece_brings_threads_wherever_it_stands(void)
{
    for (size_t place = 0; place < 3; place++)
        EXPECT(threads_started((struct gpucopy_options){.threads = 4}, place) == 3);
}

static void tuning_text_sets_the_threads(void)
{
    EXPECT(threads_started((struct gpucopy_options){.tuning = "threads=1"}, 0) == 0);
    EXPECT(threads_started((struct gpucopy_options){.tuning = "threads=5"}, 0) == 4);
    EXPECT(threads_started((struct gpucopy_options){.tuning = "threads=5", .threads = 2}, 0) == 1);
}

static void launches_overlap_only_if_built_for_it(void)
{
    for (size_t built = 0; built < 2; built++) {
        emulator_reset();
        emulator_settings()->overlapping_launches = built;
        method_for((struct gpucopy_options){0}, up, 3001, 5);
        EXPECT(emulator_counters().launches > 1);
        EXPECT((emulator_counters().overlapping_launches > 0) == built);
    }
}

static void an_old_driver_gets_no_batch(void)
{
    emulator_settings()->driver_version = CUDART_VERSION / 1000 * 1000;
    EXPECT(method_for((struct gpucopy_options){.method = GPUCOPY_ENGINE}, up, 5, 100) ==
           GPUCOPY_ENGINE);
    emulator_reset();
}

static void no_kernel_for_memory_at_another_address(void)
{
    emulator_settings()->registered_in_place = 0;
    struct job job = new_job(pageable_up, 20, 100);
    OK(cudaHostRegister(job.from.start, job.from.bytes, cudaHostRegisterMapped));
    struct gpucopy *copier = new_copier((struct gpucopy_options){.method = GPUCOPY_KERNEL});
    EXPECT_STATUS(gpucopy_pieces(copier, up, job.pieces, job.count, NULL), cudaErrorNotSupported);
    OK(gpucopy_destroy(copier));

    copier = new_copier((struct gpucopy_options){0});
    OK(gpucopy_pieces(copier, up, job.pieces, job.count, NULL));
    EXPECT(emulator_counters().launches == 0);
    OK(gpucopy_destroy(copier));
    OK(cudaHostUnregister(job.from.start));
    end_job(job);
    emulator_reset();
}

#endif

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(a_pending_error_stays)},
        {TEST(an_idle_handle_sleeps)},
        {TEST(the_shape_chooses_the_method)},
        {TEST(a_member_beats_the_text_which_beats_the_environment)},
        {TEST(memory_stays_within_the_options)},
#ifdef EMULATED
        {TEST(a_pinned_call_does_not_wait)},
        {TEST(a_large_piece_brings_threads_wherever_it_stands)},
        {TEST(tuning_text_sets_the_threads)},
        {TEST(launches_overlap_only_if_built_for_it)},
        {TEST(an_old_driver_gets_no_batch)},
        {TEST(no_kernel_for_memory_at_another_address)},
#endif
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
