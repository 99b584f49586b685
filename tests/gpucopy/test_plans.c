/* The planner alone: which facts lead to which path. It needs no device, emulated or real. */
#include "lib/src/plan.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const struct gpucopy_route up = {GPUCOPY_DEVICE, GPUCOPY_PINNED},
                                  down = {GPUCOPY_PINNED, GPUCOPY_DEVICE},
                                  within_device = {GPUCOPY_DEVICE, GPUCOPY_DEVICE},
                                  pageable_up = {GPUCOPY_DEVICE, GPUCOPY_PAGEABLE},
                                  pageable_down = {GPUCOPY_PAGEABLE, GPUCOPY_DEVICE};

static struct gpucopy_options options;
static struct tuning tuning;

static int use_defaults(void **state)
{
    (void)state;
    unsetenv("GPUCOPY_TUNING");
    const struct gpucopy_options given = {sizeof given, .threads = 16, .gentle_blocks = 2};
    return gcp_options_resolve(&options, &tuning, &given) != cudaSuccess;
}

/* Pieces that touch on neither side. */
static struct facts scattered(struct gpucopy_route route, size_t count, size_t bytes)
{
    return (struct facts){
        &options, route, {FORM_PIECES, count, count * bytes, count}, .has_batches = true};
}

/* The same, but with the host's side in one block. */
static struct facts block(struct gpucopy_route route, size_t count, size_t bytes)
{
    struct facts facts = scattered(route, count, bytes);
    facts.shape.host_block_bytes = count * bytes;
    facts.shape.device_run_bytes = bytes;
    return facts;
}

static struct facts lacking(struct facts facts, enum need need)
{
    facts.lacks |= need;
    return facts;
}

static struct facts captured(struct facts facts)
{
    facts.capturing = true;
    return facts;
}

static struct facts in_form(struct facts facts, enum form form)
{
    facts.shape.form = form;
    return facts;
}

static struct plan plan_for(struct facts facts)
{
    const struct plan plan = gcp_plan(&facts, &tuning);
    assert_int_equal(plan.needs & facts.lacks, 0);
    return plan;
}

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define assert_path(facts, expected) assert_int_equal(plan_for(facts).path, expected)

TEST(a_short_upload_is_packed_if_its_sources_may_be_read)
{
    struct facts facts = scattered(up, 10, 64);
    assert_path(facts, PATH_DIRECT);
    facts.shape.packable_bytes = 640;
    assert_path(facts, PATH_PACKED);
    assert_int_equal(plan_for(facts).needs, NEED_IDLE_STREAM);
    assert_path(lacking(facts, NEED_IDLE_STREAM), PATH_DIRECT);
    assert_path(captured(facts), PATH_DIRECT);
    facts.route = pageable_up;
    assert_path(lacking(facts, NEED_IDLE_STREAM), PATH_PACKED);
}

TEST(the_engine_takes_long_runs_and_few_pieces)
{
    assert_int_equal(plan_for(scattered(up, 4, 64)).direct.engine_bytes, 1);
    struct facts facts = scattered(up, 100, MIB);
    assert_int_equal(plan_for(facts).direct.engine_bytes, 256 * KIB);
    assert_int_equal(plan_for(captured(facts)).direct.engine_bytes, 2 * MIB);
    assert_int_equal(plan_for(scattered(within_device, 2, MIB)).direct.engine_bytes, 64 * MIB);

    facts.legacy_stream = true;
    assert_int_equal(plan_for(facts).needs, NEED_SIDE_STREAM);
    assert_int_equal(plan_for(facts).direct.engine_bytes, 256 * KIB);
    assert_int_equal(plan_for(lacking(facts, NEED_SIDE_STREAM)).direct.engine_bytes, 2 * MIB);
    facts.unreachable = true;
    assert_int_equal(plan_for(facts).direct.engine_bytes, 1);
}

TEST(a_forced_method_is_obeyed)
{
    const struct facts facts = block(up, 16384, 4 * KIB);
    options.method = GPUCOPY_ENGINE;
    assert_path(facts, PATH_DIRECT);
    assert_int_equal(plan_for(facts).direct.engine_bytes, 1);
    options.method = GPUCOPY_KERNEL;
    assert_path(facts, PATH_DIRECT);
    assert_int_equal(plan_for(facts).direct.engine_bytes, SIZE_MAX);
    assert_false(plan_for(facts).direct.one_copy_by_engine);
    options.method = GPUCOPY_STAGED;
    assert_path(facts, PATH_STAGED);
    assert_int_equal(plan_for(facts).staged.ring_wait_us, SIZE_MAX);
}

