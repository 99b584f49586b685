#include "base/random.h"
#include "suites/copy/mover.h"
#include "suites/copy/ring.h"
#include "tests/support/emulated.h"
#include "tests/support/measuring.h"

#include <stdlib.h>

enum { ALIGNMENTS = 16, PAIRS = ALIGNMENTS * ALIGNMENTS };

/* One launch, with a move for each pair of alignments. */
static void expect_moves(size_t bytes, bool reads_host)
{
    const size_t room = size_round_up(bytes + ALIGNMENTS, ALIGNMENTS) + ALIGNMENTS,
                 total = PAIRS * room;
    char *from = (char *)new_pinned(total), *to = (char *)new_pinned(total);
    struct move *table = (void *)new_pinned(PAIRS * sizeof *table);
    char *expected = memory_new(total, 1);
    for (size_t i = 0; i < total; i++)
        from[i] = (char)(random_at(bytes, i) | 1);
    for (size_t pair = 0; pair < PAIRS; pair++) {
        const size_t to_at = pair * room + pair / ALIGNMENTS,
                     from_at = pair * room + pair % ALIGNMENTS;
        table[pair] = move_make(to + to_at, from + from_at, bytes);
        memcpy(expected + to_at, from + from_at, bytes);
    }
    assert_ok(launch_moves(table, PAIRS, PAIRS * bytes, reads_host, false, NULL));
    assert_ok(cudaDeviceSynchronize());
    assert_int_equal(memcmp(to, expected, total), 0);
    free(expected);
}

TEST(the_kernel_moves_any_size_between_any_alignments)
{
    static const size_t sizes[] = {
        1, 2, 15, 16, 17, 31, 33, 127, 255, 256, 257, 511, 513, 2049, MOVE_MAX_BYTES};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
        expect_moves(sizes[i / 2], i % 2);
}

TEST(random_cases_are_right_in_every_strategy)
{
    static const char *const sides[] = {"'from': 'pageable'", "'from': 'pinned'",
                                        "'from': 'device'", "'from': 'device', 'to': 'pageable'",
                                        "'from': 'device', 'to': 'pinned'"};
    static const char *const layouts[] = {"shuffled", "contiguous", "strided", "separate"};
    uint32_t verified = 0, planned = 0;
    for (size_t seed = 0; seed < 80; seed++) {
        const size_t size = random_at(seed, 0) % (seed % 7 ? 700 : 40000);
        struct rig rig;
        rig_open(
            &rig, &copy_suite,
            "'params': {%s, 'from_layout': '%s', 'to_layout': '%s', 'size': %zu, 'count': %zu, "
            "'spread': '%zu%%', 'run': %zu, 'gap': %zu, 'threads': 2}",
            sides[seed % 5], layouts[seed / 5 % 4], layouts[seed / 20], size,
            1 + random_at(seed, 1) % 12, random_at(seed, 2) % 3 * 50, 1 + random_at(seed, 3) % 4,
            random_at(seed, 4) % 20);
        rig_measure(&rig, 0);
        for (size_t i = 0; i < rig.c.row_count; i++) {
            const struct row *row = &rig.c.rows[i];
            if (row->status != ROW_SKIPPED)
                verified |= (uint32_t)rig_expect(&rig, row->name, ROW_OK, NULL)->verified << i;
        }
        /* A list is no grid. */
        planned = ((1U << rig.c.row_count) - 1) & ~(1U << (case_row(&rig.c, "3d") - rig.c.rows));
        rig_close(&rig);
    }
    assert_int_equal(verified, planned);
}

TEST(two_allocations_that_touch_are_never_joined)
{
    struct rig rig;
    rig_open(&rig, &copy_suite,
             "'strategies': ['merged', 'merged-blind'], 'params': {'count': 2, 'size': 1024, "
             "'from': 'pinned', 'from_layout': ['separate', 'contiguous']}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "merged-blind", ROW_SKIPPED, "refuses a copy across two allocations");
    assert_near(row_counter(rig_expect(&rig, "merged", ROW_OK, NULL), "copies"), 2, 0);
    rig_measure(&rig, 1);
    rig_expect(&rig, "merged-blind", ROW_OK, NULL);
    assert_near(row_counter(rig_expect(&rig, "merged", ROW_OK, NULL), "copies"), 1, 0);
    rig_close(&rig);
}

/* The ceiling's buffer, which is not the strategy's. */
static size_t pinned_before;

static bool pipeline_watched(struct trial *t)
{
    pinned_before = emulator_counters().pinned_bytes;
    return run_strategy(t, &copy_suite, "pipeline");
}

TEST(the_pipeline_wraps_its_ring_in_both_directions)
{
    static const char *const sides[] = {"'to': 'device'", "'from': 'device', 'to': 'pageable'"};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct rig rig;
        rig_open(
            &rig, suite_with(&copy_suite, pipeline_watched),
            "'params': {%s, 'count': 3, 'size': %zu, 'threads': 2, 'from_layout': 'contiguous'}",
            sides[i], RING_MOST_BYTES / 3 + 100001);
        rig_measure(&rig, 0);
        rig_expect(&rig, "own", ROW_OK, NULL);
        assert_int_equal(emulator_counters().peak_pinned_bytes - pinned_before, RING_MOST_BYTES);
        rig_close(&rig);
    }
    assert_true(RING_MOST_BYTES + MOVER_MOST_BYTES <= 64 * MIB);
}

static bool move_with_a_short_table(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    struct mover mover;
    if (!mover_open(t, &mover, 6))
        return false;
    while (trial_next(t)) {
        mover_start(&mover);
        if (!mover_add(t, &mover, job->pieces, job->count) || !mover_launch(t, &mover))
            return false;
        trial_count(t, COPY_COPIES, (double)mover.launches);
    }
    return true;
}

TEST(a_full_table_of_moves_is_used_again)
{
    struct rig rig;
    rig_open(&rig, suite_with(&copy_suite, move_with_a_short_table),
             "'params': {'count': 30, 'size': 99, 'from': 'pinned'}");
    rig_measure(&rig, 0);
    assert_near(row_counter(rig_expect(&rig, "own", ROW_OK, NULL), "copies"), 5, 0); /* of 7 rows */
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EMULATED_TEST(the_kernel_moves_any_size_between_any_alignments),
        cmocka_unit_test(random_cases_are_right_in_every_strategy),
        cmocka_unit_test(two_allocations_that_touch_are_never_joined),
        cmocka_unit_test(the_pipeline_wraps_its_ring_in_both_directions),
        cmocka_unit_test(a_full_table_of_moves_is_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
