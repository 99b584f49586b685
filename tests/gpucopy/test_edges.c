/* What random calls would seldom meet: every alignment, the ends of allocations, a huge piece. */
#include "tests/gpucopy/harness.h"

#include <stdlib.h>

/* A piece for each pair of alignments, at the sizes where the kernel's code changes course. */
static void any_size_between_any_alignments(void)
{
    enum { ALIGNMENTS = 16, PAIRS = ALIGNMENTS * ALIGNMENTS };
    static const size_t sizes[] = {1,   2,   15,  16,  17,  31,   33,    127,
                                   255, 256, 257, 511, 513, 2049, 16384, 16385};
    struct gpucopy *copier = new_copier((struct gpucopy_options){.method = GPUCOPY_KERNEL});
    for (size_t i = 0; i < 3 * COUNT_OF(sizes); i++) {
        const struct gpucopy_route route = i % 3 ? down : up;
        const enum gpucopy_aim aim = i % 3 == 2 ? GPUCOPY_GENTLE : GPUCOPY_SOONEST;
        OK(gpucopy_set_aim(copier, aim));
        const size_t bytes = sizes[i / 3],
                     room = size_round_up(bytes, ALIGNMENTS) + 2 * (size_t)ALIGNMENTS;
        describe("%zu bytes to %d, aim %d", bytes, route.to, aim);
        const struct buffer to = new_buffer(route.to, PAIRS * room);
        const struct buffer from = new_buffer(route.from, PAIRS * room);
        struct gpucopy_piece pieces[PAIRS];
        for (size_t pair = 0; pair < PAIRS; pair++) {
            pieces[pair] =
                (struct gpucopy_piece){to.start + pair * room + pair / ALIGNMENTS,
                                       from.start + pair * room + pair % ALIGNMENTS, bytes};
            model_copy(to, from, pieces[pair]);
        }
        OK(gpucopy_pieces(copier, route, pieces, PAIRS, NULL));
        OK(cudaStreamSynchronize(NULL));
        expect_buffer(to);
        free_buffer(to);
        free_buffer(from);
    }
    OK(gpucopy_destroy(copier));
}

/* Small allocations lie side by side, and one copy of the driver's over two of them fails. */
static void pieces_may_touch_across_allocations(void)
{
    enum { COUNT = 24, BYTES = 8192 };
    const struct gpucopy_route routes[] = {up, down, within_device, pageable_up, pageable_down};
    FOR_EACH (route, routes, COUNT_OF(routes))
        for (size_t way = 0; way < 4; way++) {
            describe("to %d from %d, way %zu", route->to, route->from, way);
            struct gpucopy *copier = new_copier((struct gpucopy_options){
                .method = way == 3 ? GPUCOPY_ENGINE : GPUCOPY_AUTO,
                .engine_bytes = (size_t[]){0, BYTES / 8, 2 * (size_t)BYTES, 0}[way],
                .staged_bytes = way ? MIB : 1});
            const bool apart_to = route->to == GPUCOPY_DEVICE;
            const struct buffer whole =
                new_buffer(apart_to ? route->from : route->to, (size_t)COUNT * BYTES);
            struct buffer parts[COUNT];
            struct gpucopy_piece pieces[COUNT];
            size_t touching = 0;
            for (size_t i = 0; i < COUNT; i++) {
                parts[i] = new_buffer(GPUCOPY_DEVICE, BYTES);
                touching += i && parts[i].start == parts[i - 1].start + BYTES;
                pieces[i] = apart_to
                                ? (struct gpucopy_piece){parts[i].start, whole.start + i * BYTES}
                                : (struct gpucopy_piece){whole.start + i * BYTES, parts[i].start};
                pieces[i].bytes = BYTES;
                model_copy(apart_to ? parts[i] : whole, apart_to ? whole : parts[i], pieces[i]);
            }
            EXPECT(touching > 0);

            cudaStream_t stream = new_stream();
            OK(gpucopy_pieces(copier, *route, pieces, COUNT, stream));
            OK(cudaStreamSynchronize(stream));
            OK(cudaGetLastError());
            expect_buffer(whole);
            free_buffer(whole);
            FOR_EACH (part, parts, COUNT) {
                expect_buffer(*part);
                free_buffer(*part);
            }
            OK(cudaStreamDestroy(stream));
            OK(gpucopy_destroy(copier));
        }
}

