#include "base/random.h"
#include "tests/support/emulated.h"
#include "tests/support/measuring.h"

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

TEST(the_library_is_called_on_rows_and_boxes_as_such)
{
    struct rig rig;
    rig_open(&rig, &copy_suite,
             "'strategies': ['indexed', 'boxes'], 'params': ["
             "{'count': 600, 'size': 40, 'from': 'pinned'},"
             "{'count': 600, 'size': 40, 'from': 'pinned', 'from_layout': 'strided'},"
             "{'count': 600, 'size': 40, 'from': 'pinned', 'to_layout': 'shuffled', "
             " 'pieces': 'changing'},"
             "{'count': 600, 'size': 40, 'from': 'pinned', 'spread': '50%%'},"
             "{'faces': 'all', 'size': 4, 'from': 'device', 'to': 'pinned'}]");
    static const bool runs[][2] = {{1, 0}, {1, 1}, {1, 0}, {0, 0}, {0, 1}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        rig_measure(&rig, i);
        for (size_t k = 0; k < 2; k++) {
            const char *name = k ? "boxes" : "indexed";
            if (runs[i][k])
                assert_near(row_counter(rig_expect(&rig, name, ROW_OK, NULL), "copies"), 1, 0);
            else
                rig_expect(&rig, name, ROW_SKIPPED, "needs pieces of one size");
        }
    }
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_cases_are_right_in_every_strategy),
        cmocka_unit_test(two_allocations_that_touch_are_never_joined),
        cmocka_unit_test(the_library_is_called_on_rows_and_boxes_as_such),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
