/* The measuring loop, on a suite that does nothing and a clock that only the strategies move. */
#include "analysis/pair.h"
#include "base/memory.h"
#include "base/random.h"
#include "measure/trial_state.h"
#include "measure/workload.h"
#include "tests/emulator/emulator.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

#include <string.h>
#include <time.h>

enum { TOYS = 3, MOST_TURNS = 1000 };

static struct script {
    double piece_us[TOYS], noise; /* a turn is slower by up to this share */
    double start_us;              /* of the very first turn */
    double cold_us;               /* is added to the two iterations after a reset or a check */
    size_t fatal_pieces;          /* the second toy ends the context in a case of this size */
    bool loses_context_at_the_end, paired;
} script;

static int64_t now_ns;
static char turns[MOST_TURNS + 1];
static size_t turn_count, most_pieces[TOYS], cold_iterations;
static size_t spots, spots_after_audits;

/* Takes the C library's place in this program, so that the machine's load changes nothing. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's are reserved
int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    now_ns++;
    *time = (struct timespec){now_ns / 1000000000, now_ns % 1000000000};
    return 0;
}

static bool play(struct trial *t, size_t toy)
{
    const size_t pieces = *(size_t *)trial_job(t);
    most_pieces[toy] = size_max(most_pieces[toy], pieces);
    assert_true(turn_count < MOST_TURNS);
    now_ns += turn_count ? 0 : (int64_t)(script.start_us * 1000);
    turns[turn_count++] = (char)('a' + toy);
    if (toy == 1 && pieces == script.fatal_pieces)
        emulator_fail_call(1, EMULATOR_STICKY);

    const double slowness = 1 + script.noise * (double)(random_at(1, turn_count) % 1000) / 1000;
    while (trial_next(t)) {
        if (toy != 1)
            trial_phase(t, 0);
        now_ns += (int64_t)(script.piece_us[toy] * (double)pieces * slowness * 1000);
        if (cold_iterations > 0) {
            cold_iterations--;
            now_ns += (int64_t)(script.cold_us * 1000);
        }
    }
    return true;
}

static bool toy_a(struct trial *t)
{
    return play(t, 0);
}

static bool toy_b(struct trial *t)
{
    return play(t, 1);
}

static bool toy_c(struct trial *t)
{
    return play(t, 2);
}

static cudaError_t lose_context(void *unused)
{
    (void)unused;
    emulator_fail_call(1, EMULATOR_STICKY);
    return cudaDeviceSynchronize();
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    (void)seed;
    *(size_t *)trial_job(t) = (size_t)values->number;
    if (script.loses_context_at_the_end)
        trial_defer(t, lose_context, NULL);
    return true;
}

static bool check(struct trial *t)
{
    cold_iterations = 2;
    return trial_goes_on(t);
}

static bool reset(struct trial *t, uint64_t seed)
{
    (void)seed;
    return check(t);
}

static bool spot(struct trial *t, uint64_t chance)
{
    (void)chance;
    spots++;
    spots_after_audits += t->audit.previous == AUDIT_WHOLE;
    return true;
}

static struct footprint footprint(const struct value *values)
{
    return (struct footprint){.payload = (size_t)values->number};
}

static const struct suite toy_suite = {
    .name = "toy",
    .params =
        (const struct param[]){{"count", PARAM_COUNT, "1", "", 1, 1000000, .counts_pieces = true},
                               {NULL}},
    .strategies =
        (const struct strategy[]){{"a", "", toy_a}, {"b", "", toy_b}, {"c", "", toy_c}, {NULL}},
    .phases = (const struct phase[]){{"work", ""}, {NULL}},
    .counters = (const struct counter[]){{NULL}},
    .footprint = footprint,
    .workload = &(const struct workload){sizeof(size_t), prepare, .reset = reset, .check = check,
                                         .spot = spot, .check_spot = trial_goes_on},
};

/* As `--against` makes it: "b" is the older build of "a". */
static const struct strategy paired_toys[] = {{"a", "", toy_a, .base = &paired_toys[1]},
                                              {"b", "", toy_b, .opt_in = true, .is_base = true},
                                              {"c", "", toy_c},
                                              {NULL}};

static struct rig rig;

static void measure(struct script given, const char *stopping, const char *members)
{
    script = given;
    turn_count = 0;
    memset(turns, 0, sizeof turns);
    memset(most_pieces, 0, sizeof most_pieces);
    static struct suite suite;
    suite = toy_suite;
    suite.strategies = script.paired ? paired_toys : suite.strategies;
    rig_open_measuring(&rig, &suite, stopping, members);
    rig.in_full = true;
    rig.device.emulated = false; /* or no winner would be named */
    rig_measure(&rig, 0);
}

