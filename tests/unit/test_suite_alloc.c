#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "suites/alloc/loop.h"
#include "suites/alloc/room.h"
#include "suites/alloc/streams.h"
#include "suites/common/own.h"
#include "tests/emulator/emulator.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SEEDS = 2000, MOST_CALLS = 24, MOST_BYTES = 1000 };

static char heap[4 * KIB * MOST_CALLS];

/* The model: when each buffer comes and goes, counted in calls. */
struct model {
    size_t count, bytes[MOST_CALLS], born[MOST_CALLS], dies[MOST_CALLS], peak_bytes;
};

static struct lifetimes random_life(struct random *random, struct model *model)
{
    int64_t calls[MOST_CALLS];
    const size_t length = 1 + random_below(random, MOST_CALLS);
    *model = (struct model){0};
    for (size_t i = 0, alive = 0; i < length; i++) {
        size_t k = random_below(random, model->count + 1);
        if (k < model->count && model->dies[k] == SIZE_MAX) {
            calls[i] = -(int64_t)k - 1;
            model->dies[k] = i;
            alive -= model->bytes[k];
            continue;
        }
        k = model->count++;
        model->bytes[k] = 1 + random_below(random, MOST_BYTES);
        model->born[k] = i;
        model->dies[k] = SIZE_MAX;
        calls[i] = (int64_t)model->bytes[k];
        alive += model->bytes[k];
        model->peak_bytes = size_max(model->peak_bytes, alive);
    }
    struct lifetimes life;
    lifetimes_make(
        &life, (struct value[ALLOC_PARAMS]){[ALLOC_REPLAY] = {.list = calls, .length = length}});
    return life;
}

static bool collide(const struct model *model, const size_t *offsets, size_t a, size_t b)
{
    return a != b && model->born[a] < model->dies[b] && model->born[b] < model->dies[a] &&
           offsets[a] < offsets[b] + model->bytes[b] && offsets[b] < offsets[a] + model->bytes[a];
}

/* Asserts that the finder agrees with the model, and returns the answer. */
static bool any_collide(struct lifetimes *life, const struct model *model, const size_t *offsets)
{
    bool expected = false;
    for (size_t a = 0; a < model->count; a++) {
        life->buffers[a].address = heap + offsets[a];
        for (size_t b = 0; b < a; b++)
            expected |= collide(model, offsets, a, b);
    }
    size_t first, second;
    const bool found = lifetimes_find_overlap(life, &first, &second);
    assert_int_equal(found, expected);
    assert_true(!found || collide(model, offsets, first, second));
    return found;
}

TEST(planned_buffers_never_overlap_and_moved_ones_are_found)
{
    size_t found = 0, reused = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {.seed = seed};
        struct model model;
        struct lifetimes life = random_life(&random, &model);
        assert_int_equal(life.count, model.count);
        assert_int_equal(life.peak_bytes, model.peak_bytes);

        size_t offsets[MOST_CALLS], end_to_end = 0;
        const size_t block_bytes = lifetimes_plan(&life, offsets);
        for (size_t i = 0; i < model.count; i++) {
            assert_int_equal(offsets[i] % BUFFER_ALIGNMENT, 0);
            assert_true(offsets[i] + model.bytes[i] <= block_bytes);
            end_to_end += size_round_up(model.bytes[i], BUFFER_ALIGNMENT);
        }
        assert_true(block_bytes <= end_to_end);
        reused += block_bytes < end_to_end;
        assert_false(any_collide(&life, &model, offsets));

        offsets[random_below(&random, size_max(model.count, 1))] =
            random_below(&random, 2 * block_bytes + 1);
        found += any_collide(&life, &model, offsets);
        lifetimes_free(&life);
    }
    assert_in_range(found, SEEDS / 10, SEEDS - SEEDS / 10);
    assert_true(reused > SEEDS / 2);
}