TEST(a_large_block_takes_two_hops_in_every_form)
{
    for (enum form form = FORM_PIECES; form <= FORM_BOXES; form++) {
        assert_path(in_form(block(up, 8192, 4 * KIB), form), PATH_TWO_HOPS);
        assert_path(in_form(block(down, 8192, 4 * KIB), form), PATH_TWO_HOPS);
    }
    const struct facts facts = block(up, 8192, 4 * KIB);
    assert_false(plan_for(facts).kernel.launch.crosses_pcie);
    assert_int_equal(plan_for(facts).kernel.launch.next, NEXT_AFTER_FENCE);
    assert_path(captured(facts), PATH_DIRECT);
    assert_path(lacking(facts, NEED_DEVICE_BUFFER), PATH_DIRECT);
    assert_path(lacking(facts, NEED_SIDE_STREAM), PATH_DIRECT);
    assert_path(block(up, 1 << 20, 256), PATH_DIRECT);
    assert_path(block(up, 100, MIB), PATH_DIRECT);

    assert_path(block(up, 1000, 4 * KIB), PATH_DIRECT);
    options.aim = GPUCOPY_GENTLE;
    assert_path(block(up, 1000, 4 * KIB), PATH_TWO_HOPS);
    tuning.device_bytes = 1;
    assert_path(facts, PATH_DIRECT);
}

TEST(slices_are_alike_and_fit_the_buffer)
{
    const struct facts facts = block(down, 66000, KIB);
    const struct two_hops_plan soonest = plan_for(facts).two_hops;
    assert_int_equal(soonest.buffer_bytes, 32 * MIB);
    assert_int_equal(soonest.slice_bytes, 66000 * KIB / 5);
    assert_int_equal(soonest.first_slice_bytes, 2 * MIB);
    options.aim = GPUCOPY_GENTLE;
    assert_int_equal(plan_for(facts).two_hops.first_slice_bytes, soonest.slice_bytes);
    assert_int_equal(plan_for(facts).kernel.launch.load.in_flight_bytes, 0);
}

TEST(only_the_soonest_aim_gives_up_two_hops_beside_long_blocks)
{
    const struct facts facts = block(up, 8192, 4 * KIB);
    assert_true(plan_for(facts).needs & NEED_FREE_SMS);
    assert_path(lacking(facts, NEED_FREE_SMS), PATH_DIRECT);
    options.aim = GPUCOPY_GENTLE;
    assert_false(plan_for(facts).needs & NEED_FREE_SMS);
}

TEST(a_gentle_call_leaves_some_pieces_to_the_engine_alone)
{
    const struct facts facts = block(down, 8192, 16 * KIB);
    assert_int_equal(plan_for(facts).two_hops.one_hop_pieces, 0);
    options.aim = GPUCOPY_GENTLE;
    assert_int_equal(plan_for(facts).two_hops.one_hop_pieces, 160);
    assert_int_equal(plan_for(block(up, 8192, 16 * KIB)).two_hops.one_hop_pieces, 256);
    assert_int_equal(plan_for(block(down, 8192, 8 * KIB)).two_hops.one_hop_pieces, 0);
    assert_int_equal(plan_for(block(up, 1024, 4 * KIB)).two_hops.one_hop_pieces, 16);
    assert_int_equal(plan_for(in_form(facts, FORM_LISTED_ROWS)).two_hops.one_hop_pieces, 0);
}

