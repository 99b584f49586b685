/* Calls that follow each other without a wait, on several streams and threads. */
#include "tests/gpucopy/harness.h"

#include <pthread.h>
#include <stdlib.h>

enum { STREAMS = 3, LONG_LIST = 700, SHORT_LIST = 12, PIECE_BYTES = 48 };

static const struct gpucopy_route *const routes[] = {&up, &down, &within_device, &pageable_up,
                                                     &pageable_down};

/* Each call has its own part of a destination. The tables are few, so that they are used again. */
static void call_without_waiting(size_t calls)
{
    const size_t long_share = SIZED(25, 2), call_bytes = (size_t)LONG_LIST * PIECE_BYTES;
    struct gpucopy *copier = new_copier((struct gpucopy_options){
        .threads = 3, .table_bytes = 64 * KIB, .staging_bytes = 256 * KIB});
    struct buffer to[3], from[3];
    size_t used[3] = {0};
    for (enum gpucopy_memory memory = 0; memory < 3; memory++) {
        to[memory] = new_buffer(memory, calls * (call_bytes / long_share + 2 * KIB));
        from[memory] = new_buffer(memory, MIB);
    }
    cudaStream_t streams[STREAMS] = {new_stream(), new_stream(), new_stream()};

    struct gpucopy_piece pieces[LONG_LIST];
    for (size_t call = 0; call < calls; call++) {
        const struct gpucopy_route route = *routes[below(20) ? below(3) : 3 + below(2)];
        const bool is_long = call % long_share == 0;
        const size_t start = used[route.to];
        used[route.to] += is_long ? call_bytes : 2 * KIB;
        const size_t count = random_pieces(pieces, is_long ? LONG_LIST : SHORT_LIST, PIECE_BYTES,
                                           to[route.to], start, used[route.to], from[route.from]);
        OK(gpucopy_pieces(copier, route, pieces, count, streams[below(STREAMS)]));
    }

    FOR_EACH (stream, streams, STREAMS) {
        OK(cudaStreamSynchronize(*stream));
        OK(cudaStreamDestroy(*stream));
    }
    for (size_t memory = 0; memory < 3; memory++) {
        expect_buffer(to[memory]);
        free_buffer(to[memory]);
        free_buffer(from[memory]);
    }
    OK(gpucopy_destroy(copier));
}

static void ten_thousand_calls_without_a_wait(void)
{
    call_without_waiting(10000);
}

/* Large enough for the workers, who are woken and left to fall asleep again. */
static void stage_there_and_back(size_t times)
{
    enum { MOST = 200 };
    struct gpucopy *copier =
        new_copier((struct gpucopy_options){.threads = 4, .staging_bytes = 512 * KIB});
    const struct buffer host = new_buffer(GPUCOPY_PAGEABLE, MIB);
    const struct buffer device = new_buffer(GPUCOPY_DEVICE, MIB);
    cudaStream_t stream = new_stream();
    struct gpucopy_piece pieces[MOST];
    for (size_t time = 0; time < 2 * times; time++) {
        const struct buffer to = time % 2 ? host : device, from = time % 2 ? device : host;
        const size_t count = random_pieces(pieces, MOST, 1 + below(64 * KIB), to, 0, MIB, from);
        OK(gpucopy_pieces(copier, time % 2 ? pageable_down : pageable_up, pieces, count, stream));
        expect_buffer(host);
    }
    OK(cudaStreamDestroy(stream));
    OK(gpucopy_destroy(copier));
    free_buffer(host);
    free_buffer(device);
}

static void *use_own_handle(void *number)
{
    seed(*(size_t *)number);
    describe("thread %zu", *(size_t *)number);
    call_without_waiting(SIZED(250, 2500));
    stage_there_and_back(SIZED(4, 100));
    return NULL;
}

static void handles_on_their_own_threads(void)
{
    size_t numbers[] = {1, 2, 3, 4};
    pthread_t threads[COUNT_OF(numbers)];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        EXPECT(pthread_create(&threads[i], NULL, use_own_handle, &numbers[i]) == 0);
    FOR_EACH (thread, threads, COUNT_OF(threads))
        pthread_join(*thread, NULL);
}

/* Each call reads what the one before wrote, through launches that overlap within a call. */
static void calls_on_a_stream_keep_their_order(void)
{
    enum { COUNT = SIZED(2048, 65536), STEPS = SIZED(4, 200) };
    struct gpucopy_piece *pieces = malloc(COUNT * sizeof *pieces);
    const struct buffer sides[] = {new_buffer(GPUCOPY_PINNED, 32 * (size_t)COUNT),
                                   new_buffer(GPUCOPY_DEVICE, 32 * (size_t)COUNT)};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own constant
    cudaStream_t stream = cudaStreamPerThread;
    for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_STAGED; method += 3) {
        struct gpucopy *plain = new_copier((struct gpucopy_options){0});
        struct gpucopy *other = new_copier((struct gpucopy_options){.method = method});
        for (size_t step = 0; step < STEPS; step++) {
            const size_t count = COUNT >> step % 3;
            spread_out(pieces, count, sides[step % 2], sides[1 - step % 2]);
            OK(gpucopy_pieces(step % 2 ? other : plain, step % 2 ? up : down, pieces, count,
                              stream));
        }
        OK(cudaStreamSynchronize(stream));
        expect_buffer(sides[0]);
        expect_buffer(sides[1]);
        OK(gpucopy_destroy(plain));
        OK(gpucopy_destroy(other));
    }
    free_buffer(sides[0]);
    free_buffer(sides[1]);
    free(pieces);
}