TEST(a_byte_over_one_mebibyte_doubles_what_separate_buffers_take)
{
    struct rig rig;
    rig_open(
        &rig, &alloc_suite,
        "'strategies': ['separate', 'single'], 'params': {'count': 4, 'size': [1048576, 1048577]}");
    for (size_t over = 0; over < 2; over++) {
        rig_measure(&rig, over);
        const struct row *separate = rig_expect(&rig, "separate", ROW_OK, NULL);
        assert_int_equal(row_counter(separate, "requested_bytes"), 4 * (MIB + over));
        assert_int_equal(row_counter(separate, "reserved_bytes"), (over ? 8 : 4) * MIB);
        assert_int_equal(row_counter(case_row(&rig.c, "single"), "reserved_bytes"),
                         (over ? 6 : 4) * MIB);
    }
    rig_close(&rig);
}

static size_t blocks_at_start;

static bool count_blocks(struct trial *t)
{
    const struct emulator_counts counts = emulator_counters();
    const struct alloc_job *job = trial_job(t);
    blocks_at_start = counts.alive[job->pinned ? EMULATOR_PINNED_BLOCK : EMULATOR_DEVICE_BLOCK];
    return run_strategy(t, &alloc_suite, "separate");
}

TEST(an_empty_heap_holds_nothing_and_a_warm_one_a_block)
{
    for (size_t warm = 0; warm < 2; warm++) {
        struct rig rig;
        rig_open(
            &rig, suite_with(&alloc_suite, count_blocks),
            "'params': {'count': 2, 'size': 300, 'heap': '%s', 'memory': ['device', 'pinned'], "
            "'work': ['none', 'add']}",
            warm ? "warm" : "empty");
        for (size_t i = 0; i < rig.plan.case_count; i++) {
            blocks_at_start = SIZE_MAX;
            rig_measure(&rig, i);
            rig_expect(&rig, "own", ROW_OK, NULL);
            assert_int_equal(blocks_at_start, warm);
        }
        rig_close(&rig);
    }
}

