/* The stall of uses whose effect is known, and the duplex ceiling against two copies timed by hand.
 */
#include "analysis/stats.h"
#include "base/clock.h"
#include "kernels/neighbour.h"
#include "measure/neighbour.h"
#include "measure/rounds.h"
#include "plan/value.h"
#include "suites/copy/job.h"
#include "suites/suites.h"

enum { SKIPPED = 77, ROUNDS = 15, BYTES = 64 << 20 };

static bool idle(struct trial *t)
{
    trial_leaves_no_work(t);
    while (trial_next(t))
        continue;
    return true;
}

/* Takes every multiprocessor for some milliseconds, so the neighbour must wait all that time. */
static bool hog(struct trial *t)
{
    enum { BLOCKS = 8192, PASSES = 160 };
    uint32_t *sums;
    if (!own_memory(t, MEMORY_DEVICE, &sums, sizeof *sums * BLOCKS * MULTIPLY_THREADS))
        return false;
    while (trial_next(t))
        CHECK(launch_neighbour_multiply(sums, PASSES, BLOCKS, trial_stream(t)));
    return true;
}

static double by_hand_us[ROUNDS];
static size_t rounds_by_hand;

/* Before each of the ceiling's trials, so that both meet the link in the same mood. */
static bool copy_by_hand(struct trial *t)
{
    const struct copy_job *up = trial_job(t);
    const struct copy_job *const jobs[] = {up, up->reverse};
    cudaStream_t streams[2];
    double us[5];
    if (trial_strategy(t)->name)
        return true;
    if (!own_stream(t, &streams[0]) || !own_stream(t, &streams[1]))
        return false;
    for (size_t i = 0; i < COUNT_OF(us); i++) {
        const double began_us = clock_us();
        for (size_t way = 0; way < 2; way++)
            CHECK(cudaMemcpyAsync(jobs[way]->to.ceiling_buffer, jobs[way]->from.ceiling_buffer,
                                  BYTES, cudaMemcpyDefault, streams[way]));
        for (size_t way = 0; way < 2; way++)
            CHECK(cudaStreamSynchronize(streams[way]));
        us[i] = clock_us() - began_us;
    }
    by_hand_us[rounds_by_hand++] = stats_median(us, COUNT_OF(us));
    return true;
}

static struct device device;
static struct value values[COPY_PARAMS];

static bool measure(const struct suite *suite, const struct strategy *strategy,
                    struct result_case *c)
{
    char name[] = "company";
    const struct benchmark benchmark = {name, suite, NULL, "time", {.rounds = ROUNDS}};
    const struct plan_case planned = {name, &benchmark, values, {&strategy, 1}};
    const bool sound = rounds_measure(&(struct harness){.device = &device}, &planned, c);
    if (c->rows->status != ROW_OK)
        printf("%s: %s\n", strategy->name, c->rows->reason);
    return sound && c->rows->status == ROW_OK;
}

/* An interval of 95% misses now and then by chance, but not this often in a row. */
static bool idling_stalls_nothing(void)
{
    bool right = false;
    for (size_t attempt = 0; attempt < 3 && !right; attempt++) {
        struct result_case c;
        if (measure(&copy_suite, &(struct strategy){"idle", "", idle}, &c)) {
            const struct estimate us = row_series(c.rows, "stall")->us;
            right = us.low <= 0 && us.high >= 0;
            printf("idle: stall %.2f us, from %.2f to %.2f\n", us.median, us.low, us.high);
        }
        case_free(&c);
    }
    return right;
}

static bool near(const char *what, double us, double expected_us, double share)
{
    printf("%s: %.0f us, expected %.0f within %.0f%%\n", what, us, expected_us, share * 100);
    return fabs(us - expected_us) <= share * expected_us;
}

static bool hogging_stalls_throughout(void)
{
    struct result_case c;
    const bool right =
        measure(&copy_suite, &(struct strategy){"hog", "", hog}, &c) &&
        near("hog: stall", row_median(c.rows, "stall"), row_median(c.rows, "time"), 0.15);
    case_free(&c);
    return right;
}

static bool the_duplex_ceiling_is_two_plain_copies(void)
{
    struct workload workload = copy_workload;
    struct suite suite = copy_suite;
    workload.begin = copy_by_hand;
    suite.workload = &workload;
    struct result_case c;
    const bool right = measure(&suite, copy_strategies, &c) &&
                       near("duplex ceiling", row_median(c.ceiling, "time"),
                            stats_median(by_hand_us, rounds_by_hand), 0.05);
    case_free(&c);
    return right;
}

int main(void)
{
    struct error error;
    if (!device_find(&device, 0, &error) || !device_open(&device, &error)) {
        printf("skipped: %s\n", error.text);
        return SKIPPED;
    }
    for (size_t i = 0; i < COPY_PARAMS; i++)
        values[i].number = value_default(&copy_suite.params[i]);
    values[COPY_COUNT].number = 1;
    values[COPY_SIZE].number = 0;
    values[COPY_FROM].number = MEMORY_PINNED;

    bool right = true;
    for (int64_t kind = NEIGHBOUR_MEMORY; kind <= NEIGHBOUR_COMPUTE; kind++) {
        printf("beside %s\n", copy_suite.params[COPY_BESIDE].words[kind]);
        values[COPY_BESIDE].number = kind;
        right &= idling_stalls_nothing();
        right &= hogging_stalls_throughout();
    }
    values[COPY_BESIDE].number = NEIGHBOUR_NONE;
    values[COPY_SIZE].number = BYTES;
    values[COPY_DUPLEX].number = true;
    right &= the_duplex_ceiling_is_two_plain_copies();
    device_close(&device);
    puts(right ? "ok" : "WRONG");
    return !right;
}
