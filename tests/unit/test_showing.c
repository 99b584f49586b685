#include "analysis/ranking.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/markup/glyph.h"
#include "report/tables/terminal.h"
#include "tests/support/made_up.h"
#include "tests/support/showcase.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <time.h>

/* All that the terminal shows, with every run of blanks made one space. Frees the result. */
static char *shown(struct result result, bool full)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    terminal_heading(stream, &result);
    for (size_t first = 0; first < result.case_count; first += sweep_length(&result, first))
        (full ? terminal_benchmark_in_full : terminal_benchmark)(stream, &result, first,
                                                                 sweep_length(&result, first));
    terminal_ending(stream, &result);
    fclose(stream);
    result_free(&result);

    char *joined = memory_new(length + 2, 1), *end = joined;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        assert_in_range(glyph_columns(line), 0, 100);
        for (const char *word; (word = strsep(&line, " "));)
            if (*word)
                end = stpcpy(stpcpy(end, word), " ");
    }
    free(text);
    return joined;
}

TEST(every_shape_is_shown_with_its_findings)
{
    static const char *const parts[] = {
        "one copy: count=1,000, size=1 KiB",
        "strategy time 95% CI event time vs split GB/s of ceiling one-shot kernel",
        "kernel 39.3 us ±0.4% 39.3 us 77.1x 26.1 71% 939 us register",
        ("`kernel` and `register` tie, 77.1x as fast as `split` (95% CI 77.1 to 77.1), at 71% of "
         "the"),
        ("If the job runs only once, `novel` wins; `kernel` wins back its set-up time after 3 "
         "iterations."),
        "16 pack 12.6 us ±0.4% 4.31x 1.30 66% kernel 1.14x batch",
        "`kernel` takes the lead from `pack` between 16 and 64 pieces.",
        "`pipeline` and `novel` overtake `split` between 4 and 16 pieces.",
        ("If the job runs only once, `pack` loses in 2 of 9 cases; it wins back its set-up time "
         "after 18 to 46 iterations."),
        "Skipped: `2d` (the pieces lie at no fixed stride).",
        "size winner time 95% CI vs separate ahead of least memory 256 KiB pool",
        "`separate` reserves 2.00x the memory requested at size=1 MiB + 1: 512 MiB for 256 MiB.",
        "1,023 65,536 pitched 298 us ±0.4% 1.04x 2,703",
        "What the columns mean time: median wall-clock time of one iteration",
        "ahead of: the runner-up",
        "No strategy ran, so there is nothing to compare. Skipped: `managed` and `system` (managed",
    };
    char *text = shown(showcase_result(), false);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(text, parts[i]);
    assert_null(strstr(text, "Warnings"));
    assert_null(strchr(text, '\033'));
    free(text);
}

TEST(in_full_every_case_is_ranked_with_phases_and_counters)
{
    char *text = shown(showcase_result(), true);
    assert_contains(text, "sizes/count=256/size=1048577 strategy time");
    assert_contains(text,
                    "strategy alloc free requested reserved single 162 us 108 us 256 MiB 257 MiB");
    assert_null(strstr(text, "Other crossovers"));
    free(text);
}

TEST(an_emulated_run_is_labelled_and_judges_nothing)
{
    static const char *const judgements[] = {" wins", " tie",  "overtake",
                                             "GB/s",  "repay", "vs split"};
    struct result result = showcase_result();
    made_up_environment(&result, "emulated", "true");
    char *text = shown(result, true);
    assert_contains(text, "Emulated device, not a GPU");
    assert_contains(text, "line copy: size=1 KiB These times are emulated.");
    for (size_t i = 0; i < COUNT_OF(judgements); i++)
        assert_null(strstr(text, judgements[i]));
    free(text);
}

TEST(doubts_and_failures_are_said)
{
    struct result result = made_up_result();
    result.complete = false;
    made_up_environment(&result, "throttling", "[\"power cap\", \"heat\"]");
    made_up_environment(&result, "other_processes", "2");
    struct result_case *c = made_up_case(&result, "copy", "b", 1024);
    made_up_row(c, "quick", 10);
    struct row *slow = made_up_row(c, "slow", 100);
    slow->outpaced = true;
    slow->series->round_count = 2;
    row_reject(made_up_row(c, "broken", 1), ROW_FAILED, "byte 7 is wrong");
    made_up_decide(&result);
    c->verdict.precise = false;
    c->verdict.note = text_copy("mind the gap");

    static const char *const parts[] = {
        "slow 100 us * ",
        "* clearly slower than the best, so measured only briefly",
        "`quick` wins, 10.0x as fast as the runner-up `slow`.",
        "Note: mind the gap.",
        "`broken` failed: byte 7 is wrong.",
        "The run is incomplete",
        "1 row failed.",
        "throttled during the run: power cap, heat.",
        "2 other processes",
        "not reached in 1 of 1 cases (b). The verdicts are still valid",
    };
    char *text = shown(result, false);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(text, parts[i]);
    free(text);
}

