#include "base/memory.h"
#include "base/text.h"
#include "compare/gate.h"
#include "tests/support/made_up.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum { CASES = 10, ROWS = 4 * CASES };

/* How many times longer than usual things take in a run. */
struct occasion {
    double host, link, device;
    const char *strategy; /* in the first case, this one takes `factor` times longer again */
    double factor;
};

static const struct occasion usual = {1, 1, 1};

static struct result run_on(struct occasion occasion)
{
    const struct {
        const char *name;
        bool on_device;
        double us;
    } rows[] = {{"split", false, 100000 * occasion.host},
                {"batch", false, 50000 * occasion.host},
                {"kernel", false, 1100 * occasion.link},
                {"gather", true, 1100 * occasion.device}};
    struct result result = made_up_result();
    for (size_t i = 0; i < 2 * (size_t)CASES; i++) {
        const bool on_device = i % 2;
        char *id = text_format(
            on_device ? "inside/count=%zu/from=device/to=device" : "up/count=%zu", i / 2);
        struct result_case *c = made_up_case(&result, "copy", id, 1e6);
        free(id);
        made_up_ceiling(c, 1000 * (on_device ? occasion.device : occasion.link));
        for (size_t r = 0; r < COUNT_OF(rows); r++) {
            const bool chosen =
                i < 2 && occasion.strategy && text_equal(occasion.strategy, rows[r].name);
            if (rows[r].on_device == on_device)
                made_up_row(c, rows[r].name, rows[r].us * (chosen ? occasion.factor : 1));
        }
    }
    return result;
}

/* What a comparison came to, and its first row. */
struct outcome {
    enum gate gate;
    size_t counts[CHANGE_COUNT], blind_count;
    double least_seen;
    char id[64], note[256];
    struct estimate ratio;
};

/* Frees the set. */
static struct outcome judge_runs(struct run_set *run_set, bool absolute)
{
    struct comparison comparison =
        compare_runs(run_set, &(struct compare_options){{0.05}, .absolute = absolute});
    struct outcome outcome = {comparison.gate, .blind_count = comparison.blind_count,
                              .least_seen = comparison.rows[0].least_seen,
                              .ratio = comparison.rows[0].ratio};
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
        char *date = text_format("\"2026-01-%02zuT00:00:00Z\"", i + 1);
        made_up_environment(&result, "date", date);
        free(date);
        run_set_add(&run_set, &result, "run");
        result_free(&result);
    }
    return judge_runs(&run_set, absolute);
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

TEST(only_rows_that_wait_for_the_machine_have_a_floor)
{
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "gather", 1.04}).gate, GATE_PASSED);
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "gather", 1.06}).gate,
                     GATE_REGRESSION);
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "kernel", 1.16}).gate,
                     GATE_REGRESSION);
    const struct outcome outcome = against_usual((struct occasion){1, 1, 1, "split", 1.1});
    assert_int_equal(outcome.gate, GATE_PASSED);
    assert_int_equal(outcome.counts[CHANGE_UNDECIDED], 1);
    assert_near(outcome.least_seen, 0.15, 1e-9);
    assert_int_equal(outcome.blind_count, 3 * CASES);
}

TEST(a_speedup_never_fails)
{
    assert_int_equal(against_usual((struct occasion){1, 1, 1, "split", 0.5}).counts[CHANGE_FASTER],
                     1);
    /* Not even for the one row that it passed by. */
    assert_int_equal(against_usual((struct occasion){0.5, 1, 1, "split", 2}).gate, GATE_PASSED);
    assert_int_equal(against_usual((struct occasion){1, 0.5, 1, "kernel", 2}).gate, GATE_PASSED);
}

TEST(rows_that_slow_together_put_the_machine_in_doubt)
{
    const struct occasion slow_host = {1.5, 1, 1}, slow_link = {1, 1.4, 1};
    assert_int_equal(against_usual(slow_host).gate, GATE_NOT_COMPARABLE);
    assert_int_equal(against_usual(slow_host).counts[CHANGE_UNDECIDED], 2 * CASES);
    assert_int_equal(against_usual(slow_link).gate, GATE_NOT_COMPARABLE);
    assert_contains(against_usual(slow_link).note, "10 rows slowed together with other rows");
    assert_int_equal(compare((struct occasion[]){usual, slow_link}, 2, true).counts[CHANGE_SLOWER],
                     CASES);
    assert_int_equal(against_usual((struct occasion){1, 1, 1.4}).counts[CHANGE_SLOWER], CASES);
}