TEST(a_gentle_kernel_has_one_load_and_less_beside_the_engine)
{
    assert_int_equal(plan_for(scattered(down, 8192, 4 * KIB)).kernel.launch.load.in_flight_bytes,
                     0);
    options.aim = GPUCOPY_GENTLE;
    assert_int_equal(
        plan_for(scattered(within_device, 8192, KIB)).kernel.launch.load.in_flight_bytes, 0);
    assert_int_equal(plan_for(scattered(up, 8192, KIB)).kernel.launch.load.bytes_a_us, 0);
    for (size_t bytes = 64; bytes < 16 * KIB; bytes *= 3) {
        const struct plan alone = plan_for(scattered(down, 8192, bytes));
        assert_int_equal(alone.kernel.launch.load.in_flight_bytes, 560 * KIB);
        assert_int_equal(alone.kernel.launch.load.bytes_a_us, 47000);
        assert_int_equal(alone.direct.sharing.kernel_pieces, 0);
    }
    const struct plan shared = plan_for(scattered(down, 4900, 32 * KIB));
    assert_int_equal(shared.needs, NEED_SIDE_STREAM);
    assert_int_equal(shared.direct.sharing.kernel_pieces, 1700);
    assert_int_equal(shared.direct.sharing.load.bytes_a_us, 26790);
    const struct plan long_pieces = plan_for(scattered(down, 100, 128 * KIB));
    assert_int_equal(long_pieces.direct.sharing.kernel_pieces, 0);
    assert_int_equal(long_pieces.direct.engine_bytes, 16 * KIB);
    assert_int_equal(long_pieces.kernel.launch.load.bytes_a_us, 26790);

    const struct facts rows = in_form(scattered(up, 4900, 32 * KIB), FORM_LISTED_ROWS);
    assert_true(plan_for(rows).kernel.launch.load.fewest_sms);
    assert_false(shared.direct.sharing.load.fewest_sms);
}

TEST(the_engine_gets_no_more_pieces_than_a_busy_host_can_queue)
{
    options.aim = GPUCOPY_GENTLE;
    const struct plan download = plan_for(scattered(down, 5600, 16 * KIB));
    assert_int_equal(download.direct.sharing.lead_pieces, 2300);
    assert_int_equal(download.direct.sharing.kernel_pieces, 1700);
    assert_int_equal(download.kernel.launch.load.bytes_a_us, 47000);
    assert_int_equal(download.direct.sharing.load.bytes_a_us, 26790);

    const struct sharing upload = plan_for(scattered(up, 5600, 16 * KIB)).direct.sharing;
    assert_int_equal(upload.lead_pieces, 0);
    assert_int_equal(upload.kernel_pieces, 4000);
    assert_int_equal(upload.load.in_flight_bytes, 560 * KIB * 76 / 100 + 1);

    /* Too few bytes to repay a second launch, and too small an excess. */
    assert_int_equal(plan_for(scattered(down, 1120, 16 * KIB)).direct.sharing.lead_pieces, 0);
    assert_int_equal(plan_for(scattered(down, 4900, 32 * KIB)).direct.sharing.lead_pieces, 0);
    assert_int_equal(plan_for(scattered(up, 4900, 32 * KIB)).direct.sharing.kernel_pieces, 1700);
}

TEST(many_pieces_within_the_device_go_in_long_parts)
{
    assert_int_equal(plan_for(scattered(within_device, 3000, 24 * KIB)).kernel.part_bytes,
                     32 * KIB);
    assert_int_equal(plan_for(scattered(within_device, 30, 24 * KIB)).kernel.part_bytes, 16 * KIB);
    assert_int_equal(plan_for(scattered(up, 3000, 24 * KIB)).kernel.part_bytes, 16 * KIB);
}

TEST(pageable_memory_is_staged_but_for_one_short_upload)
{
    struct facts facts = scattered(pageable_down, 2, 4 * KIB);
    assert_path(facts, PATH_STAGED);
    assert_true(plan_for(facts).staged.small_ring);
    assert_int_equal(plan_for(facts).staged.threads, 1);
    assert_path(lacking(facts, NEED_RING), PATH_DIRECT);
    assert_path(scattered(pageable_down, 1, 64), PATH_STAGED);
    assert_path(scattered(pageable_up, 1, 32 * KIB), PATH_DIRECT);
    assert_path(scattered(pageable_up, 1, 64 * KIB), PATH_STAGED);
    facts.route.from = GPUCOPY_PINNED;
    assert_path(facts, PATH_HOST);
}

TEST(a_long_pageable_upload_gets_every_thread)
{
    const struct facts facts = scattered(pageable_up, 65536, 4 * KIB);
    const struct plan plan = plan_for(facts);
    assert_int_equal(plan.staged.threads, 16);
    assert_int_equal(plan.needs, NEED_RING);
    assert_true(plan.staged.kernel_only && plan.staged.stores == STORES_CACHED);
    assert_int_equal(plan_for(scattered(pageable_up, 100000, 64)).staged.stores, STORES_GATHERED);
    assert_int_equal(plan_for(scattered(pageable_down, 65536, 4 * KIB)).staged.threads, 8);
    tuning.threads = 8;
    assert_int_equal(plan_for(facts).staged.stores, STORES_STREAMED);
}