static void assert_shows(struct result result, const char *part)
{
    char *text = shown(result, false);
    assert_contains(text, part);
    free(text);
}

TEST(only_a_tie_is_left_open_by_scatter)
{
    struct result result = made_up_result();
    static const char *const ids[] = {"won", "tied"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        struct result_case *c = made_up_case(&result, "copy", ids[i], 1024);
        made_up_row(c, "one", 10);
        made_up_row(c, "other", i ? 10 : 20);
    }
    made_up_decide(&result);
    result.cases[0].verdict.precise = result.cases[1].verdict.precise = false;
    char *text = shown(result, false);
    assert_contains(text, "in 2 of 2 cases. The winners that are named are still valid");
    assert_contains(text, "may find a winner in 1 of them (tied).");
    free(text);
}

TEST(a_row_that_rested_is_compared_over_the_rounds_it_ran)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1024);
    made_up_row(c, "rested", 40);
    made_up_row(c, "quick", 20);
    made_up_ceiling(c, 10);
    /* The machine then slows threefold, for most of the rounds. */
    for (int i = 0; i < 2 * MADE_UP_ROUNDS; i++) {
        row_add_round(&c->rows[1], "time", 60);
        row_add_round(c->ceiling, "time", 30);
    }
    made_up_decide(&result);
    assert_float_equal(ranking_share_of_ceiling(c, &c->rows[0]), 0.25, 1e-6);
    char *text = shown(result, false);
    assert_contains(text, "quick 60.0 us ±67% 20.0 us 2.00x† 0.0171 50%");
    assert_contains(text, "† Compared round by round while both ran");
    assert_contains(text, "at 25% of the ceiling (compared round by round)");
    free(text);
}

TEST(a_ratio_under_one_reads_as_slower)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "alloc", "b", 1024);
    made_up_row(c, "a", 10);
    made_up_row(c, "b", 10.01);
    made_up_row(c, "c", 780);
    made_up_decide(&result);
    char *text = shown(result, false);
    assert_contains(text,
                    "b 10.0 us ±0.4% 10.0 us 1.00x 10.0 us c 780 us ±0.4% 780 us 78.0x slower");
    assert_null(strstr(text, "†"));
    free(text);
}

/* `a` and `b` tie in both cases, and `c` with them unless it is slower. */
static struct result tied(double c_us)
{
    struct result result = made_up_result();
    for (int i = 0; i < 2; i++) {
        struct result_case *c = made_up_case(&result, "copy", i ? "b/count=2" : "b/count=1", 1024);
        made_up_row(c, "c", i ? c_us : 10);
        made_up_row(c, "a", 10);
        made_up_row(c, "b", 10);
    }
    made_up_decide(&result);
    return result;
}

TEST(a_case_in_which_one_is_beaten_is_no_tie)
{
    assert_shows(tied(10), "Every case is a tie.");
    assert_shows(tied(11), "No case has a sole winner. `a` and `b` are never beaten. The largest "
                           "speed-up over `c` is 1.10x");
}

TEST(a_tie_with_the_baseline_claims_no_margin)
{
    struct result result = made_up_result();
    struct result_case *c = made_up_case(&result, "copy", "b", 1024);
    made_up_row(c, "a", 10);
    made_up_row(c, "b", 10.1);
    made_up_row(c, "c", 20);
    made_up_decide(&result);
    assert_shows(result, "`a` and `b` tie. ");
}

TEST(a_strategy_without_a_rival_wins_nothing)
{
    for (int cases = 1; cases <= 4; cases += 3) {
        char *text = shown(showcase_rivalled_from(cases, cases), true);
        assert_contains(text, "Only `a` ran. Skipped");
        assert_null(strstr(text, "wins"));
        assert_null(strstr(text, "1.00x"));
        free(text);
    }
    assert_shows(showcase_rivalled_from(1, 4), "1 1 B only a 20.0 us ±0.4% 0.0500 1 2 B b 10.0 us");
    assert_shows(showcase_rivalled_from(1, 4), "Only `a` ran at count=1, size=1 B.");
    assert_shows(showcase_rivalled_from(3, 4),
                 "`b` wins 1 of 4 cases. The largest speed-up over `a` is 2.00x, "
                 "by `b` at count=2, size=2 B. Only `a` ran in 3 of 4 cases.");
}

