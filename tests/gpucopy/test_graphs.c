/* Calls that are captured, and the graphs that come of them. */
#include "tests/gpucopy/harness.h"

#include <stdlib.h>
#include <time.h>

static cudaGraphExec_t end_capture(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphDestroy(graph));
    return executable;
}

static void graphs_outlive_later_calls_and_the_handle(void)
{
    enum { MOST = 900 };
    struct gpucopy_piece pieces[MOST];
    const struct gpucopy_route routes[] = {up, down, within_device};
    cudaStream_t stream = new_stream();
    for (size_t round = 0; round < 18; round++) {
        const struct gpucopy_route route = routes[round % 3];
        const enum gpucopy_method method = (enum gpucopy_method)(round / 3 % 3);
        describe("graph %zu", round);
        struct gpucopy *copier = new_copier((struct gpucopy_options){
            .method = method, .aim = round < 9 ? GPUCOPY_SOONEST : GPUCOPY_GENTLE});
        const struct buffer to = new_buffer(route.to, 256 * KIB);
        const struct buffer from = new_buffer(route.from, 256 * KIB);
        const struct buffer other = new_buffer(route.to, 256 * KIB);

        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        const size_t count = random_pieces(pieces, MOST, 200, to, 4 * KIB, to.bytes, from);
        OK(gpucopy_pieces(copier, route, pieces, count, stream));
        const struct gpucopy_box box = {to.start, from.start, 4, 50, 2, .from_pitch = 64};
        OK(gpucopy_boxes(copier, route, &box, 1, stream));
        for (size_t row = 0; row < 100; row++)
            memcpy(to.model + row * 4, from.model + row * 64, 4);
        cudaGraphExec_t graph = end_capture(stream);

        const size_t later = random_pieces(pieces, MOST, 200, other, 0, other.bytes, from);
        OK(gpucopy_pieces(copier, route, pieces, later, stream));
        OK(gpucopy_destroy(copier));
        OK(cudaGraphLaunch(graph, stream));
        OK(cudaStreamSynchronize(stream));
        expect_buffer(to);
        expect_buffer(other);

        OK(cudaGraphExecDestroy(graph));
        free_buffer(to);
        free_buffer(from);
        free_buffer(other);
    }
    OK(cudaStreamDestroy(stream));
}

/* A graph that outlives its handle has its pinned word freed by a thread of its own. */
static void await_orphans(void)
{
#ifdef EMULATED
    for (int tries = 0; emulator_alive(); tries++) {
        EXPECT(tries < 10000);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
#endif
}

static void a_replay_reads_device_indices_anew(void)
{
    enum { ROWS = 300, BYTES = 100 };
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, (size_t)ROWS * BYTES);
    const struct buffer from = new_buffer(GPUCOPY_PINNED, (size_t)ROWS * BYTES);
    const struct buffer list = new_buffer(GPUCOPY_DEVICE, ROWS * sizeof(size_t));
    const struct gpucopy_row_copy rows = {to.start,
                                          from.start,
                                          ROWS,
                                          ROWS,
                                          .from_index = {list.start, GPUCOPY_INT64, GPUCOPY_DEVICE},
                                          .bytes = BYTES,
                                          .count = ROWS};
    cudaStream_t stream = new_stream();
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(gpucopy_rows(copier, up, &rows, stream));
    cudaGraphExec_t graph = end_capture(stream);

    for (size_t replay = 0; replay < 3; replay++) {
        size_t *indices = (size_t *)list.model;
        shuffle(indices, ROWS);
        indices[7] = replay ? ROWS : indices[7];
        write_buffer(list);
        for (size_t i = 0; i < ROWS; i++)
            if (indices[i] < ROWS)
                memcpy(to.model + i * BYTES, from.model + indices[i] * BYTES, BYTES);
        if (replay == 2)
            OK(gpucopy_destroy(copier));
        OK(cudaGraphLaunch(graph, stream));
        OK(cudaStreamSynchronize(stream));
        expect_buffer(to);
        if (replay < 2)
            EXPECT_STATUS(gpucopy_status(copier), replay ? cudaErrorInvalidValue : cudaSuccess);
    }
    OK(cudaGraphExecDestroy(graph));
    OK(cudaStreamDestroy(stream));
    free_buffer(to);
    free_buffer(from);
    free_buffer(list);
    await_orphans();
}

