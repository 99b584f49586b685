/* A call among the program's other work: the kernel after it, the legacy stream, other streams. */
#include "base/clock.h"
#include "tests/gpucopy/harness.h"

#include <stdlib.h>

enum { MOST_PIECES = 3000 };

static struct gpucopy_piece pieces[MOST_PIECES];

static void refill(struct buffer buffer)
{
    for (size_t at = 0; at < buffer.bytes; at++)
        buffer.model[at]++;
    write_buffer(buffer);
}

enum form { PIECES, BOXES, GENTLE, TWO_HOPS, FORMS };

static void call_as(enum form form, struct gpucopy *copier, struct gpucopy_route route,
                    size_t count, cudaStream_t stream)
{
    static struct gpucopy_box boxes[MOST_PIECES];
    for (size_t i = 0; i < count; i++)
        boxes[i] = (struct gpucopy_box){pieces[i].to, pieces[i].from, pieces[i].bytes, 1, 1};
    OK(gpucopy_set_aim(copier, form == GENTLE ? GPUCOPY_GENTLE : GPUCOPY_SOONEST));
    OK(form == BOXES ? gpucopy_boxes(copier, route, boxes, count, stream)
                     : gpucopy_pieces(copier, route, pieces, count, stream));
}

static void copy_then_read_early(struct gpucopy_route route, size_t count, enum form form)
{
    const size_t bytes = count * SIZED(32, 32 * KIB), turns = SIZED(1, 10);
    struct gpucopy *copier =
        new_copier(form == TWO_HOPS ? (struct gpucopy_options){.tuning = EAGER_TWO_HOPS,
                                                               .device_bytes = SIZED(16 * KIB, 0)}
                                    : (struct gpucopy_options){.device_bytes = 1});
    const struct buffer from = new_buffer(route.from, bytes), to = new_buffer(route.to, bytes);
    const struct buffer seen = new_buffer(GPUCOPY_DEVICE, bytes);
    cudaStream_t stream = new_stream();
    for (size_t turn = 0; turn < turns; turn++) {
        refill(from);
        spread_out(pieces, count, to, from);
        for (size_t i = 0; form == TWO_HOPS && route.from == GPUCOPY_PINNED && i < count / 2; i++) {
            const struct gpucopy_piece early = pieces[i]; /* now the source is in order */
            pieces[i] = pieces[count - 1 - i];
            pieces[count - 1 - i] = early;
        }
        OK(keep_busy(2000, stream));
        call_as(form, copier, route, count, stream);
        OK(copy_early(seen.start, to.start, bytes, stream));
        OK(cudaStreamSynchronize(stream));
        memcpy(seen.model, to.model, bytes);
        expect_buffer(seen);
    }
    OK(gpucopy_destroy(copier));
    OK(cudaStreamDestroy(stream));
    free_buffer(from);
    free_buffer(to);
    free_buffer(seen);
}

static void the_next_kernel_sees_every_byte(void)
{
    const struct gpucopy_route routes[] = {up, down, within_device, pageable_up};
    const size_t counts[] = {200, 1100};
    FOR_EACH (route, routes, COUNT_OF(routes))
        FOR_EACH (count, counts, COUNT_OF(counts))
            for (enum form form = 0; form < FORMS; form++) {
                describe("to %d from %d, %zu in form %d", route->to, route->from, *count, form);
                copy_then_read_early(*route, *count, form);
            }
}

/* Pinned memory that the writer's stream has yet to fill, which the host reads for the reader. */
static void read_after_write(cudaStream_t writer, cudaStream_t reader, struct gpucopy_route route,
                             size_t count, size_t piece_bytes, enum form form)
{
    const size_t bytes = count * piece_bytes, late_place = count * 2 / 3;
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer first = new_buffer(GPUCOPY_DEVICE, piece_bytes);
    const struct buffer late = new_buffer(GPUCOPY_PINNED, piece_bytes);
    const struct buffer others = new_buffer(route.from, bytes), to = new_buffer(route.to, bytes);
    for (int turn = 0; turn < 2; turn++) { /* a handle's first call may wait as it takes memory */
        refill(first);
        memcpy(late.model, first.model, piece_bytes);
        spread_out(pieces, count, to, others);
        pieces[late_place].from = late.start;
        model_copy(to, late, pieces[late_place]);

        OK(keep_busy(3000, writer));
        OK(cudaMemcpyAsync(late.start, first.start, piece_bytes, cudaMemcpyDefault, writer));
        call_as(form, copier, route, count, reader);
        OK(cudaDeviceSynchronize());
        expect_buffer(to);
    }
    OK(gpucopy_destroy(copier));
    const struct buffer buffers[] = {first, late, others, to};
    FOR_EACH (buffer, buffers, COUNT_OF(buffers))
        free_buffer(*buffer);
}

