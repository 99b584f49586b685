/* Copy jobs as applications have them: changing lists, files, fresh pages and the faces of grids.
 */
#include "base/text.h"
#include "measure/arena.h"
#include "measure/host.h"
#include "suites/copy/job.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <sys/mman.h>

static bool copy_list(struct trial *t, const struct piece *pieces, size_t count)
{
    FOR_EACH (piece, pieces, count)
        CHECK(cudaMemcpyAsync(piece->to, piece->from, piece->bytes, cudaMemcpyDefault,
                              trial_stream(t)));
    return true;
}

static void expect_of(bool (*run)(struct trial *), const char *params, enum row_status status,
                      const char *reason)
{
    struct rig rig;
    rig_open(&rig, suite_with(&copy_suite, run), "'params': {%s}", params);
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        rig_measure(&rig, i);
        rig_expect(&rig, "own", status, reason);
    }
    rig_close(&rig);
}

TEST(every_strategy_is_right_or_says_why_it_cannot_serve)
{
    static const struct {
        const char *params, *serves, *declines, *reason;
    } jobs[] = {
        {"'count': 9, 'size': 300, 'spread': '50%', 'run': 2, 'pieces': 'changing', 'to_layout': "
         "['shuffled', 'contiguous', 'separate']",
         "register", "graph", "change in every iteration"},
        {"'count': 2, 'size': 64, 'pieces': 'changing', 'from': 'device', 'to': 'pinned'", "kernel",
         "2d", "fixed stride"},
        {"'count': 5, 'size': 3000, 'from': 'file', 'cache': ['warm', 'cold'], 'pieces': ['fixed', "
         "'changing']",
         "register", "kernel", "cannot access"},
        {"'count': 5, 'size': 3000, 'from': 'device', 'to': 'pageable', 'to_pages': 'fresh', "
         "'to_layout': ['shuffled', 'separate']",
         "pipeline", "register", "cannot be pinned"},
        {"'count': 4, 'size': 500, 'duplex': 'yes', 'from': ['pageable', 'pinned', 'device']",
         "graph", "3d", "needs the faces"},
        {"'faces': 'all', 'width': 5, 'height': 4, 'depth': 3, 'size': 3, 'halo': [1, 2], 'from': "
         "['pinned', 'device'], 'duplex': 'yes'",
         "3d", "2d", "fixed stride"},
        {"'faces': ['x', 'y', 'z'], 'width': 5, 'height': 4, 'depth': 3, 'size': 4, 'halo': [1, "
         "3], 'from': 'file'",
         "2d", "kernel", "cannot access"},
    };
    FOR_EACH (job, jobs, COUNT_OF(jobs)) {
        struct rig rig;
        rig_open(&rig, &copy_suite, "'params': {%s, 'threads': 2}", job->params);
        for (size_t i = 0; i < rig.plan.case_count; i++) {
            rig_measure(&rig, i);
            FOR_EACH (row, rig.c.rows, rig.c.row_count)
                if (row->status != ROW_SKIPPED)
                    rig_expect(&rig, row->name, ROW_OK, NULL);
            rig_expect(&rig, job->serves, ROW_OK, NULL);
            rig_expect(&rig, job->declines, ROW_SKIPPED, job->reason);
        }
        rig_close(&rig);
    }
}

enum { LISTED = 16 };

static bool insists_on_new_lists(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    struct piece last[LISTED] = {0};
    while (trial_next(t)) {
        if (memcmp(last, job->pieces, sizeof last) == 0)
            return trial_fail(t, "the same list again");
        memcpy(last, job->pieces, sizeof last);
        if (!copy_list(t, job->pieces, LISTED))
            return false;
    }
    return true;
}

static bool keeps_its_first_list(struct trial *t)
{
    struct piece kept[LISTED] = {0};
    while (trial_next(t)) {
        if (!kept->bytes)
            memcpy(kept, ((struct copy_job *)trial_job(t))->pieces, sizeof kept);
        if (!copy_list(t, kept, LISTED))
            return false;
    }
    return true;
}

TEST(each_use_of_changing_pieces_brings_a_list_that_must_be_read)
{
    static const char fixed[] = "'count': 16", changing[] = "'count': 16, 'pieces': 'changing'";
    expect_of(insists_on_new_lists, changing, ROW_OK, NULL);
    expect_of(insists_on_new_lists, fixed, ROW_FAILED, "the same list again");
    expect_of(keeps_its_first_list, changing, ROW_FAILED, "wrong data");
    expect_of(keeps_its_first_list, fixed, ROW_OK, NULL);
}

static size_t extra_bytes;

static bool insists_on_fresh_pages(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    while (trial_next(t)) {
        struct piece piece = job->pieces[0];
        unsigned char resident;
        assert_int_equal(mincore(piece.to - (uintptr_t)piece.to % host_page_bytes(), 1, &resident),
                         0);
        if (resident & 1)
            return trial_fail(t, "written before");
        piece.bytes += extra_bytes;
        if (!copy_list(t, &piece, 1))
            return false;
    }
    return true;
}

