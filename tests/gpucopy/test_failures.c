/* Fails each CUDA call, allocation and new thread in turn. The error must come back, the handle
 * must go on working, and nothing may leak: LeakSanitizer watches the heap. */
#include "tests/gpucopy/harness.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { ROWS = 300, ROW_BYTES = 8, BYTES = 320 * 1024 };

static size_t requests_left; /* until one fails; 0 fails none */

static bool runs_out(void)
{
    return requests_left && --requests_left == 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names
#define FAILING(type, name, parameters, arguments, failure)                                        \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return runs_out() ? failure : __real_##name arguments;                                     \
    }
FAILING(void *, malloc, (size_t bytes), (bytes), NULL)
FAILING(void *, calloc, (size_t count, size_t bytes), (count, bytes), NULL)
FAILING(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
FAILING(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *argument),
        (thread, how, run, argument), EAGAIN)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

struct scene {
    struct gpucopy_route route;
    struct buffer to, from, list;
    cudaStream_t stream;
};

typedef cudaError_t action(struct gpucopy *copier, const struct scene *scene);

/* Enough small pieces for a table, and two large ones for the engine or the workers. */
static cudaError_t copy_pieces(struct gpucopy *copier, const struct scene *scene)
{
    struct gpucopy_piece pieces[ROWS];
    for (size_t i = 0, at = 0; i < ROWS; at += pieces[i++].bytes + 1) {
        pieces[i] = (struct gpucopy_piece){scene->to.start + at, scene->from.start + at,
                                           i < ROWS - 2 ? ROW_BYTES : 150 * KIB};
        model_copy(scene->to, scene->from, pieces[i]);
    }
    return gpucopy_pieces(copier, scene->route, pieces, ROWS, scene->stream);
}

/* On the legacy stream these take a detour over the handle's own. */
static cudaError_t copy_aside(struct gpucopy *copier, const struct scene *scene)
{
    struct gpucopy_piece pieces[10];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        const size_t at = i * 9 * KIB;
        pieces[i] = (struct gpucopy_piece){scene->to.start + at, scene->from.start + at, 8 * KIB};
        model_copy(scene->to, scene->from, pieces[i]);
    }
    return gpucopy_pieces(copier, scene->route, pieces, COUNT_OF(pieces), NULL);
}

/* A gentle kernel and the engine share these, behind a lead kernel in a download. */
static cudaError_t copy_shared(struct gpucopy *copier, const struct scene *scene)
{
    struct gpucopy_piece pieces[16];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] =
            (struct gpucopy_piece){scene->to.start + i * 80, scene->from.start + i * 96, 64};
        model_copy(scene->to, scene->from, pieces[i]);
    }
    OK(gpucopy_set_aim(copier, GPUCOPY_GENTLE));
    return gpucopy_pieces(copier, scene->route, pieces, COUNT_OF(pieces), scene->stream);
}

/* An upload of these is packed by the caller. */
static cudaError_t copy_few(struct gpucopy *copier, const struct scene *scene)
{
    char *to = scene->to.start, *from = scene->from.start;
    const struct gpucopy_piece pieces[] = {{to, from + 100, 9}, {to + 9, from, 50}};
    FOR_EACH (piece, pieces, COUNT_OF(pieces))
        model_copy(scene->to, scene->from, *piece);
    return gpucopy_pieces(copier, scene->route, pieces, COUNT_OF(pieces), scene->stream);
}

/* The host's side is one block but for the last pieces, so these start in two hops. */
static cudaError_t copy_block(struct gpucopy *copier, const struct scene *scene)
{
    enum { COUNT = 520, PIECE_BYTES = 24 };
    struct gpucopy_piece pieces[COUNT];
    const bool uploads = scene->route.to == GPUCOPY_DEVICE;
    for (size_t i = 0; i < COUNT; i++) {
        const size_t host = i * PIECE_BYTES + (i == COUNT - 1), device = 2 * i * PIECE_BYTES;
        pieces[i] =
            (struct gpucopy_piece){scene->to.start + (uploads ? device : host),
                                   scene->from.start + (uploads ? host : device), PIECE_BYTES};
        model_copy(scene->to, scene->from, pieces[i]);
    }
    return gpucopy_pieces(copier, scene->route, pieces, COUNT, scene->stream);
}