/* cudaMemcpyAsync refuses one copy over two parts, which it cannot tell from an overrun. */
static void a_pool_may_be_registered_in_parts(void)
{
    const size_t half = 512 * KIB;
    struct buffer host = new_buffer(GPUCOPY_PAGEABLE, 2 * half + 4 * KIB);
    char *pool = host.start + -(uintptr_t)host.start % (4 * KIB);
    OK(cudaHostRegister(pool, half, cudaHostRegisterMapped));
    OK(cudaHostRegister(pool + half, half, cudaHostRegisterMapped));
    for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_STAGED; method++)
        for (int in_bounds = 0; in_bounds < 2; in_bounds++) {
            describe("method %d, in bounds %d", method, in_bounds);
            struct gpucopy *copier = new_copier((struct gpucopy_options){
                .method = method, .engine_bytes = 4 * KIB, .in_bounds = in_bounds});
            const struct buffer device = new_buffer(GPUCOPY_DEVICE, 2 * half);
            const struct gpucopy_piece piece = {device.start, pool, 2 * half};
            const struct gpucopy_row_copy rows = {device.start,      pool,      4, 4,
                                                  .bytes = half / 2, .count = 4};
            model_copy(device, host, piece);
            EXPECT_STATUS(gpucopy_pieces(copier, up, &piece, 1, NULL),
                          in_bounds ? cudaSuccess : cudaErrorInvalidValue);
            if (!in_bounds)
                OK(gpucopy_rows(copier, up, &rows, NULL));
            expect_buffer(device);
            free_buffer(device);
            OK(gpucopy_destroy(copier));
        }
    OK(cudaHostUnregister(pool));
    OK(cudaHostUnregister(pool + half));
    free_buffer(host);
}

/* A pool takes its memory in mappings of 32 MiB. */
static void a_piece_may_span_the_mappings_of_a_pool(void)
{
    const size_t bytes = SIZED(3, 100) * MIB;
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer from = new_buffer(GPUCOPY_PINNED, bytes);
    const struct buffer to = new_buffer(GPUCOPY_PAGEABLE, bytes);
    void *middle;
    OK(cudaMallocAsync(&middle, bytes, NULL));
    OK(gpucopy_pieces(copier, up, &(struct gpucopy_piece){middle, from.start, bytes}, 1, NULL));
    OK(gpucopy_pieces(copier, pageable_down, &(struct gpucopy_piece){to.start, middle, bytes}, 1,
                      NULL));
    memcpy(to.model, from.model, bytes);
    expect_buffer(to);
    OK(cudaFreeAsync(middle, NULL));
    OK(cudaStreamSynchronize(NULL));
    OK(gpucopy_destroy(copier));
    free_buffer(to);
    free_buffer(from);
}

/* The pool has more rows than one block of the check keeps bits for. */
static void a_device_index_that_repeats_a_destination_is_reported(void)
{
    enum { ROWS = 600000, COUNT = 1500 };
    static int64_t indices[COUNT];
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, ROWS);
    const struct buffer list = new_buffer(GPUCOPY_DEVICE, sizeof indices);
    const size_t repeated[] = {COUNT - 1, 0, COUNT / 2, COUNT - 2}; /* the first is no repeat */
    for (size_t way = 0; way < 3; way++) {
        struct gpucopy *copier =
            new_copier((struct gpucopy_options){.aim = way == 2 ? GPUCOPY_GENTLE : 0});
        const struct buffer from = new_buffer(way ? GPUCOPY_PINNED : GPUCOPY_PAGEABLE, COUNT);
        FOR_EACH (place, repeated, COUNT_OF(repeated)) {
            describe("way %zu, place %zu", way, *place);
            for (size_t i = 0; i < COUNT; i++)
                indices[i] = (int64_t)(i * (ROWS / COUNT));
            indices[COUNT - 1] = indices[*place];
            memcpy(list.model, indices, sizeof indices);
            write_buffer(list);
            const struct gpucopy_row_copy rows = {
                to.start,
                from.start,
                ROWS,
                COUNT,
                .to_index = {list.start, GPUCOPY_INT64, GPUCOPY_DEVICE},
                .bytes = 1,
                .count = COUNT};
            OK(gpucopy_rows(copier, way ? up : pageable_up, &rows, NULL));
            OK(cudaStreamSynchronize(NULL));
            EXPECT_STATUS(gpucopy_status(copier),
                          place == repeated ? cudaSuccess : cudaErrorInvalidValue);
            EXPECT(place == repeated || strstr(gpucopy_explain(copier), "row twice"));
        }
        free_buffer(from);
        OK(gpucopy_destroy(copier));
    }
    free_buffer(to);
    free_buffer(list);
}