TEST(fresh_pages_are_new_in_every_use_and_still_guarded)
{
#define DOWNLOAD "'count': 1, 'size': 9000, 'from': 'device', 'to': 'pageable'"
    expect_of(insists_on_fresh_pages, DOWNLOAD ", 'to_pages': 'fresh'", ROW_OK, NULL);
    expect_of(insists_on_fresh_pages, DOWNLOAD, ROW_FAILED, "written before");
    extra_bytes = 4;
    expect_of(insists_on_fresh_pages, DOWNLOAD ", 'to_pages': 'fresh'", ROW_FAILED,
              "outside the pieces");
}

/* Linux lists each mapping with its rights, its file, and how much of it is in the page tables. */
static bool insists_on_an_unread_file(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    char *start = text_format("%zx-", (size_t)job->from.blocks->base), line[512] = "",
         mapping[512] = "";
    FILE *maps = fopen("/proc/self/smaps", "r");
    assert_non_null(maps);
    while (!(*mapping && strstr(line, "Rss:")) && fgets(line, sizeof line, maps))
        if (strstr(line, start) == line)
            memcpy(mapping, line, sizeof line);
    fclose(maps);
    free(start);
    assert_contains(mapping, " r--s ");
    assert_contains(mapping, "gpubench");
    assert_contains(line, " 0 kB");
    return run_strategy(t, &copy_suite, "split");
}

TEST(each_trial_finds_the_file_newly_mapped)
{
    struct rig rig;
    rig_open_measuring(&rig, suite_with(&copy_suite, insists_on_an_unread_file), "'rounds': 2",
                       "'params': {'count': 3, 'size': 9000, 'from': 'file'}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "own", ROW_OK, NULL);
    rig_close(&rig);
}

enum { WIDTH = 7, HEIGHT = 6, DEPTH = 5, HALO = 2, ELEMENT = 3 };
#define GRID "'width': 7, 'height': 6, 'depth': 5, 'halo': 2, 'size': 3"

/* Walks the grid element by element, as an application's own loops would. */
static bool packs_six_faces_by_hand(struct trial *t)
{
    static const size_t extent[] = {WIDTH, HEIGHT, DEPTH};
    const struct copy_job *job = trial_job(t);
    const bool up = copy_is_upload(job);
    while (trial_next(t)) {
        struct piece first = job->pieces[0];
        for (size_t face = 0, packed = 0; face < 6; face++) {
            for (size_t i = 0; i < (size_t)WIDTH * HEIGHT * DEPTH; i++) {
                const size_t place[] = {i % WIDTH, i / WIDTH % HEIGHT, i / WIDTH / HEIGHT};
                const size_t axis = face / 2;
                if ((face % 2 ? extent[axis] - 1 - place[axis] : place[axis]) >= HALO)
                    continue;
                const struct piece element = {first.to + (up ? i : packed) * ELEMENT,
                                              first.from + (up ? packed : i) * ELEMENT,
                                              ELEMENT + extra_bytes};
                if (!copy_list(t, &element, 1))
                    return false;
                packed++;
            }
        }
    }
    return true;
}

TEST(the_faces_are_those_of_the_grid_and_its_inside_is_guarded)
{
    extra_bytes = 0;
    expect_of(packs_six_faces_by_hand, GRID ", 'faces': 'all', 'from': ['pinned', 'device']",
              ROW_OK, NULL);
    extra_bytes = 1;
    expect_of(packs_six_faces_by_hand, GRID ", 'faces': 'all', 'from': 'pinned'", ROW_FAILED,
              "wrong data");

    static const double elements[] = {60, 70, 84, 428}, pieces[] = {30, 5, 1, 72};
    struct rig rig;
    rig_open(&rig, &copy_suite,
             "'strategies': ['split'], 'params': {" GRID ", 'faces': ['x', 'y', 'z', 'all']}");
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        rig_measure(&rig, i);
        assert_near(rig.c.bytes, elements[i] * ELEMENT, 0);
        assert_near(row_counter(rig.c.rows, "copies"), pieces[i], 0);
        assert_null(case_param(&rig.c, "count"));
    }
    rig_close(&rig);
}

/* In so small a grid, nearly every byte that an audit changes lies on an edge. */
TEST(faces_that_overlap_pass_the_audits)
{
    struct rig rig;
    rig_open_measuring(&rig, &copy_suite, "'rounds': 8",
                       "'strategies': ['3d'], 'params': {'faces': 'all', 'width': 3, 'height': 3, "
                       "'depth': 3, 'size': 4, 'from': 'pinned', 'duplex': ['no', 'yes']}");
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        rig_measure(&rig, i);
        rig_expect(&rig, "3d", ROW_OK, NULL);
    }
    rig_close(&rig);
}