/* Such a list is read during the call, which is right only if nothing can still write it. */
static void a_short_upload_waits_for_its_source(void)
{
    enum { COUNT = 16, BYTES = 64 * COUNT, DELAY_BYTES = SIZED(1, 64 << 20) };
    const struct buffer first = new_buffer(GPUCOPY_DEVICE, BYTES),
                        middle = new_buffer(GPUCOPY_PINNED, BYTES),
                        last = new_buffer(GPUCOPY_DEVICE, BYTES);
    cudaStream_t own = new_stream(), blocking;
    OK(cudaStreamCreate(&blocking));
    void *delay[2];
    OK(cudaMalloc(&delay[0], DELAY_BYTES));
    OK(cudaMallocHost(&delay[1], DELAY_BYTES));
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    struct gpucopy_piece pieces[COUNT];

    const struct {
        cudaStream_t writer, reader;
    } orders[] = {{own, own}, {NULL, NULL}, {NULL, blocking}, {blocking, NULL}};
    FOR_EACH (order, orders, COUNT_OF(orders)) {
        memset(middle.start, 0, BYTES);
        OK(cudaMemcpyAsync(delay[0], delay[1], DELAY_BYTES, cudaMemcpyDefault, order->writer));
        OK(cudaMemcpyAsync(middle.start, first.start, BYTES, cudaMemcpyDefault, order->writer));
        memcpy(middle.model, first.model, BYTES);
        spread_out(pieces, COUNT, last, middle);
        OK(gpucopy_pieces(copier, up, pieces, COUNT, order->reader));
        OK(cudaDeviceSynchronize());
        expect_buffer(last);
    }

    enum gpucopy_method method;
    OK(gpucopy_pieces(copier, up, pieces, COUNT, own));
    OK(gpucopy_last_call(copier, &method, NULL));
    EXPECT(method == GPUCOPY_ENGINE);
    OK(cudaDeviceSynchronize());
    expect_buffer(last);

    OK(gpucopy_destroy(copier));
    OK(cudaStreamDestroy(own));
    OK(cudaStreamDestroy(blocking));
    OK(cudaFree(delay[0]));
    OK(cudaFreeHost(delay[1]));
    free_buffer(first);
    free_buffer(middle);
    free_buffer(last);
}

/* Half of its transfers run on a stream of the handle's own. */
static void a_long_pageable_upload_keeps_its_place(void)
{
    struct gpucopy *copier = new_copier((struct gpucopy_options){.staging_bytes = 4 * MIB});
    const struct buffer from = new_buffer(GPUCOPY_PAGEABLE, 3 * MIB);
    const struct buffer middle = new_buffer(GPUCOPY_DEVICE, from.bytes);
    const struct buffer to = new_buffer(GPUCOPY_PINNED, from.bytes);
    cudaStream_t stream = new_stream();
    struct gpucopy_piece pieces[96];
    spread_out(pieces, COUNT_OF(pieces), middle, from);
    model_copy(to, middle, (struct gpucopy_piece){to.start, middle.start, to.bytes});

    for (size_t time = 0; time < 8; time++) { /* either stream may have the first transfer */
        OK(cudaMemsetAsync(middle.start, 0, middle.bytes, stream));
        OK(gpucopy_pieces(copier, pageable_up, pieces, COUNT_OF(pieces), stream));
        OK(cudaMemcpyAsync(to.start, middle.start, to.bytes, cudaMemcpyDefault, stream));
        OK(cudaStreamSynchronize(stream));
        expect_buffer(to);
    }
    OK(gpucopy_destroy(copier));
    OK(cudaStreamDestroy(stream));
    free_buffer(to);
    free_buffer(middle);
    free_buffer(from);
}

/* The engine's share of a gentle call runs on a stream of the handle's own. That must follow the
 * caller's stream and be followed by it, for each of two streams that are in flight at once. */