TEST(the_kernel_follows_a_device_index_wherever_it_can_run)
{
    struct facts facts = in_form(scattered(up, 2, MIB), FORM_IMPLIED_ROWS);
    assert_path(facts, PATH_IMPLIED);
    const struct plan listed = plan_for(in_form(facts, FORM_LISTED_ROWS));
    assert_int_equal(listed.path, PATH_DIRECT);
    assert_int_equal(listed.direct.engine_bytes, SIZE_MAX);
    assert_false(listed.direct.one_copy_by_engine);
    assert_path(in_form(scattered(pageable_up, 100, KIB), FORM_IMPLIED_ROWS), PATH_FETCH);
    options.method = GPUCOPY_ENGINE;
    assert_path(facts, PATH_FETCH);
    facts.avoids_kernels = true;
    assert_path(facts, PATH_IMPLIED);
}

TEST(each_box_goes_its_own_way)
{
    const struct facts one = in_form(scattered(down, 1, MIB), FORM_BOXES);
    const struct facts six = in_form(scattered(down, 6, MIB), FORM_BOXES);
    assert_int_equal(gcp_plan_box(&one, &tuning, 2048, 512, 1, 16), BOX_BY_ENGINE);
    assert_int_equal(gcp_plan_box(&six, &tuning, 2048, 512, 1, 16), BOX_BY_KERNEL);
    assert_int_equal(gcp_plan_box(&six, &tuning, 2048, 2048, 1, 16), BOX_BY_ENGINE);
    assert_int_equal(gcp_plan_box(&one, &tuning, 4, 512, 512, 4), BOX_BY_KERNEL);
    assert_int_equal(gcp_plan_box(&one, &tuning, 101, 512, 1, 1), BOX_AS_PIECES);
}

TEST(text_sets_any_constant_within_its_limit)
{
    struct gpucopy_options given = {sizeof given,
                                    .tuning = "few_pieces=9 transfers_in_flight=16 device_bytes=1"};
    assert_int_equal(gcp_options_resolve(&options, &tuning, &given), cudaSuccess);
    assert_int_equal(plan_for(scattered(up, 9, 64)).direct.engine_bytes, 1);
    assert_path(block(up, 8192, 4 * KIB), PATH_DIRECT);
    given.tuning = "transfers_in_flight=17";
    assert_int_equal(gcp_options_resolve(&options, &tuning, &given), cudaErrorInvalidValue);
    given.tuning = "few_pieces_more=5";
    assert_int_equal(gcp_options_resolve(&options, &tuning, &given), cudaErrorInvalidValue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_short_upload_is_packed_if_its_sources_may_be_read, use_defaults),
        cmocka_unit_test_setup(the_engine_takes_long_runs_and_few_pieces, use_defaults),
        cmocka_unit_test_setup(a_forced_method_is_obeyed, use_defaults),
        cmocka_unit_test_setup(a_large_block_takes_two_hops_in_every_form, use_defaults),
        cmocka_unit_test_setup(slices_are_alike_and_fit_the_buffer, use_defaults),
        cmocka_unit_test_setup(only_the_soonest_aim_gives_up_two_hops_beside_long_blocks,
                               use_defaults),
        cmocka_unit_test_setup(a_gentle_call_leaves_some_pieces_to_the_engine_alone, use_defaults),
        cmocka_unit_test_setup(a_gentle_kernel_has_one_load_and_less_beside_the_engine,
                               use_defaults),
        cmocka_unit_test_setup(the_engine_gets_no_more_pieces_than_a_busy_host_can_queue,
                               use_defaults),
        cmocka_unit_test_setup(many_pieces_within_the_device_go_in_long_parts, use_defaults),
        cmocka_unit_test_setup(pageable_memory_is_staged_but_for_one_short_upload, use_defaults),
        cmocka_unit_test_setup(a_long_pageable_upload_gets_every_thread, use_defaults),
        cmocka_unit_test_setup(the_kernel_follows_a_device_index_wherever_it_can_run, use_defaults),
        cmocka_unit_test_setup(each_box_goes_its_own_way, use_defaults),
        cmocka_unit_test_setup(text_sets_any_constant_within_its_limit, use_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