/* At most 10 MiB are alive, but each new size fits neither a hole nor a cached block: 22 MiB. */
TEST(only_the_allocators_that_would_outgrow_the_memory_are_skipped)
{
    emulator_settings()->free_bytes = 22 * MIB;
    struct rig rig;
    rig_open(&rig, &alloc_suite,
             "'strategies': ['separate', 'single', 'cached', 'vmm'], 'params': {'replay': ["
             "2097152, 1, 2097152, 1, 2097152, 1, 2097152, 1, -1, -3, -5, -7, "
             "4194304, 4194304, -9, 6291456]}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "separate", ROW_OK, NULL);
    for (size_t i = 1; i < rig.c.row_count; i++)
        rig_expect(&rig, rig.c.rows[i].name, ROW_SKIPPED,
                   "out of memory: it needs 24 MiB, and 20 MiB is free");
    assert_true(rig.sound);
    rig_close(&rig);
}

TEST(a_replay_runs_where_its_buffers_fit)
{
    emulator_settings()->free_bytes = 16 * MIB;
    struct rig rig;
    rig_open(&rig, &alloc_suite, "'params': {'replay': ['2MiB', '2MiB', '2MiB', '2MiB', '2MiB']}");
    rig_measure(&rig, 0);
    static const char *const names[] = {"separate", "single", "async", "pool", "cached", "vmm"};
    FOR_EACH (name, names, COUNT_OF(names))
        assert_int_equal(row_counter(rig_expect(&rig, *name, ROW_OK, NULL), "reserved_bytes"),
                         10 * MIB);
    rig_close(&rig);
}

/* Six buffers of a byte over 1 MiB: 12 MiB one by one, and 8 together. */
TEST(running_out_of_memory_is_an_answer_and_no_failure)
{
    static const struct {
        size_t free_bytes;
        const char *limit, *reason;
    } cases[] = {
        {10 * MIB, "", "out of memory at allocation 5 of 6, of 1 MiB"},
        {GIB, ", 'limit': '8MiB'", "out of memory: it needs 12 MiB, and the limit is 8 MiB"}};
    FOR_EACH (c, cases, COUNT_OF(cases)) {
        emulator_settings()->free_bytes = c->free_bytes;
        struct rig rig;
        rig_open(&rig, &alloc_suite, "'params': {'count': 6, 'size': 1048577%s}", c->limit);
        rig_measure(&rig, 0);
        rig_expect(&rig, "separate", ROW_SKIPPED, c->reason);
        rig_expect(&rig, "single", ROW_OK, NULL);
        rig_expect(&rig, "pool", ROW_OK, NULL);
        assert_true(rig.sound);
        rig_close(&rig);
    }
}

static bool take_once(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    const struct alloc_job *job = trial_job(t);
    buffer->address = state;
    return room_sufficed(t, job->uses ? cudaErrorMemoryAllocation : cudaSuccess, index);
}

static bool fits_once(struct trial *t)
{
    struct allocator allocator = {.take = take_once};
    return own_memory(t, MEMORY_DEVICE, &allocator.state, 4 * MIB) && alloc_loop(t, &allocator);
}

TEST(a_replay_that_fits_once_is_not_out_of_memory)
{
    struct rig rig;
    rig_open(&rig, suite_with(&alloc_suite, fits_once), "'params': {'replay': [100]}");
    rig_measure(&rig, 0);
    rig_expect(&rig, "own", ROW_SKIPPED, "the calls fit once, in 4 MiB");
    rig_close(&rig);
}

TEST(a_block_is_reused_only_on_its_own_stream)
{
    static const struct {
        const char *params;
        size_t blocks;
    } cases[] = {{"'count': 6, 'size': '2MiB', 'alive': 1", 1},
                 {"'count': 6, 'size': '2MiB', 'alive': 1, 'streams': 3", 3},
                 {"'replay': ['2MiB', -1, '2MiB', -2, '2MiB'], 'replay_streams': [0, 5, 0]", 2}};
    FOR_EACH (c, cases, COUNT_OF(cases)) {
        struct rig rig;
        rig_open(&rig, &alloc_suite, "'strategies': ['single', 'cached', 'vmm'], 'params': {%s}",
                 c->params);
        rig_measure(&rig, 0);
        FOR_EACH (row, rig.c.rows, rig.c.row_count) {
            assert_int_equal(row_counter(row, "requested_bytes"), 2 * MIB);
            assert_int_equal(row_counter(row, "reserved_bytes"), c->blocks * 2 * MIB);
        }
        rig_close(&rig);
    }
}

/* A list of free slots that all streams share, and the ways to make that safe or not. */
enum { SLOTS = 8 };
static enum care {
    NEWEST_FIRST,
    OLDEST_FIRST,
    EVENT_OF_WRONG_STREAM,
    STREAM_WAITS,
    HOST_WAITS
} care;
static struct {
    char *free[SLOTS];
    size_t count;
    cudaEvent_t freed;
} slots;

static bool take_slot(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    (void)state, (void)index;
    buffer->address = slots.free[care == OLDEST_FIRST ? 0 : slots.count - 1];
    slots.count--;
    if (care == OLDEST_FIRST)
        memmove(slots.free, slots.free + 1, slots.count * sizeof *slots.free);
    if (care == STREAM_WAITS || care == EVENT_OF_WRONG_STREAM)
        CHECK(cudaStreamWaitEvent(streams_of(t, buffer), slots.freed, 0));
    return true;
}

static bool give_slot(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)state, (void)index;
    slots.free[slots.count++] = buffer->address;
    CHECK(cudaEventRecord(slots.freed,
                          care == EVENT_OF_WRONG_STREAM ? trial_stream(t) : streams_of(t, buffer)));
    if (care == HOST_WAITS)
        CHECK(cudaEventSynchronize(slots.freed));
    return true;
}