/* Three rows run in each case, and the first `uploaders` have the phase that it is ranked on. */
static struct result ranked_on_upload(size_t uploaders, int cases)
{
    static const char *const names[] = {"a", "b", "c"};
    struct result result = made_up_result();
    for (int i = 0; i < cases; i++) {
        struct result_case *c = made_up_case(&result, "managed", i ? "b/count=2" : "b/count=1", 0);
        free(c->rank_by);
        c->rank_by = text_copy("upload");
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            struct row *row = made_up_row(c, names[j], 20);
            if (j < uploaders)
                made_up_series(row, "upload", 5);
        }
    }
    made_up_decide(&result);
    return result;
}

TEST(a_row_that_lacks_the_ranked_phase_has_not_lost)
{
    for (int cases = 1; cases <= 2; cases++) {
        assert_shows(ranked_on_upload(0, cases),
                     "No verdict: no strategy has a measured upload time.");
        assert_shows(ranked_on_upload(1, cases), "Only `a` has a measured upload time.");
    }
    assert_shows(ranked_on_upload(2, 2), "vs a 1 a = b 5.00 us ±0.4% 1.00x 2 a = b");
}

/* A pool's requested and reserved bytes in three cases. */
static struct result pooled(const double requested[3], const double reserved[3])
{
    struct result result = made_up_result();
    for (size_t i = 0; i < 3; i++) {
        char *id = text_format("b/count=%zu", i + 1);
        struct row *row = made_up_row(made_up_case(&result, "alloc", id, requested[i]), "pool", 9);
        row_set_counter(row, "requested_bytes", requested[i]);
        row_set_counter(row, "reserved_bytes", reserved[i]);
        free(id);
    }
    made_up_decide(&result);
    return result;
}

TEST(a_first_block_does_not_hide_other_waste)
{
    assert_shows(
        pooled((double[]){4 * KIB, MIB, 64 * MIB}, (double[]){32 * MIB, 32 * MIB, 128 * MIB}),
        "`pool` reserves at least 32 MiB, even for 4 KiB. "
        "`pool` reserves 2.00x the memory requested at count=3");
}

TEST(waste_that_cases_share_is_not_laid_on_one)
{
    const double requested[] = {MIB, MIB, MIB};
    assert_shows(pooled(requested, (double[]){32 * MIB, 32 * MIB, 32 * MIB}),
                 "32.0x the memory requested: 32 MiB for 1 MiB.");
    assert_shows(pooled(requested, (double[]){MIB, 32 * MIB, 32 * MIB}),
                 "32.0x the memory requested in 2 of 3 cases: 32 MiB for 1 MiB.");
}

/* The lead changes at every step and every skip has a reason of its own. */
static double cpu_seconds_to_show(int cases)
{
    struct result result = made_up_result();
    for (int i = 0; i < cases; i++) {
        char *id = text_format("b/count=%d/size=%d", i / 2, i % 2);
        struct result_case *c = made_up_case(&result, "copy", id, 1024);
        made_up_row(c, "a", 20);
        made_up_row(c, "b", i / 2 % 2 ? 10 : 30);
        row_reject(made_up_row(c, "c", 1), ROW_SKIPPED, id);
        free(id);
    }
    made_up_decide(&result);
    const clock_t start = clock();
    char *text = shown(result, false);
    assert_contains(text, "Other crossovers");
    free(text);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

TEST(the_time_to_show_a_sweep_is_not_quadratic)
{
    assert_true(cpu_seconds_to_show(8000) < 64 * cpu_seconds_to_show(500));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_shown_with_its_findings),
        cmocka_unit_test(in_full_every_case_is_ranked_with_phases_and_counters),
        cmocka_unit_test(an_emulated_run_is_labelled_and_judges_nothing),
        cmocka_unit_test(doubts_and_failures_are_said),
        cmocka_unit_test(only_a_tie_is_left_open_by_scatter),
        cmocka_unit_test(a_row_that_rested_is_compared_over_the_rounds_it_ran),
        cmocka_unit_test(a_ratio_under_one_reads_as_slower),
        cmocka_unit_test(a_case_in_which_one_is_beaten_is_no_tie),
        cmocka_unit_test(a_tie_with_the_baseline_claims_no_margin),
        cmocka_unit_test(a_strategy_without_a_rival_wins_nothing),
        cmocka_unit_test(a_row_that_lacks_the_ranked_phase_has_not_lost),
        cmocka_unit_test(a_first_block_does_not_hide_other_waste),
        cmocka_unit_test(waste_that_cases_share_is_not_laid_on_one),
        cmocka_unit_test(the_time_to_show_a_sweep_is_not_quadratic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