/* Two hops, with the indices on the device. */
static cudaError_t copy_block_of_rows(struct gpucopy *copier, const struct scene *scene)
{
    const bool uploads = scene->route.to == GPUCOPY_DEVICE;
    struct gpucopy_row_copy rows = {scene->to.start,    scene->from.start, ROWS, ROWS,
                                    .bytes = ROW_BYTES, .count = ROWS};
    *(uploads ? &rows.to_index : &rows.from_index) =
        (struct gpucopy_index){scene->list.start, GPUCOPY_INT64, GPUCOPY_DEVICE};
    for (size_t i = 0; i < ROWS; i++) {
        const size_t row = ((const size_t *)scene->list.model)[i];
        memcpy(scene->to.model + (uploads ? row : i) * ROW_BYTES,
               scene->from.model + (uploads ? i : row) * ROW_BYTES, ROW_BYTES);
    }
    return gpucopy_rows(copier, scene->route, &rows, scene->stream);
}

static cudaError_t copy_rows(struct gpucopy *copier, const struct scene *scene)
{
    const struct gpucopy_row_copy rows = {
        scene->to.start,
        scene->from.start,
        ROWS,
        ROWS,
        .to_index = {scene->list.start, GPUCOPY_INT64, GPUCOPY_DEVICE},
        .from_index = {scene->list.model, GPUCOPY_INT64},
        .bytes = ROW_BYTES,
        .count = ROWS};
    memcpy(scene->to.model, scene->from.model, (size_t)ROWS * ROW_BYTES);
    return gpucopy_rows(copier, scene->route, &rows, scene->stream);
}

static cudaError_t copy_boxes(struct gpucopy *copier, const struct scene *scene)
{
    char *to = scene->to.start, *from = scene->from.start;
    const struct gpucopy_box boxes[] = {
        {to, from, 4, 10, 1, 8, 0, 8}, {to + KIB, from + KIB, 8 * KIB, 30, 1, 9 * KIB, 0, 9 * KIB}};
    FOR_EACH (box, boxes, COUNT_OF(boxes))
        for (size_t at = 0; at < box->height * box->to_pitch; at += box->to_pitch)
            model_copy(scene->to, scene->from,
                       (struct gpucopy_piece){(char *)box->to + at, (const char *)box->from + at,
                                              box->width});
    return gpucopy_boxes(copier, scene->route, boxes, COUNT_OF(boxes), scene->stream);
}

enum trouble { FAILED_CALL, LOST_CONTEXT, FAILED_REQUEST };

static bool has_struck(enum trouble trouble)
{
    return trouble == FAILED_REQUEST ? requests_left == 0 : emulator_failed_call() != NULL;
}

/* Returns whether there was an n-th thing to fail. */
static bool fail_one(const struct scene *scene, action *act, enum trouble trouble, size_t n)
{
    const size_t alive = emulator_alive();
    const struct gpucopy_options options = {
        sizeof options,          .threads = 2,
        .table_bytes = 64 * KIB, .staging_bytes = 256 * KIB,
        .engine_bytes = 8 * KIB, .tuning = EAGER_TWO_HOPS EAGER_SHARING,
        .device_bytes = 32 * KIB};
    if (trouble == FAILED_REQUEST)
        requests_left = n;
    else
        emulator_fail_call(n, trouble == LOST_CONTEXT ? EMULATOR_STICKY : EMULATOR_PLAIN);

    struct gpucopy *copier;
    cudaError_t status = gpucopy_create(&copier, &options);
    if (!status)
        status = act(copier, scene);
    EXPECT((status != cudaSuccess) == has_struck(trouble));
    if (status && copier) {
        EXPECT(gpucopy_explain(copier)[0]);
        if (trouble != LOST_CONTEXT)
            OK(act(copier, scene));
    }
    const bool copied = copier && trouble != LOST_CONTEXT;
    const cudaError_t destroyed = gpucopy_destroy(copier);
    const bool struck = has_struck(trouble);
    EXPECT((status || destroyed) == struck);
    requests_left = 0;
    emulator_fail_call(0, EMULATOR_PLAIN);
    EXPECT(emulator_alive() == alive);

    if (copied) {
        OK(cudaStreamSynchronize(act == copy_aside ? NULL : scene->stream));
        expect_buffer(scene->to);
    }
    return struck;
}