static size_t rounds_of(const char *name)
{
    return row_series(rig_expect(&rig, name, ROW_OK, NULL), "time")->round_count;
}

static int close_rig(void **state)
{
    (void)state;
    rig_close(&rig);
    return 0;
}

static const char *const one_piece = "'params': {'count': 1}";

TEST(every_round_has_each_strategy_once_in_a_new_order)
{
    measure((struct script){{500, 500, 500}}, "'rounds': 60", one_piece);
    assert_int_equal(turn_count, 60 * TOYS);
    size_t places[TOYS][TOYS] = {{0}};
    for (size_t i = 0; i < turn_count; i++) {
        assert_non_null(memchr(turns + i - i % TOYS, 'a' + (int)(i % TOYS), TOYS));
        places[turns[i] - 'a'][i % TOYS]++;
    }
    for (size_t toy = 0; toy < TOYS; toy++)
        for (size_t place = 0; place < TOYS; place++)
            assert_in_range(places[toy][place], 8, 32);
}

TEST(a_pair_takes_its_turns_side_by_side_and_in_balanced_order)
{
    measure((struct script){{5000, 500, 500}, .paired = true}, "'rounds': 40", one_piece);
    size_t leads = 0, pairs = 0;
    for (const char *turn = turns; (turn = strpbrk(turn, "ab")); turn += 2) {
        assert_int_equal(turn[0] + turn[1], 'a' + 'b');
        leads += turn[0] == 'a';
        if (++pairs % 2 == 0)
            assert_int_equal(leads, pairs / 2);
    }
    assert_int_equal(pairs, 40);
}

TEST(a_pair_runs_until_it_is_clear_of_its_threshold_or_the_time_is_up)
{
    measure((struct script){{5000, 500, 500}, .paired = true}, "", one_piece);
    assert_int_equal(rounds_of("a"), 16);
    assert_int_equal(rounds_of("b"), 16);
    assert_int_equal(rounds_of("c"), 6);
    rig_close(&rig);

    measure((struct script){{500, 500, 500}, 0.4, .paired = true}, "", one_piece);
    const size_t scattered = rounds_of("a");
    assert_in_range(scattered, 20, 200);
    assert_true(pair_ratio(&rig.c, &rig.c.rows[0], &rig.c.rows[1]).high <= 1.05);
    rig_close(&rig);

    measure((struct script){{500, 500, 500}, 0.4, .paired = true}, "'max_time': '1ms'", one_piece);
    assert_int_equal(rounds_of("a"), 16);
    assert_false(pair_is_decided(pair_ratio(&rig.c, &rig.c.rows[0], &rig.c.rows[1]), 0.05));
}

TEST(the_hopeless_stop_after_two_rounds_but_never_the_baseline)
{
    measure((struct script){{50000, 50000, 500}}, "'max_time': '100s'", one_piece);
    assert_int_equal(rounds_of("a"), 6);
    assert_int_equal(rounds_of("b"), 2);
    assert_int_equal(rounds_of("c"), 6);
    assert_true(case_row(&rig.c, "b")->outpaced);
    assert_string_equal(rig.c.verdict.repeated.names[0], "c");
    assert_near(rig.c.verdict.speedup.median, 100, 0.1);
    assert_true(rig.c.verdict.precise);
}

TEST(fixed_rounds_are_played_by_all)
{
    measure((struct script){{500, 50000, 1000}}, "'rounds': 11", one_piece);
    assert_int_equal(turn_count, 11 * TOYS);
    assert_false(case_row(&rig.c, "b")->outpaced);
}

TEST(the_beaten_rest_after_nine_rounds_and_the_others_go_on_until_max_time)
{
    measure((struct script){{500, 1000, 500}, .noise = 0.2},
            "'precision': '0.1%', 'max_time': '500ms'", one_piece);
    assert_int_equal(rounds_of("b"), 9);
    assert_false(case_row(&rig.c, "b")->outpaced);
    assert_in_range(rounds_of("a"), 25, 40); /* a trial has twelve iterations */
    assert_int_equal(rounds_of("c"), rounds_of("a"));
    assert_false(rig.c.verdict.precise);
}

TEST(six_rounds_are_played_however_short_the_time)
{
    measure((struct script){{500, 500, 500}, .noise = 0.5}, "'max_time': '1ms'", one_piece);
    assert_int_equal(turn_count, 6 * TOYS);
}