static void gentle_calls_keep_their_order(void)
{
    enum { COUNT = 72, STEPS = SIZED(3, 100) };
    const size_t bytes = 32 * KIB * COUNT;
    struct gpucopy *copier =
        new_copier((struct gpucopy_options){.aim = GPUCOPY_GENTLE, .device_bytes = 1});
    struct gpucopy_piece pieces[COUNT];
    cudaStream_t streams[] = {NULL, new_stream()};
    const struct buffer sides[] = {
        new_buffer(GPUCOPY_PINNED, bytes), new_buffer(GPUCOPY_DEVICE, bytes),
        new_buffer(GPUCOPY_PINNED, bytes), new_buffer(GPUCOPY_DEVICE, bytes)};
    for (size_t step = 0; step < STEPS; step++)
        for (size_t k = 0; k < 2; k++) {
            spread_out(pieces, COUNT >> step % 2, sides[2 * k + step % 2],
                       sides[2 * k + 1 - step % 2]);
            OK(gpucopy_pieces(copier, step % 2 ? up : down, pieces, COUNT >> step % 2, streams[k]));
            size_t transfers;
            OK(gpucopy_last_call(copier, NULL, &transfers));
            EXPECT(k > 0 || step > 0 || CUDART_VERSION < 12080 ||
                   (transfers > COUNT / 2 && transfers < COUNT));
        }
    OK(gpucopy_destroy(copier));
    OK(cudaStreamSynchronize(streams[0]));
    OK(cudaStreamSynchronize(streams[1]));
    FOR_EACH (side, sides, COUNT_OF(sides)) {
        expect_buffer(*side);
        free_buffer(*side);
    }
    OK(cudaStreamDestroy(streams[1]));
}

static void gentle_calls_both_ways_both_get_the_engine(void)
{
    enum { COUNT = 72 };
    const size_t bytes = 32 * KIB * COUNT;
    struct gpucopy *copier =
        new_copier((struct gpucopy_options){.aim = GPUCOPY_GENTLE, .device_bytes = 1});
    struct gpucopy_piece pieces[COUNT];
    cudaStream_t streams[] = {new_stream(), new_stream()};
    const struct buffer sides[] = {
        new_buffer(GPUCOPY_DEVICE, bytes), new_buffer(GPUCOPY_PINNED, bytes),
        new_buffer(GPUCOPY_PINNED, bytes), new_buffer(GPUCOPY_DEVICE, bytes)};
    for (size_t k = 0; k < 2; k++) {
        spread_out(pieces, COUNT, sides[2 * k], sides[2 * k + 1]);
        OK(gpucopy_pieces(copier, k ? down : up, pieces, COUNT, streams[k]));
        size_t transfers;
        OK(gpucopy_last_call(copier, NULL, &transfers));
        EXPECT(CUDART_VERSION < 12080 || transfers > COUNT / 2);
    }
    OK(gpucopy_destroy(copier));
    FOR_EACH (stream, streams, COUNT_OF(streams)) {
        OK(cudaStreamSynchronize(*stream));
        OK(cudaStreamDestroy(*stream));
    }
    FOR_EACH (side, sides, COUNT_OF(sides)) {
        expect_buffer(*side);
        free_buffer(*side);
    }
}

/* Both at once would overload PCIe. To show their order, the engine's pieces get the destinations
 * of some of the slow first kernel's, as no caller's may. Only a GPU shows a missing wait. */
static void the_engine_starts_after_the_lead_kernel(void)
{
    enum { COUNT = 512, BYTES = 64, BY_ENGINE = COUNT / 4 };
    if (CUDART_VERSION < 12080)
        return;
    struct gpucopy *copier = new_copier((struct gpucopy_options){
        .aim = GPUCOPY_GENTLE, .tuning = EAGER_SHARING " gentle_bytes_a_us=1", .device_bytes = 1});
    const struct buffer to = new_buffer(GPUCOPY_PINNED, (size_t)COUNT * BYTES);
    const struct buffer from = new_buffer(GPUCOPY_DEVICE, to.bytes);
    struct gpucopy_piece pieces[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const size_t place = i < COUNT - BY_ENGINE ? i : i - COUNT / 2;
        pieces[i] = (struct gpucopy_piece){to.start + place * BYTES,
                                           from.start + (COUNT - 1 - i) * BYTES, BYTES};
        model_copy(to, from, pieces[i]);
    }
    for (int call = 0; call < 3; call++) { /* the driver's first batch starts late in any case */
        size_t transfers;
        OK(gpucopy_pieces(copier, down, pieces, COUNT, NULL));
        OK(gpucopy_last_call(copier, NULL, &transfers));
        EXPECT(transfers == 2 + BY_ENGINE);
        OK(cudaStreamSynchronize(NULL));
        expect_buffer(to);
    }
    OK(gpucopy_destroy(copier));
    free_buffer(to);
    free_buffer(from);
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(ten_thousand_calls_without_a_wait)},
        {TEST(handles_on_their_own_threads)},
        {TEST(calls_on_a_stream_keep_their_order)},
        {TEST(a_short_upload_waits_for_its_source)},
        {TEST(a_long_pageable_upload_keeps_its_place)},
        {TEST(gentle_calls_keep_their_order)},
        {TEST(gentle_calls_both_ways_both_get_the_engine)},
        {TEST(the_engine_starts_after_the_lead_kernel)},
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