static bool fail_in_new_scene(struct gpucopy_route route, action *act, enum trouble trouble,
                              size_t n)
{
    const struct scene scene = {route, new_buffer(route.to, BYTES), new_buffer(route.from, BYTES),
                                new_buffer(GPUCOPY_DEVICE, ROWS * sizeof(size_t)), new_stream()};
    shuffle((size_t *)scene.list.model, ROWS);
    write_buffer(scene.list);
    const bool struck = fail_one(&scene, act, trouble, n);

    emulator_reset();
    const struct buffer buffers[] = {scene.to, scene.from, scene.list};
    FOR_EACH (buffer, buffers, COUNT_OF(buffers)) {
        free(buffer->model);
        free(buffer->memory == GPUCOPY_PAGEABLE ? buffer->start : NULL);
    }
    return struck;
}

static void fail_each(enum trouble trouble)
{
    const struct gpucopy_route routes[] = {up, down, within_device, pageable_up, pageable_down};
    action *const actions[] = {copy_pieces, copy_aside, copy_few,           copy_rows,
                               copy_boxes,  copy_block, copy_block_of_rows, copy_shared};
    FOR_EACH (route, routes, COUNT_OF(routes))
        for (size_t i = 0; i < COUNT_OF(actions); i++) {
            size_t n = 0;
            do
                describe("to %d from %d, action %zu, failure %zu", route->to, route->from, i, ++n);
            while (fail_in_new_scene(*route, actions[i], trouble, n));
            EXPECT(n > (trouble == FAILED_REQUEST ? 1 : 8));
        }
}

static void each_call_fails_once(void)
{
    fail_each(FAILED_CALL);
}

static void each_call_loses_the_context(void)
{
    fail_each(LOST_CONTEXT);
}

static void each_allocation_and_thread_fails(void)
{
    fail_each(FAILED_REQUEST);
}

static void a_gentle_call_finds_no_room_to_sort(void)
{
    enum { COUNT = 72 };
    struct gpucopy *copier =
        new_copier((struct gpucopy_options){.aim = GPUCOPY_GENTLE, .device_bytes = 1});
    const struct buffer to = new_buffer(GPUCOPY_PINNED, 32 * KIB * COUNT);
    const struct buffer from = new_buffer(GPUCOPY_DEVICE, to.bytes);
    struct gpucopy_piece pieces[COUNT];
    spread_out(pieces, COUNT, to, from);

    requests_left = 1;
    EXPECT_STATUS(gpucopy_pieces(copier, down, pieces, COUNT, NULL),
                  CUDART_VERSION < 12080 ? cudaSuccess : cudaErrorMemoryAllocation);
    requests_left = 0;
    OK(gpucopy_pieces(copier, down, pieces, COUNT, NULL));
    OK(cudaStreamSynchronize(NULL));
    expect_buffer(to);
    free_buffer(to);
    free_buffer(from);
    OK(gpucopy_destroy(copier));
}

static void each_call_fails_in_a_capture(void)
{
    for (size_t n = 1, struck = true; struck; n++) {
        describe("failure %zu", n);
        const struct scene scene = {
            up, new_buffer(GPUCOPY_DEVICE, BYTES), new_buffer(GPUCOPY_PINNED, BYTES),
            new_buffer(GPUCOPY_DEVICE, ROWS * sizeof(size_t)), new_stream()};
        shuffle((size_t *)scene.list.model, ROWS);
        struct gpucopy *copier = new_copier((struct gpucopy_options){0});
        OK(cudaStreamBeginCapture(scene.stream, cudaStreamCaptureModeGlobal));
        emulator_fail_call(n, EMULATOR_PLAIN);
        const cudaError_t status = copy_rows(copier, &scene);
        struck = has_struck(FAILED_CALL);
        EXPECT((status != cudaSuccess) == struck);
        emulator_fail_call(0, EMULATOR_PLAIN);

        cudaGraph_t graph;
        OK(cudaStreamEndCapture(scene.stream, &graph));
        OK(cudaGraphDestroy(graph));
        OK(gpucopy_destroy(copier));
        OK(cudaStreamDestroy(scene.stream));
        free_buffer(scene.to);
        free_buffer(scene.from);
        free_buffer(scene.list);
        EXPECT(emulator_alive() == 0);
    }
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(each_call_fails_once)},
        {TEST(each_call_loses_the_context)},
        {TEST(each_allocation_and_thread_fails)},
        {TEST(a_gentle_call_finds_no_room_to_sort)},
        {TEST(each_call_fails_in_a_capture)},
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
