#include "base/memory.h"
#include "base/text.h"
#include "compare/gate.h"
#include "tests/support/made_up.h"
#include "tests/support/noise.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum { CASES = 10, ROWS = 4 * CASES };

/* How many times longer than usual things take in a run. */
struct occasion {
    double host, link, device;
    const char *strategy; /* in the first case, this one takes `factor` times longer again */
    double factor;
    struct random *random; /* adds noise between rounds and between runs, unless it is null */
};

static const struct occasion usual = {1, 1, 1};

static void add_rounds(struct row *row, double us, double between_runs, struct random *random)
{
    row_reject(row, ROW_OK, "");
    us *= random ? exp(between_runs * noise_normal(random)) : 1;
    for (size_t i = 0; i < MADE_UP_ROUNDS; i++)
        row_add_round(row, "time", us * (random ? exp(between_runs * noise_skewed(random)) : 1));
}

static struct result run_on(struct occasion occasion)
{
    const struct {
        const char *name;
        bool on_device;
        double us, between_runs;
    } rows[] = {{"split", false, 100000 * occasion.host, 0.02},
                {"batch", false, 50000 * occasion.host, 0.02},
                {"kernel", false, 1100 * occasion.link, 0.006},
                {"gather", true, 1100 * occasion.device, 0.003}};
    struct result result = made_up_result();
    for (size_t i = 0; i < 2 * (size_t)CASES; i++) {
        const bool on_device = i % 2;
        char *id = text_format(
            on_device ? "inside/count=%zu/from=device/to=device" : "up/count=%zu", i / 2);
        struct result_case *c = made_up_case(&result, "copy", id, 1e6);
        free(id);
        add_rounds(made_up_ceiling(c, 1), 1000 * (on_device ? occasion.device : occasion.link),
                   0.003, occasion.random);
        for (size_t r = 0; r < COUNT_OF(rows); r++) {
            const bool chosen =
                i < 2 && occasion.strategy && text_equal(occasion.strategy, rows[r].name);
            if (rows[r].on_device == on_device)
                add_rounds(made_up_row(c, rows[r].name, 1),
                           rows[r].us * (chosen ? occasion.factor : 1), rows[r].between_runs,
                           occasion.random);
        }
    }
    return result;
}

/* What a comparison came to, and its first row. */
struct outcome {
    enum gate gate;
    size_t counts[CHANGE_COUNT];
    char id[64], note[256];
    struct estimate ratio;
};

/* Frees the ledger. */
static struct outcome judge_ledger(struct run_set *run_set, bool absolute)
{
    struct comparison comparison =
        compare_runs(run_set, &(struct compare_options){{0.05}, .absolute = absolute});
    struct outcome outcome = {comparison.gate, .ratio = comparison.rows[0].ratio};
    memcpy(outcome.counts, comparison.counts, sizeof outcome.counts);
    snprintf(outcome.id, sizeof outcome.id, "%s", comparison.rows[0].track->id);
    snprintf(outcome.note, sizeof outcome.note, "%s", comparison.notes ? comparison.notes[0] : "");
    comparison_free(&comparison);
    run_set_free(run_set);
    return outcome;
}

static struct outcome compare(const struct occasion *occasions, size_t count, bool absolute)
{
    struct run_set run_set = {0};
    for (size_t i = 0; i < count; i++) {
        struct result result = run_on(occasions[i]);
        run_set_add(&run_set, &result, "run");
        result_free(&result);
    }
    return judge_ledger(&run_set, absolute);
}

static struct outcome against_usual(struct occasion occasion)
{
    return compare((struct occasion[]){usual, occasion}, 2, false);
}

TEST(one_slow_row_comes_first)
{
    const struct outcome outcome = against_usual((struct occasion){1, 1, 1, "batch", 1.2});
    assert_int_equal(outcome.gate, GATE_REGRESSION);
    assert_int_equal(outcome.counts[CHANGE_UNCHANGED], ROWS - 1);
    assert_string_equal(outcome.id, "up/count=0/batch");
    assert_near(outcome.ratio.median, 1.2, 1e-9);
    assert_true(outcome.ratio.low > 1 && outcome.ratio.high > 1.2);
}

TEST(each_kind_of_row_has_its_floor)
{
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "gather", 1.04}).gate, GATE_PASSED);
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "gather", 1.06}).gate,
                     GATE_REGRESSION);
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "kernel", 1.1}).gate,
                     GATE_REGRESSION);
    const struct outcome outcome = against_usual((struct occasion){1, 1, 1, "split", 1.07});
    assert_int_equal(outcome.gate, GATE_PASSED);
    assert_int_equal(outcome.counts[CHANGE_UNDECIDED], 1);
}