/* Only a large upload takes so many threads that they leave the ring to the kernel. */
static void a_large_upload_on_many_threads(void)
{
    const size_t bytes = 28 * MIB + 5;
    struct gpucopy *copier =
        new_copier((struct gpucopy_options){.threads = 16, .staging_bytes = 8 * MIB});
    const struct buffer from = new_buffer(GPUCOPY_PAGEABLE, bytes + 1);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, bytes + 7);
    const struct gpucopy_piece piece = {to.start + 3, from.start + 1, bytes};
    model_copy(to, from, piece);
    OK(gpucopy_pieces(copier, pageable_up, &piece, 1, NULL));
    expect_buffer(to);
    free_buffer(to);
    free_buffer(from);
    OK(gpucopy_destroy(copier));
}

/* At uneven addresses, and on a GPU more than the engine sorts at a time. */
static void a_long_gentle_list(void)
{
    enum { COUNT = SIZED(5400, 50000), BYTES = 16 * 1024 + 24 };
    static struct gpucopy_piece pieces[COUNT];
    struct gpucopy *copier = new_copier((struct gpucopy_options){.aim = GPUCOPY_GENTLE});
    const struct buffer from = new_buffer(GPUCOPY_PINNED, 8 * (size_t)BYTES);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, (size_t)COUNT * BYTES);
    for (size_t i = 0; i < COUNT; i++) {
        pieces[i] = (struct gpucopy_piece){to.start + i * BYTES,
                                           from.start + below(from.bytes - BYTES), BYTES};
        model_copy(to, from, pieces[i]);
    }
    OK(gpucopy_pieces(copier, up, pieces, COUNT, NULL));
    expect_buffer(to);
    free_buffer(to);
    free_buffer(from);
    OK(gpucopy_destroy(copier));
}

#ifdef EMULATED
/* The emulated driver loses the context on too large a batch of these, as a real one has. */
static void many_short_pieces_of_mixed_sizes_for_the_engine(void)
{
    enum { COUNT = 520, MOST_BYTES = 24 * 1024 };
    struct gpucopy_piece pieces[COUNT];
    struct gpucopy *copier = new_copier((struct gpucopy_options){.method = GPUCOPY_ENGINE});
    const struct buffer from = new_buffer(GPUCOPY_PINNED, MOST_BYTES);
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, (size_t)COUNT * MOST_BYTES);
    cudaStream_t stream = new_stream();
    for (size_t i = 0; i < COUNT; i++) {
        pieces[i] = (struct gpucopy_piece){to.start + i * MOST_BYTES, from.start, MOST_BYTES - i};
        model_copy(to, from, pieces[i]);
    }
    OK(gpucopy_pieces(copier, up, pieces, COUNT, stream));
    OK(cudaStreamSynchronize(stream));
    expect_buffer(to);
    OK(cudaStreamDestroy(stream));
    free_buffer(to);
    free_buffer(from);
    OK(gpucopy_destroy(copier));
}

#else
/* There and back, by each method. */
static void one_piece_over_4_gib(void)
{
    const size_t words = (4 * GIB + 3 * MIB) / sizeof(uint64_t), bytes = words * sizeof(uint64_t);
    uint64_t *host;
    char *device;
    OK(cudaMallocHost((void **)&host, bytes));
    OK(cudaMalloc((void **)&device, bytes + 3));
    for (size_t i = 0; i < words; i++)
        host[i] = i;
    for (enum gpucopy_method method = GPUCOPY_ENGINE; method <= GPUCOPY_STAGED; method++) {
        describe("method %d", method);
        struct gpucopy *copier = new_copier((struct gpucopy_options){.method = method});
        OK(cudaMemset(device, 0, bytes + 3));
        OK(gpucopy_pieces(copier, up, &(struct gpucopy_piece){device + 3, host, bytes}, 1, NULL));
        OK(cudaStreamSynchronize(NULL));
        memset(host, 0, bytes);
        OK(gpucopy_pieces(copier, down, &(struct gpucopy_piece){host, device + 3, bytes}, 1, NULL));
        OK(cudaStreamSynchronize(NULL));
        for (size_t i = 0; i < words; i++)
            EXPECT(host[i] == i);
        OK(gpucopy_destroy(copier));
    }
    OK(cudaFree(device));
    OK(cudaFreeHost(host));
}
#endif

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(any_size_between_any_alignments)},
        {TEST(pieces_may_touch_across_allocations)},
        {TEST(a_pool_may_be_registered_in_parts)},
        {TEST(a_piece_may_span_the_mappings_of_a_pool)},
        {TEST(a_device_index_that_repeats_a_destination_is_reported)},
        {TEST(a_large_upload_on_many_threads)},
        {TEST(a_long_gentle_list)},
#ifdef EMULATED
        {TEST(many_short_pieces_of_mixed_sizes_for_the_engine)},
#else
        {TEST(one_piece_over_4_gib)},
#endif
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