TEST(the_pilot_spares_the_whole_case_a_strategy_that_would_take_too_long)
{
    measure((struct script){{1, 200, 40}}, "'rounds': 1",
            "'strategies': ['b', 'c'], 'params': {'count': 100000}");
    rig_expect(&rig, "b", ROW_SKIPPED, "one iteration is estimated at about 20");
    assert_int_equal(most_pieces[1], 2048);
    assert_int_equal(rounds_of("c"), 1);
    assert_true(rig.sound);
}

TEST(the_pilot_does_not_scale_up_what_happens_once)
{
    measure((struct script){{1, 1, 1}, .start_us = 3e6}, "'rounds': 1",
            "'params': {'count': 100000}");
    rig_expect(&rig, "a", ROW_OK, NULL);
}

TEST(a_strategy_that_ends_the_context_in_the_pilot_is_named)
{
    measure((struct script){{1, 1, 1}, .fatal_pieces = 256}, "'rounds': 1",
            "'params': {'count': 100000}");
    rig_expect(&rig, "b", ROW_FAILED, "cudaErrorLaunchFailure");
    rig_expect(&rig, "c", ROW_SKIPPED, "destroyed the context");
    assert_false(rig.sound);
}

/* A result whose verdict names a row that did not run cannot be read. */
TEST(a_context_lost_in_the_clean_up_leaves_no_winner)
{
    measure((struct script){{1000, 500, 1000}, .loses_context_at_the_end = true}, "'rounds': 6",
            one_piece);
    rig_expect(&rig, "b", ROW_SKIPPED, "destroyed the context");
    assert_int_equal(rig.c.verdict.repeated.count + rig.c.verdict.once.count, 0);
    assert_null(rig.c.verdict.baseline);
    assert_contains(rig.c.verdict.note, "the clean-up failed");
}

TEST(a_strategy_without_the_ranked_phase_is_skipped)
{
    measure((struct script){{1000, 100, 500}}, "'rounds': 6", "'rank_by': 'work'");
    rig_expect(&rig, "b", ROW_SKIPPED, "has no separate work phase");
    assert_string_equal(rig.c.verdict.repeated.names[0], "c");
    assert_near(row_median(case_row(&rig.c, "c"), "work"), 500, 0.1);
}

TEST(the_caches_that_an_audit_flushes_do_not_raise_the_median)
{
    measure((struct script){.piece_us = {500, 1000, 2000}, .cold_us = 100}, "'rounds': 20",
            one_piece);
    for (size_t toy = 0; toy < TOYS; toy++) {
        const struct series *time = row_series(&rig.c.rows[toy], "time");
        FOR_EACH (us, time->rounds, time->round_count)
            assert_true(*us < script.piece_us[toy] + 1);
    }
}

/* Or a strategy that has seen the poison would know of a sample that is never checked. */
TEST(no_spot_check_is_spent_on_an_iteration_that_is_left_out)
{
    spots = spots_after_audits = 0;
    measure((struct script){.piece_us = {500, 500, 500}}, "'rounds': 20", one_piece);
    assert_true(spots >= (size_t)20 * TOYS);
    assert_int_equal(spots_after_audits, 0);
}

#define RIG_TEST(name) cmocka_unit_test_teardown(name, close_rig)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_round_has_each_strategy_once_in_a_new_order),
        RIG_TEST(a_pair_takes_its_turns_side_by_side_and_in_balanced_order),
        RIG_TEST(a_pair_runs_until_it_is_clear_of_its_threshold_or_the_time_is_up),
        RIG_TEST(the_hopeless_stop_after_two_rounds_but_never_the_baseline),
        RIG_TEST(fixed_rounds_are_played_by_all),
        RIG_TEST(the_beaten_rest_after_nine_rounds_and_the_others_go_on_until_max_time),
        RIG_TEST(six_rounds_are_played_however_short_the_time),
        RIG_TEST(the_pilot_spares_the_whole_case_a_strategy_that_would_take_too_long),
        RIG_TEST(the_pilot_does_not_scale_up_what_happens_once),
        RIG_TEST(a_strategy_that_ends_the_context_in_the_pilot_is_named),
        RIG_TEST(a_context_lost_in_the_clean_up_leaves_no_winner),
        RIG_TEST(a_strategy_without_the_ranked_phase_is_skipped),
        RIG_TEST(the_caches_that_an_audit_flushes_do_not_raise_the_median),
        RIG_TEST(no_spot_check_is_spent_on_an_iteration_that_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