TEST(a_speedup_never_fails)
{
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "split", 0.5}).counts[CHANGE_FASTER],
                     1);
    /* Not even for the one row that it passed by. */
    assert_int_equal(against_usual((struct occasion){0.5, 1, 1, "split", 2}).gate, GATE_PASSED);
    assert_int_equal(against_usual((struct occasion){1, 0.5, 1, "kernel", 2}).gate, GATE_PASSED);
}

TEST(peers_excuse_drift_but_not_a_slowdown_of_everything)
{
    assert_int_equal(against_usual((struct occasion){1.13, 1, 1}).gate, GATE_PASSED);
    assert_int_equal(against_usual((struct occasion){1.25, 1, 1}).counts[CHANGE_SLOWER], 2 * CASES);
    assert_int_equal(against_usual((struct occasion){0.9, 1, 1, "split", 1.2}).gate,
                     GATE_REGRESSION);
}

static enum gate gate_for_small_copies(const char *direction, double factor)
{
    struct run_set run_set = {0};
    for (size_t run = 0; run < 2; run++) {
        struct result result = made_up_result();
        for (size_t i = 0; i < CASES; i++) {
            char *id = text_format("small/count=%zu/%s", i, direction);
            struct result_case *c = made_up_case(&result, "copy", id, 1e6);
            free(id);
            add_rounds(made_up_row(c, "split", 1), run ? 700 * factor : 700, 0, NULL);
        }
        run_set_add(&run_set, &result, "run");
        result_free(&result);
    }
    return judge_ledger(&run_set, false).gate;
}

/* Two H100 machines differed by this much on small uploads, and not at all on small downloads. */
TEST(small_uploads_may_drift_further_than_other_calls)
{
    assert_int_equal(gate_for_small_copies("from=pinned/to=device", 1.2), GATE_PASSED);
    assert_int_equal(gate_for_small_copies("from=pinned/to=device", 1.3), GATE_REGRESSION);
    assert_int_equal(gate_for_small_copies("from=device/to=pinned", 1.2), GATE_REGRESSION);
}

TEST(a_gather_kernel_is_not_held_to_the_copy_engines_noise)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "up/from=pinned/to=device", 1e6);
    made_up_ceiling(c, 1000);
    assert_int_equal(row_summary_of(c, made_up_row(c, "split", 1100)).bound, BOUND_LINK);
    assert_int_equal(row_summary_of(c, made_up_row(c, "kernel", 1100)).bound, BOUND_LATENCY);

    c = made_up_case(&result, "copy", "inside/from=device/to=device", 1e6);
    made_up_ceiling(c, 1000);
    assert_int_equal(row_summary_of(c, made_up_row(c, "split", 1100)).bound, BOUND_DEVICE);
    assert_int_equal(row_summary_of(c, made_up_row(c, "kernel", 1100)).bound, BOUND_HOST);
    result_free(&result);
}

struct allocations {
    const char *loop_us; /* 20 before */
    double factor;       /* of all three rows */
    double first_factor; /* of one of them, on top */
    bool new_driver, absolute;
};

static size_t slower_allocations(struct allocations now)
{
    static const char *const names[] = {"separate", "async", "pool"};
    struct run_set run_set = {0};
    for (size_t run = 0; run < 2; run++) {
        const struct allocations these = run ? now : (struct allocations){"20", 1, 1};
        struct result result = made_up_result();
        made_up_environment(&result, "cpu_loop_us", these.loop_us);
        made_up_environment(&result, "driver", these.new_driver ? "\"590\"" : "\"580\"");
        struct result_case *c = made_up_case(&result, "alloc", "buffers", 1e6);
        for (size_t i = 0; i < COUNT_OF(names); i++)
            add_rounds(made_up_row(c, names[i], 1),
                       400 * these.factor * (i ? 1 : these.first_factor), 0, NULL);
        run_set_add(&run_set, &result, "run");
        result_free(&result);
    }
    const struct outcome outcome = judge_ledger(&run_set, now.absolute);
    if (text_equal(now.loop_us, "27"))
        assert_contains(outcome.note, "a fixed loop takes 1.35 times as long");
    return outcome.counts[CHANGE_SLOWER];
}

TEST(a_slower_cpu_excuses_calls_that_slow_down_with_it)
{
    assert_int_equal(slower_allocations((struct allocations){"27", 1.35, 1, .new_driver = true}),
                     0);
    assert_int_equal(slower_allocations((struct allocations){"27", 1.35, 1, .absolute = true}), 3);
    assert_int_equal(slower_allocations((struct allocations){"27", 1.35, 1.2}), 1);
    assert_int_equal(slower_allocations((struct allocations){"27", 1, 1.2}), 1);
    static const char *const no_excuses[] = {"20", "15", "0", "-1", "null"};
    for (size_t i = 0; i < COUNT_OF(no_excuses); i++)
        assert_int_equal(slower_allocations((struct allocations){no_excuses[i], 1.35, 1}), 3);
}