static void the_host_reads_pinned_memory_in_stream_order(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own constant
    cudaStream_t own = new_stream(), per_thread = cudaStreamPerThread, blocking;
    OK(cudaStreamCreate(&blocking));
    const struct {
        cudaStream_t writer, reader;
    } orders[] = {{own, own}, {NULL, blocking}, {NULL, per_thread}, {blocking, NULL}};
    const struct gpucopy_route routes[] = {
        up, pageable_up, {GPUCOPY_PAGEABLE, GPUCOPY_PINNED}, {GPUCOPY_PINNED, GPUCOPY_PAGEABLE}};
    const struct {
        size_t count, bytes;
    } shapes[] = {{1, 64}, {1, 64 * KIB}, {3, 64}, {12, 4 * KIB}, {300, 64}};
    FOR_EACH (order, orders, COUNT_OF(orders))
        FOR_EACH (route, routes, COUNT_OF(routes))
            FOR_EACH (shape, shapes, COUNT_OF(shapes))
                for (enum form form = PIECES; form <= BOXES; form++) {
                    describe("order %td, route %td, shape %td, form %d", order - orders,
                             route - routes, shape - shapes, form);
                    read_after_write(order->writer, order->reader, *route, shape->count,
                                     shape->bytes, form);
                }
    OK(cudaStreamDestroy(own));
    OK(cudaStreamDestroy(blocking));
}

static void a_pinned_piece_may_continue_a_pageable_one(void)
{
    const size_t page = 4 * KIB, half = 2 * KIB;
    const struct buffer host = new_buffer(GPUCOPY_PAGEABLE, 3 * page);
    const struct buffer first = new_buffer(GPUCOPY_DEVICE, half);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, 2 * half);
    char *registered = host.start + page + -(uintptr_t)host.start % page;
    OK(cudaHostRegister(registered, half, cudaHostRegisterDefault));
    pieces[0] = (struct gpucopy_piece){to.start, registered - half, half};
    pieces[1] = (struct gpucopy_piece){to.start + half, registered, half};
    for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_ENGINE; method++)
        for (enum form form = PIECES; form <= BOXES; form++) {
            describe("method %d, form %d", method, form);
            struct gpucopy *copier = new_copier((struct gpucopy_options){.method = method});
            refill(first);
            model_copy(to, host, pieces[0]);
            memcpy(to.model + half, first.model, half);
            OK(keep_busy(3000, NULL));
            OK(cudaMemcpyAsync(registered, first.start, half, cudaMemcpyDefault, NULL));
            call_as(form, copier, pageable_up, 2, NULL);
            expect_buffer(to);
            OK(gpucopy_destroy(copier));
        }
    OK(cudaHostUnregister(registered));
    free_buffer(host);
    free_buffer(first);
    free_buffer(to);
}

static void stall(cudaStream_t stream)
{
    SIZED(emulator_stall(stream), OK(keep_busy(200000, stream)));
}

static void copy_beside_a_stalled_stream(struct gpucopy_route stalled_route,
                                         struct gpucopy_route route, size_t count,
                                         size_t piece_bytes, enum form form)
{
    enum { TABLE_FILLING_CALLS = 4 };
    const size_t bytes = count * piece_bytes;
    struct gpucopy *copier = new_copier((struct gpucopy_options){.table_bytes = 64 * KIB});
    cudaStream_t stalled = new_stream(), idle = new_stream();
    const struct buffer buffers[] = {new_buffer(stalled_route.to, bytes),
                                     new_buffer(stalled_route.from, bytes),
                                     new_buffer(route.to, bytes), new_buffer(route.from, bytes)};
    /* Loading a kernel may wait for the device. A short list has one of its own. */
    spread_out(pieces, count, buffers[2], buffers[3]);
    OK(gpucopy_pieces(copier, route, pieces, size_min(count, 100), idle));
    OK(cudaStreamSynchronize(idle));
    for (int stalls = 0; stalls < 2; stalls++) {
        refill(buffers[3]);
        if (stalls)
            stall(stalled);
        spread_out(pieces, count, buffers[0], buffers[1]);
        for (int i = 0; i < (stalled_route.from == GPUCOPY_PINNED ? TABLE_FILLING_CALLS : 1); i++)
            OK(gpucopy_pieces(copier, stalled_route, pieces, count, stalled));
        spread_out(pieces, count, buffers[2], buffers[3]);
        call_as(form, copier, route, count, idle);
        OK(cudaStreamSynchronize(idle));
        if (stalls)
            EXPECT_STATUS(cudaStreamQuery(stalled), cudaErrorNotReady);
        SIZED(emulator_resume(), (void)0);
        OK(cudaStreamSynchronize(stalled));
        expect_buffer(buffers[0]);
        expect_buffer(buffers[2]);
    }
    OK(gpucopy_destroy(copier));
    OK(cudaStreamDestroy(stalled));
    OK(cudaStreamDestroy(idle));
    FOR_EACH (buffer, buffers, COUNT_OF(buffers))
        free_buffer(*buffer);
}