TEST(a_row_that_stands_out_from_them_is_still_slower)
{
    assert_int_equal(against_usual((struct occasion){1.5, 1, 1, "split", 1.2}).gate,
                     GATE_REGRESSION);
    assert_int_equal(against_usual((struct occasion){1, 1.4, 1, "kernel", 1.2}).gate,
                     GATE_REGRESSION);
    assert_int_equal(against_usual((struct occasion){1, 1.4, 1, "split", 1.3}).gate,
                     GATE_REGRESSION);
}

TEST(what_holds_a_row_back_does_not_depend_on_its_name)
{
    static const char *const names[] = {"split", "kernel", "register", "explicit", "mine"};
    FOR_EACH (name, names, COUNT_OF(names)) {
        struct result result = made_up_result();
        struct result_case *c = made_up_case(&result, "copy", "up/from=pinned/to=device", 1e6);
        made_up_ceiling(c, 1000);
        assert_int_equal(row_summary_of(c, made_up_row(c, *name, 1100)).bound, BOUND_LINK);
        assert_int_equal(row_summary_of(c, made_up_row(c, "far", 2100)).bound, BOUND_HOST);
        c = made_up_case(&result, "copy", "inside/from=device/to=device", 1e6);
        made_up_ceiling(c, 1000);
        assert_int_equal(row_summary_of(c, made_up_row(c, *name, 1100)).bound, BOUND_DEVICE);
        result_free(&result);
    }
}

TEST(a_phase_of_kernels_is_limited_by_where_their_input_is)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "layout", "grid", 1e6);
    free(c->rank_by);
    case_set_ranking(c, "kernel");
    struct row *row = made_up_row(c, "mine", 1100);
    made_up_series(row, "kernel", 1000);
    assert_int_equal(row_summary_of(c, row).bound, BOUND_HOST);
    c->input_phase = text_copy("fetch");
    assert_int_equal(row_summary_of(c, row).bound, BOUND_LINK);
    made_up_series(row, "fetch", 100);
    assert_int_equal(row_summary_of(c, row).bound, BOUND_DEVICE);
    result_free(&result);
}

/* One row moves by 30% between the first runs, and not at all between the last `quiet`. */
static struct outcome after_unrest(size_t quiet, double factor)
{
    struct occasion runs[21];
    for (size_t i = 0; i < 20; i++)
        runs[i] = i + quiet < 20 ? (struct occasion){1, 1, 1, "split", i % 2 ? 0.85 : 1.15} : usual;
    runs[20] = (struct occasion){1, 1, 1, "split", factor};
    return compare(runs, COUNT_OF(runs), false);
}

TEST(recent_baselines_give_a_row_its_noise)
{
    assert_int_equal(after_unrest(0, 1.3).gate, GATE_PASSED);
    assert_true(after_unrest(0, 1.3).least_seen > 0.5);
    assert_int_equal(after_unrest(0, 2).gate, GATE_REGRESSION);
    assert_int_equal(after_unrest(5, 1.15).gate, GATE_REGRESSION);
}

TEST(the_slowdown_that_a_row_says_it_sees_is_the_least_that_is_caught)
{
    const struct outcome outcome = after_unrest(0, 1.4);
    const double least = 1.4 / outcome.ratio.median * (1 + outcome.least_seen);
    assert_string_equal(outcome.id, "up/count=0/split");
    assert_int_equal(after_unrest(0, least * 0.999).gate, GATE_PASSED);
    assert_int_equal(after_unrest(0, least * 1.001).gate, GATE_REGRESSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slow_row_comes_first),
        cmocka_unit_test(only_rows_that_wait_for_the_machine_have_a_floor),
        cmocka_unit_test(a_speedup_never_fails),
        cmocka_unit_test(rows_that_slow_together_put_the_machine_in_doubt),
        cmocka_unit_test(a_row_that_stands_out_from_them_is_still_slower),
        cmocka_unit_test(what_holds_a_row_back_does_not_depend_on_its_name),
        cmocka_unit_test(a_phase_of_kernels_is_limited_by_where_their_input_is),
        cmocka_unit_test(recent_baselines_give_a_row_its_noise),
        cmocka_unit_test(the_slowdown_that_a_row_says_it_sees_is_the_least_that_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