TEST(merging_before_the_batch_call_leaves_one_copy_for_each_run)
{
    if (CUDART_VERSION < 12080)
        skip();
    struct rig rig;
    rig_open(&rig, &copy_suite,
             "'strategies': ['merged-batch', 'batch-overlap'], "
             "'params': {'count': 2100, 'size': 8, 'run': 2, 'from': 'pinned'}");
    rig_measure(&rig, 0);
    assert_near(row_counter(rig_expect(&rig, "merged-batch", ROW_OK, NULL), "copies"), 1050, 0);
    assert_near(row_counter(rig_expect(&rig, "batch-overlap", ROW_OK, NULL), "copies"), 2100, 0);
    rig_close(&rig);
}

TEST(a_batch_of_mixed_short_pieces_stays_within_what_the_driver_takes)
{
    if (CUDART_VERSION < 12080)
        skip();
    struct rig rig;
    rig_open(
        &rig, &copy_suite,
        "'strategies': ['batch'], 'params': {'count': 600, 'size': '12KiB', 'spread': '50%%'}");
    rig_measure(&rig, 0);
    assert_near(row_counter(rig_expect(&rig, "batch", ROW_OK, NULL), "copies"), 600, 0);
    rig_close(&rig);
}

TEST(nor_does_an_odd_piece_join_a_long_batch_of_equal_ones)
{
    if (CUDART_VERSION < 12080)
        skip();
    char *sizes = NULL;
    for (int i = 0; i < 200; i++)
        text_append(&sizes, "24576, ");
    struct rig rig;
    rig_open(&rig, &copy_suite,
             "'strategies': ['batch', 'merged-batch'], 'params': {'sizes': [%s 100], 'gap': 64}",
             sizes);
    rig_measure(&rig, 0);
    assert_near(row_counter(rig_expect(&rig, "batch", ROW_OK, NULL), "copies"), 201, 0);
    assert_near(row_counter(rig_expect(&rig, "merged-batch", ROW_OK, NULL), "copies"), 201, 0);
    rig_close(&rig);
    free(sizes);
}

/* The same copies, listed backwards in every other use: whatever a strategy had worked out about
 * offsets and contiguity beforehand is then wrong. */
static bool settle_backwards(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    for (struct piece *a = job->pieces, *b = a + job->count - 1; a < b; a++, b--) {
        const struct piece piece = *a;
        *a = *b;
        *b = piece;
    }
    return copy_workload.settle(t);
}

TEST(staged_copies_read_the_list_on_the_clock)
{
    struct workload workload = copy_workload;
    struct suite suite = copy_suite;
    workload.settle = settle_backwards;
    workload.spot = NULL;
    suite.workload = &workload;
    struct rig rig;
    rig_open(&rig, &suite,
             "'strategies': ['pack', 'pipeline'], 'params': [{'sizes': [10, 70000, 300]}, "
             "{'sizes': [10, 70000, 300], 'from': 'device', 'to': 'pageable', 'from_layout': "
             "'contiguous'}]");
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        rig_measure(&rig, i);
        rig_expect(&rig, "pack", ROW_OK, NULL);
        rig_expect(&rig, "pipeline", ROW_OK, NULL);
    }
    rig_close(&rig);
}

TEST(no_strategy_leaves_anything_in_the_job_for_the_next_trial)
{
    static const char *const members[] = {
        "'params': {'count': 3}",
        "'strategies': ['pipeline'], 'params': {'count': 1, 'size': '4MiB', 'threads': 2}"};
    FOR_EACH (text, members, COUNT_OF(members)) {
        struct rig rig;
        struct arena arena;
        rig_open(&rig, &copy_suite, "%s", *text);
        assert_true(arena_open(&arena, &rig.device, &copy_suite, rig.plan.cases->values, 1));
        char before[sizeof(struct copy_job)];
        memcpy(before, arena.job, sizeof before);
        FOR_EACH (strategy, rig.plan.cases->strategies.items, rig.plan.cases->strategies.count) {
            struct trial t;
            trial_run(&t, &arena, TRIAL_PILOT, *strategy);
            assert_int_not_equal(t.status, ROW_FAILED);
            assert_memory_equal(before, arena.job, sizeof before);
        }
        assert_true(arena_close(&arena, &(struct error){0}));
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_is_right_or_says_why_it_cannot_serve),
        cmocka_unit_test(each_use_of_changing_pieces_brings_a_list_that_must_be_read),
        cmocka_unit_test(fresh_pages_are_new_in_every_use_and_still_guarded),
        cmocka_unit_test(each_trial_finds_the_file_newly_mapped),
        cmocka_unit_test(the_faces_are_those_of_the_grid_and_its_inside_is_guarded),
        cmocka_unit_test(faces_that_overlap_pass_the_audits),
        cmocka_unit_test(merging_before_the_batch_call_leaves_one_copy_for_each_run),
        cmocka_unit_test(a_batch_of_mixed_short_pieces_stays_within_what_the_driver_takes),
        cmocka_unit_test(nor_does_an_odd_piece_join_a_long_batch_of_equal_ones),
        cmocka_unit_test(staged_copies_read_the_list_on_the_clock),
        cmocka_unit_test(no_strategy_leaves_anything_in_the_job_for_the_next_trial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