static void no_call_waits_for_another_stream(void)
{
    for (enum form form = PIECES; form <= BOXES; form++) {
        describe("the ring, form %d", form);
        copy_beside_a_stalled_stream(pageable_up, pageable_down, 2, 32 * KIB, form);
        copy_beside_a_stalled_stream(pageable_up, pageable_up, 2, 32 * KIB, form);
    }
    describe("the tables");
    copy_beside_a_stalled_stream(up, up, 1000, 16, PIECES);
}

static double device_us(void)
{
    return SIZED((double)emulator_counters().ticked_ns / 1e3, clock_us());
}

/* How long a gentle download takes, as a multiple of what one unit of gentle_blocks allows. Nearly
 * all of its bytes are in the first half of the list, and each unit has two blocks. */
static double time_over_pace(void)
{
    enum { COUNT = SIZED(64, 2048), BYTES_A_US = SIZED(1, 100), SHORT_BYTES = 256 };
    struct gpucopy *copier = new_copier((struct gpucopy_options){
        .aim = GPUCOPY_GENTLE,
        .tuning = SIZED("gentle_in_flight_bytes=64KiB gentle_bytes_a_us=1",
                        "gentle_in_flight_bytes=64KiB gentle_bytes_a_us=100")});
    const struct buffer from = new_buffer(GPUCOPY_DEVICE, 8 * KIB * COUNT);
    const struct buffer to = new_buffer(GPUCOPY_PINNED, from.bytes);
    for (size_t i = 0; i < COUNT; i++) {
        pieces[i] = (struct gpucopy_piece){to.start + i * 8 * KIB, from.start + i * 8 * KIB,
                                           i < COUNT / 2 ? 8 * KIB - SHORT_BYTES : SHORT_BYTES};
        model_copy(to, from, pieces[i]);
    }
    double us = 0;
    for (int warm = 0; warm < 2; warm++) {
        us = -device_us();
        OK(gpucopy_pieces(copier, down, pieces, COUNT, NULL));
        OK(cudaDeviceSynchronize());
        us += device_us();
    }
    expect_buffer(to);
    OK(gpucopy_destroy(copier));
    free_buffer(from);
    free_buffer(to);
    return us * BYTES_A_US / (4 * KIB * COUNT);
}

static void a_gentle_download_keeps_to_the_pace_of_its_pcie(void)
{
    for (size_t major = 8; major <= SIZED(9, 8); major++) {
        struct cudaDeviceProp device;
        SIZED(emulator_settings()->compute_major = major, (void)0);
        OK(cudaGetDeviceProperties(&device, 0));
        const int units = device.major >= 9 ? 2 : 1;
        const int blocks_in_turn = SIZED(2 * units, 1); /* emulated blocks do not run together */
        const double share = time_over_pace() * units / blocks_in_turn;
        describe("it took %.3f times what the pace allows", share);
        EXPECT(share > 0.98 && share < SIZED(1.02, 1.5));
    }
}

#ifdef EMULATED