/* Neither a refused call nor the first allocations for another stream spoil it. */
static void a_capture_stays_intact(void)
{
    enum { COUNT = 512 };
    struct gpucopy_piece pieces[COUNT];
    const struct buffer pinned = new_buffer(GPUCOPY_PINNED, 16 * KIB);
    const struct buffer pageable = new_buffer(GPUCOPY_PAGEABLE, 16 * KIB);
    const struct buffer device = new_buffer(GPUCOPY_DEVICE, 16 * KIB);
    const struct buffer captured = new_buffer(GPUCOPY_DEVICE, 16 * KIB);
    cudaStream_t stream = new_stream(), other = new_stream();

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    spread_out(pieces, COUNT, device, pageable);
    EXPECT_STATUS(gpucopy_pieces(copier, pageable_up, pieces, COUNT, stream),
                  cudaErrorStreamCaptureUnsupported);
    OK(gpucopy_pieces(copier, pageable_up, pieces, COUNT, other));
    spread_out(pieces, COUNT, captured, pinned);
    EXPECT_STATUS(gpucopy_pieces(copier, down, pieces, COUNT, stream), cudaErrorInvalidValue);
    OK(gpucopy_pieces(copier, up, pieces, COUNT, stream));
    OK(gpucopy_destroy(copier));
    cudaGraphExec_t graph = end_capture(stream);

    OK(cudaGraphLaunch(graph, stream));
    OK(cudaDeviceSynchronize());
    expect_buffer(captured);
    expect_buffer(device);
    OK(cudaGraphExecDestroy(graph));
    OK(cudaStreamDestroy(stream));
    OK(cudaStreamDestroy(other));
    const struct buffer buffers[] = {pinned, pageable, device, captured};
    FOR_EACH (buffer, buffers, COUNT_OF(buffers))
        free_buffer(*buffer);
}

#ifndef EMULATED
static void a_graph_may_allocate_what_it_copies_through(void)
{
    enum { COUNT = 512 };
    const size_t bytes = 4 * MIB;
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    struct gpucopy_piece pieces[COUNT];
    const struct buffer from = new_buffer(GPUCOPY_PINNED, bytes);
    const struct buffer to = new_buffer(GPUCOPY_PINNED, bytes);
    struct buffer middle = {GPUCOPY_DEVICE, NULL, malloc(bytes), bytes};
    cudaStream_t stream = new_stream();

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync((void **)&middle.start, bytes, stream));
    spread_out(pieces, COUNT, middle, from);
    OK(gpucopy_pieces(copier, up, pieces, COUNT, stream));
    spread_out(pieces, 1, to, middle);
    OK(gpucopy_pieces(copier, down, pieces, 1, stream));
    OK(cudaFreeAsync(middle.start, stream));
    cudaGraphExec_t graph = end_capture(stream);
    OK(cudaGraphLaunch(graph, stream));
    OK(cudaStreamSynchronize(stream));
    expect_buffer(to);

    OK(cudaGraphExecDestroy(graph));
    OK(cudaStreamDestroy(stream));
    OK(gpucopy_destroy(copier));
    free(middle.model);
    free_buffer(from);
    free_buffer(to);
}
#endif

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(graphs_outlive_later_calls_and_the_handle)},
        {TEST(a_replay_reads_device_indices_anew)},
        {TEST(a_capture_stays_intact)},
#ifndef EMULATED
        {TEST(a_graph_may_allocate_what_it_copies_through)},
#endif
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