static bool shared_slots(struct trial *t)
{
    char *block;
    if (!own_memory(t, MEMORY_DEVICE, &block, SLOTS * KIB) || !own_event(t, &slots.freed))
        return false;
    for (slots.count = 0; slots.count < SLOTS; slots.count++)
        slots.free[slots.count] = block + slots.count * KIB;
    return alloc_loop(
        t, &(struct allocator){.take = take_slot, .give = give_slot, .stream_ordered = true});
}

TEST(a_block_must_not_go_to_a_stream_while_another_uses_it)
{
    for (care = NEWEST_FIRST; care <= HOST_WAITS; care++) {
        struct rig rig;
        rig_open(&rig, suite_with(&alloc_suite, shared_slots),
                 "'params': {'count': %d, 'size': 300, 'streams': [1, 4]}", SLOTS);
        rig_measure(&rig, 0);
        rig_expect(&rig, "own", ROW_OK, NULL);
        rig_measure(&rig, 1);
        if (care >= STREAM_WAITS)
            rig_expect(&rig, "own", ROW_OK, NULL);
        else
            rig_expect(&rig, "own", ROW_FAILED, "which had freed it, was still using it");
        rig_close(&rig);
    }
}

static char *kept;

static bool take_kept(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    (void)state;
    if (!kept)
        CHECK(cudaMalloc((void **)&kept, 20 * MIB));
    buffer->address = kept + index * KIB;
    return true;
}

static bool keeps_its_block(struct trial *t)
{
    return alloc_loop(t, &(struct allocator){.take = take_kept});
}

TEST(memory_that_outlives_a_trial_is_counted)
{
    struct rig rig;
    rig_open(&rig, suite_with(&alloc_suite, keeps_its_block),
             "'params': {'count': 2, 'size': 300}");
    rig_measure(&rig, 0);
    assert_int_equal(row_counter(rig_expect(&rig, "own", ROW_OK, NULL), "reserved_bytes"),
                     20 * MIB);
    cudaFree(kept);
    rig_close(&rig);
}

static bool slow_to_fill(struct trial *t)
{
    nanosleep(&(struct timespec){.tv_nsec = trial_is_census(t) ? 0 : 260000000}, NULL);
    return run_strategy(t, &alloc_suite, "cached");
}

/* By its first use, the start of this replay puts the whole at 6 s. */
TEST(the_pilot_judges_a_replay_on_a_cache_that_is_filled)
{
    char *members = text_copy("'params': {'replay': [1");
    for (size_t i = 1; i < 3000; i++)
        text_append(&members, ", -%zu, 1", i);
    text_append(&members, "]}");
    struct rig rig;
    rig_open_measuring(&rig, suite_with(&alloc_suite, slow_to_fill), "'rounds': 1", members);
    rig_measure(&rig, 0);
    rig_expect(&rig, "own", ROW_OK, NULL);
    rig_close(&rig);
    free(members);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planned_buffers_never_overlap_and_moved_ones_are_found),
        cmocka_unit_test(a_byte_over_one_mebibyte_doubles_what_separate_buffers_take),
        cmocka_unit_test(an_empty_heap_holds_nothing_and_a_warm_one_a_block),
        cmocka_unit_test(only_the_allocators_that_would_outgrow_the_memory_are_skipped),
        cmocka_unit_test(a_replay_runs_where_its_buffers_fit),
        cmocka_unit_test(running_out_of_memory_is_an_answer_and_no_failure),
        cmocka_unit_test(a_replay_that_fits_once_is_not_out_of_memory),
        cmocka_unit_test(a_block_is_reused_only_on_its_own_stream),
        cmocka_unit_test(a_block_must_not_go_to_a_stream_while_another_uses_it),
        cmocka_unit_test(memory_that_outlives_a_trial_is_counted),
        cmocka_unit_test(the_pilot_judges_a_replay_on_a_cache_that_is_filled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