/* The mistake comes just after the first launch, which expected another to follow. */
static void the_next_kernel_waits_for_a_call_that_failed(void)
{
    enum { LAUNCHED = 1024, PIECE_BYTES = 16 };
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer from = new_buffer(GPUCOPY_PINNED, (size_t)MOST_PIECES * PIECE_BYTES);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, from.bytes);
    const struct buffer seen = new_buffer(GPUCOPY_DEVICE, (size_t)LAUNCHED * PIECE_BYTES);
    spread_out(pieces, MOST_PIECES, to, from);
    pieces[LAUNCHED].from = NULL;
    EXPECT_STATUS(gpucopy_pieces(copier, up, pieces, MOST_PIECES, NULL), cudaErrorInvalidValue);
    OK(copy_early(seen.start, to.start, seen.bytes, NULL));
    memcpy(seen.model, to.model, seen.bytes);
    expect_buffer(seen);
    OK(gpucopy_destroy(copier));
    free_buffer(from);
    free_buffer(to);
    free_buffer(seen);
}

static void a_pageable_upload_does_not_wait_for_its_own_stream(void)
{
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer from = new_buffer(GPUCOPY_PAGEABLE, 64 * KIB);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, from.bytes);
    spread_out(pieces, 512, to, from);
    emulator_stall(NULL);
    OK(gpucopy_pieces(copier, pageable_up, pieces, 512, NULL));
    emulator_resume();
    expect_buffer(to);
    OK(gpucopy_destroy(copier));
    free_buffer(from);
    free_buffer(to);
}

static void work_keeps_to_the_callers_priority_and_context(void)
{
    enum { COUNT = 72 };
    struct gpucopy *copier = new_copier((struct gpucopy_options){.aim = GPUCOPY_GENTLE});
    const struct buffer from = new_buffer(GPUCOPY_PINNED, 32 * KIB * COUNT);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, from.bytes);
    cudaStream_t streams[] = {new_stream(), NULL, new_stream()};
    OK(cudaStreamCreateWithPriority(&streams[1], cudaStreamNonBlocking, -1));
    emulator_make_green(streams[2]);
    FOR_EACH (stream, streams, COUNT_OF(streams)) {
        refill(from);
        spread_out(pieces, COUNT, to, from);
        const size_t before = emulator_counters().plain_work;
        OK(gpucopy_pieces(copier, up, pieces, COUNT, *stream));
        EXPECT((emulator_counters().plain_work > before) == (stream == streams));
        OK(cudaStreamSynchronize(*stream));
        OK(cudaStreamDestroy(*stream));
        expect_buffer(to);
    }
    OK(gpucopy_destroy(copier));
    free_buffer(from);
    free_buffer(to);
}

static void the_host_may_touch_managed_memory_after_a_call(void)
{
    emulator_settings()->concurrent_managed_access = 0;
    volatile char *managed;
    OK(cudaMallocManaged((void **)&managed, 1, cudaMemAttachGlobal));
    const struct gpucopy_route routes[] = {up, down, within_device, pageable_up};
    FOR_EACH (route, routes, COUNT_OF(routes))
        for (int promised = 0; promised < 2; promised++) {
            struct gpucopy *copier =
                new_copier((struct gpucopy_options){.tuning = promised ? "no_managed=1" : NULL});
            const struct buffer from = new_buffer(route->from, 64 * KIB);
            const struct buffer to = new_buffer(route->to, from.bytes);
            const size_t launches = emulator_counters().launches;
            for (size_t i = 0; i < 100; i++) {
                pieces[i] = (struct gpucopy_piece){to.start + 600 * i, from.start + i, 500};
                model_copy(to, from, pieces[i]);
            }
            OK(gpucopy_pieces(copier, *route, pieces, 100, NULL));
            if (!promised)
                *managed = 1;
            EXPECT((emulator_counters().launches > launches) == promised);
            OK(cudaDeviceSynchronize());
            expect_buffer(to);
            OK(gpucopy_destroy(copier));
            free_buffer(from);
            free_buffer(to);
        }
    OK(cudaFree((void *)managed));
    emulator_reset();
}

#endif

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(the_next_kernel_sees_every_byte)},
        {TEST(the_host_reads_pinned_memory_in_stream_order)},
        {TEST(a_pinned_piece_may_continue_a_pageable_one)},
        {TEST(no_call_waits_for_another_stream)},
        {TEST(a_gentle_download_keeps_to_the_pace_of_its_pcie)},
#ifdef EMULATED
        {TEST(the_next_kernel_waits_for_a_call_that_failed)},
        {TEST(a_pageable_upload_does_not_wait_for_its_own_stream)},
        {TEST(work_keeps_to_the_callers_priority_and_context)},
        {TEST(the_host_may_touch_managed_memory_after_a_call)},
#endif
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