/* Two H100 machines with one model of CPU differed by this much. */
TEST(a_crowded_host_is_blamed_only_if_the_software_is_the_same)
{
    assert_int_equal(slower_allocations((struct allocations){"27", 1.8, 1.13}), 0);
    assert_int_equal(slower_allocations((struct allocations){"27", 1.8, 1, .new_driver = true}), 3);
    assert_int_equal(slower_allocations((struct allocations){"27", 2.5, 1}), 3);
}

TEST(a_ceiling_excuses_only_rows_that_follow_it)
{
    const struct occasion slow_link = {1, 1.4, 1};
    const struct outcome outcome = against_usual(slow_link);
    assert_int_equal(outcome.gate, GATE_PASSED);
    assert_contains(outcome.note,
                    "The link changed: a plain copy takes 1.40 times as long, and 10 rows");
    assert_int_equal(compare((struct occasion[]){usual, slow_link}, 2, true).counts[CHANGE_SLOWER],
                     CASES);
    assert_int_equal(against_usual((struct occasion){1, 1.4, 1, "split", 1.3}).gate,
                     GATE_REGRESSION);
    assert_int_equal(against_usual((struct occasion){1, 1.4, 1, "kernel", 1.1}).gate,
                     GATE_REGRESSION);
}

TEST(a_row_that_a_faster_link_passed_by_is_undecided)
{
    assert_int_equal(against_usual((struct occasion){1, 0.8, 1}).counts[CHANGE_UNCHANGED], ROWS);
    const struct outcome outcome = against_usual((struct occasion){1, 0.8, 1, "kernel", 1.2});
    assert_int_equal(outcome.gate, GATE_PASSED);
    assert_int_equal(outcome.counts[CHANGE_UNDECIDED], 1);
    assert_string_equal(outcome.id, "up/count=0/kernel");
}

TEST(baselines_teach_a_rows_noise)
{
    struct occasion runs[21];
    for (size_t i = 0; i < 20; i++)
        runs[i] = usual;
    runs[20] = (struct occasion){1, 1, 1, "split", 1.08};
    assert_int_equal(compare(runs, 21, false).gate, GATE_REGRESSION);
    for (size_t i = 0; i < 20; i++)
        runs[i] = (struct occasion){1, 1, 1, "split", i % 2 ? 0.85 : 1.15};
    runs[20].factor = 1.25;
    assert_int_equal(compare(runs, 21, false).gate, GATE_PASSED);
}

/* Host-bound rows drift together by up to 10%, and the link by up to 40%. */
static struct occasion any_occasion(struct random *random)
{
    struct occasion occasion = {.random = random};
    occasion.host = 1 + 0.1 * noise_uniform(random);
    occasion.link = 1 + 0.4 * noise_uniform(random);
    occasion.device = 1 + 0.01 * noise_uniform(random);
    return occasion;
}

static size_t alarms(size_t trials, size_t baselines, const char *strategy, double factor)
{
    struct random random = {baselines};
    struct occasion runs[6];
    size_t count = 0;
    for (size_t trial = 0; trial < trials; trial++) {
        for (size_t i = 0; i <= baselines; i++)
            runs[i] = any_occasion(&random);
        runs[baselines].strategy = strategy;
        runs[baselines].factor = factor;
        count += compare(runs, baselines + 1, false).gate == GATE_REGRESSION;
    }
    print_message("%zu baselines, %s x %.2f: %zu alarms in %zu\n", baselines,
                  strategy ? strategy : "no row", factor, count, trials);
    return count;
}

TEST(false_alarms_are_rare_under_skewed_noise_and_drift)
{
    assert_in_range(alarms(1000, 1, NULL, 1), 0, 10);
    assert_in_range(alarms(300, 5, NULL, 1), 0, 3);
}

TEST(slow_rows_are_caught_under_the_same_noise)
{
    assert_in_range(alarms(100, 1, "split", 1.2), 90, 100);
    assert_in_range(alarms(100, 1, "gather", 1.1), 95, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slow_row_comes_first),
        cmocka_unit_test(each_kind_of_row_has_its_floor),
        cmocka_unit_test(a_speedup_never_fails),
        cmocka_unit_test(peers_excuse_drift_but_not_a_slowdown_of_everything),
        cmocka_unit_test(small_uploads_may_drift_further_than_other_calls),
        cmocka_unit_test(a_gather_kernel_is_not_held_to_the_copy_engines_noise),
        cmocka_unit_test(a_slower_cpu_excuses_calls_that_slow_down_with_it),
        cmocka_unit_test(a_crowded_host_is_blamed_only_if_the_software_is_the_same),
        cmocka_unit_test(a_ceiling_excuses_only_rows_that_follow_it),
        cmocka_unit_test(a_row_that_a_faster_link_passed_by_is_undecided),
        cmocka_unit_test(baselines_teach_a_rows_noise),
        cmocka_unit_test(false_alarms_are_rare_under_skewed_noise_and_drift),
        cmocka_unit_test(slow_rows_are_caught_under_the_same_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
