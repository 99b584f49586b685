/* Seeded random calls against memcpy. Every byte around a destination is a guard. */
#include "tests/gpucopy/harness.h"

#include <stdio.h>
#include <stdlib.h>

/* The limits that constants.h names. */
enum { MOST_PACKED_BYTES = 24 * KIB, MOST_TRANSFERS = 16 };

enum { MOST_PIECES = SIZED(1500, 100000) };

/* The variable ROUNDS asks for a longer or a shorter search. */
static size_t rounds(void)
{
    const char *given = getenv("ROUNDS");
    return given ? strtoul(given, NULL, 10) : SIZED(250, 500);
}

struct round {
    struct gpucopy *copier;
    struct gpucopy_route route;
    struct buffer to, from;
    cudaStream_t stream;
    cudaError_t expected;
    struct buffer lists[2]; /* of indices, if it has any */
};

/* Makes one random call, and models it. */
typedef cudaError_t random_call(struct round *round);

/* Any value of a constant must give the right bytes. */
static const char *random_tuning(void)
{
#define ANY_SIZE MIB
#define ANY_COUNT 2048
    static const struct {
        const char *name;
        size_t most;
    } constants[] = {
#define CONSTANT(name, initial, most) {#name, most},
#include "lib/src/constants.h"
    };
    static char text[2048];
    int length = snprintf(text, sizeof text, "%s%s", below(2) ? EAGER_TWO_HOPS : "",
                          below(2) ? EAGER_SHARING : "");
    for (size_t i = below(2) * 6; i > 0; i--) {
        const size_t which = below(COUNT_OF(constants));
        length += snprintf(text + length, sizeof text - (size_t)length, " %s=%zu",
                           constants[which].name, any_size(size_min(constants[which].most, MIB)));
    }
    return text;
}

static struct gpucopy_options random_options(void)
{
    return (struct gpucopy_options){
        .aim = below(3) ? GPUCOPY_SOONEST : GPUCOPY_GENTLE,
        .method = below(2) ? GPUCOPY_AUTO : (enum gpucopy_method)(1 + below(3)),
        .check = !below(4),
        .threads = (int)below(5),
        .table_bytes = below(2) ? 64 * KIB + below(KIB) : 0,
        .staging_bytes = below(4) ? 256 * KIB + any_size(4 * MIB) : SIZED(MIB, 0),
        .engine_bytes = below(2) ? any_size(64 * KIB) : 0,
        .staged_bytes = any_size(MIB),
        .gentle_blocks = below(4),
        .device_bytes = below(2) ? 64 * KIB + any_size(MIB) : SIZED(MIB, 0),
        .tuning = random_tuning(),
    };
}

static struct gpucopy_route random_route(void)
{
    const enum gpucopy_memory other = (enum gpucopy_memory)below(3);
    if (!below(12))
        return (struct gpucopy_route){(enum gpucopy_memory)below(2), (enum gpucopy_memory)below(2)};
    return below(2) ? (struct gpucopy_route){GPUCOPY_DEVICE, other}
                    : (struct gpucopy_route){other, GPUCOPY_DEVICE};
}

static struct round begin_round(struct gpucopy *copier, struct gpucopy_options options,
                                size_t number)
{
    const struct gpucopy_route route = random_route();
    const size_t most = number % 16 ? SIZED(256 * KIB, 4 * MIB) : SIZED(2 * MIB, 48 * MIB);
    describe("round %zu: to %d from %d, method %d, aim %d", number, route.to, route.from,
             options.method, options.aim);

    const bool on_host = route.to != GPUCOPY_DEVICE && route.from != GPUCOPY_DEVICE;
    const bool pageable = route.to == GPUCOPY_PAGEABLE || route.from == GPUCOPY_PAGEABLE;
    const bool on_device = route.to == GPUCOPY_DEVICE && route.from == GPUCOPY_DEVICE;
    const bool unsupported = (options.method == GPUCOPY_KERNEL && (on_host || pageable)) ||
                             (options.method == GPUCOPY_STAGED && on_device);
    return (struct round){
        .copier = copier,
        .route = route,
        .to = new_buffer(route.to, 4 * KIB + below(most)),
        .from = new_buffer(route.from, 4 * KIB + below(most)),
        .stream = below(4) ? new_stream() : NULL,
        .expected = unsupported ? cudaErrorNotSupported : cudaSuccess,
    };
}

/* Holds the call to its promises about when pageable memory is read and written. */
static void make_call(struct round *round, random_call *call)
{
    EXPECT_STATUS(call(round), round->expected);
    if (!round->expected && round->route.to == GPUCOPY_PAGEABLE)
        expect_buffer(round->to);
    if (round->route.from == GPUCOPY_PAGEABLE)
        memset(round->from.start, 0, round->from.bytes);
}

static void end_round(struct round round)
{
    OK(cudaStreamSynchronize(round.stream));
    if (!round.expected)
        expect_buffer(round.to);
    if (round.route.from != GPUCOPY_PAGEABLE)
        expect_buffer(round.from);

    OK(cudaGetLastError());
    if (round.stream)
        OK(cudaStreamDestroy(round.stream));
    const struct buffer buffers[] = {round.to, round.from, round.lists[0], round.lists[1]};
    FOR_EACH (buffer, buffers, COUNT_OF(buffers))
        free_buffer(*buffer);
}

static void call_with_new_handles(random_call *call)
{
    for (size_t number = 0; number < rounds(); number++) {
        seed(number);
        const struct gpucopy_options options = random_options();
        struct round round = begin_round(new_copier(options), options, number);
        make_call(&round, call);
        OK(gpucopy_destroy(round.copier));
        end_round(round);
    }
}

static cudaError_t copy_random_pieces(struct round *round)
{
    struct gpucopy_piece *pieces = malloc(MOST_PIECES * sizeof *pieces);
    const size_t most = below(2) ? any_size(MOST_PIECES) : below(MOST_PIECES);
    const size_t share = round->to.bytes / (most + 1);
    const size_t count = random_pieces(pieces, most, below(2) ? share : any_size(share * 4),
                                       round->to, below(300), round->to.bytes, round->from);
    const cudaError_t status =
        gpucopy_pieces(round->copier, round->route, pieces, count, round->stream);
    memset(pieces, 0xFF, count * sizeof *pieces);
    free(pieces);
    return status;
}

static void pieces_match_memcpy(void)
{
    call_with_new_handles(copy_random_pieces);
}

/* Sets up one side's index list, in a buffer for the caller to free. */
static struct buffer random_index(struct gpucopy_index *index, size_t *rows, size_t pool,
                                  size_t count)
{
    *index = (struct gpucopy_index){NULL, (enum gpucopy_index_type)below(2),
                                    (enum gpucopy_memory)size_min(below(4), GPUCOPY_DEVICE)};
    const struct buffer list = new_buffer(index->memory, (count + 1) * sizeof(int64_t));
    index->list = below(5) ? list.start : NULL;
    shuffle(rows, pool);
    for (size_t i = 0; i < count; i++) {
        rows[i] = index->list ? rows[i] : i;
        if (index->type == GPUCOPY_INT64)
            ((int64_t *)list.model)[i] = (int64_t)rows[i];
        else
            ((int32_t *)list.model)[i] = (int32_t)rows[i];
    }
    write_buffer(list);
    return list;
}

static cudaError_t copy_random_rows(struct round *round)
{
    size_t *to_rows = malloc(MOST_PIECES * sizeof *to_rows);
    size_t *from_rows = malloc(MOST_PIECES * sizeof *from_rows);
    const size_t room = size_min(round->to.bytes, round->from.bytes) - KIB;
    const size_t unit = below(2) ? 16 : 1, bytes = (unit + any_size(room / 2)) & -unit;
    const size_t to_pitch = bytes + below(3) * unit, from_pitch = bytes + below(3) * unit;
    const size_t to_start = below(16) * unit, from_start = below(16) * unit;
    struct gpucopy_row_copy rows = {
        .to = round->to.start + to_start,
        .from = round->from.start + from_start,
        .to_rows = size_min(room / to_pitch, MOST_PIECES),
        .from_rows = size_min(room / from_pitch, MOST_PIECES),
        .to_pitch = to_pitch == bytes ? 0 : to_pitch,
        .from_pitch = from_pitch,
        .bytes = bytes,
    };
    rows.count = below(size_min(rows.to_rows, rows.from_rows) + 1);
    round->lists[0] = random_index(&rows.to_index, to_rows, rows.to_rows, rows.count);
    round->lists[1] = random_index(&rows.from_index, from_rows, rows.from_rows, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        memcpy(round->to.model + to_start + to_rows[i] * to_pitch,
               round->from.model + from_start + from_rows[i] * from_pitch, bytes);

    const cudaError_t status = gpucopy_rows(round->copier, round->route, &rows, round->stream);
    FOR_EACH (list, round->lists, 2)
        if (list->memory != GPUCOPY_DEVICE)
            memset(list->start, 0xFF, list->bytes);
    OK(gpucopy_status(round->copier));
    free(to_rows);
    free(from_rows);
    return status;
}

static void rows_match_memcpy(void)
{
    call_with_new_handles(copy_random_rows);
}

static void many_short_rows_of_a_pageable_pool(void)
{
    enum { ROWS = 65536 + 300, BYTES = 3 };
    size_t *to_rows = malloc(ROWS * sizeof *to_rows), *from_rows = malloc(ROWS * sizeof *from_rows);
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    for (size_t turn = 0; turn < 6; turn++) {
        const struct gpucopy_route route = turn % 2 ? pageable_up : pageable_down;
        const struct buffer to = new_buffer(route.to, (size_t)ROWS * BYTES);
        const struct buffer from = new_buffer(route.from, (size_t)ROWS * BYTES);
        struct gpucopy_row_copy rows = {to.start, from.start,     ROWS,
                                        ROWS,     .bytes = BYTES, .count = ROWS};
        const struct buffer buffers[] = {to, from,
                                         random_index(&rows.to_index, to_rows, ROWS, ROWS),
                                         random_index(&rows.from_index, from_rows, ROWS, ROWS)};
        for (size_t i = 0; i < ROWS; i++)
            memcpy(to.model + to_rows[i] * BYTES, from.model + from_rows[i] * BYTES, BYTES);
        OK(gpucopy_rows(copier, route, &rows, NULL));
        OK(cudaStreamSynchronize(NULL));
        OK(gpucopy_status(copier));
        FOR_EACH (buffer, buffers, COUNT_OF(buffers)) {
            expect_buffer(*buffer);
            free_buffer(*buffer);
        }
    }
    OK(gpucopy_destroy(copier));
    free(to_rows);
    free(from_rows);
}

/* Sets one side's pitches, at times with the slices inside the rows, and returns its extent. */
static size_t random_pitches(const struct gpucopy_box *box, size_t unit, size_t *pitch,
                             size_t *slice_pitch)
{
    const bool swapped = !below(6);
    const size_t inner = swapped ? box->depth : box->height;
    const size_t outer = swapped ? box->height : box->depth;
    const size_t small = box->width + (below(2) ? any_size(40) * unit : 0);
    const size_t large = small * (inner + below(2)) + (below(3) ? 0 : below(9) * unit);
    *pitch = swapped ? large : small;
    *slice_pitch = swapped ? small : large;
    return large * outer;
}

/* False if it does not fit from `*at` on. */
static bool random_box(struct gpucopy_box *box, const struct round *round, size_t *at)
{
    const size_t unit = (size_t)1 << below(5), room = round->to.bytes / 2;
    *box = (struct gpucopy_box){.width = any_size(room / 16) & -unit};
    box->height = any_size(room / (box->width + 16) / 2);
    box->depth = any_size(room / (box->width + 16) / (box->height + 1));
    const size_t to_extent = random_pitches(box, unit, &box->to_pitch, &box->to_slice_pitch);
    const size_t from_extent = random_pitches(box, unit, &box->from_pitch, &box->from_slice_pitch);
    const size_t start = (*at + unit - 1) & -unit;
    if (start + to_extent > round->to.bytes || from_extent > round->from.bytes)
        return false;
    char *to = box->to = round->to.start + start;
    const char *from = box->from =
        round->from.start + (below(round->from.bytes - from_extent + 1) & -unit);
    *at = start + to_extent;

    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++)
            model_copy(round->to, round->from,
                       (struct gpucopy_piece){
                           to + z * box->to_slice_pitch + y * box->to_pitch,
                           from + z * box->from_slice_pitch + y * box->from_pitch, box->width});
    if (box->to_slice_pitch == box->to_pitch * box->height)
        box->to_slice_pitch = 0;
    if (box->from_pitch == box->width)
        box->from_pitch = 0;
    return true;
}

static cudaError_t copy_random_boxes(struct round *round)
{
    enum { MOST_BOXES = 150 };
    struct gpucopy_box boxes[MOST_BOXES];
    size_t count = 0;
    for (size_t tries = 1 + any_size(MOST_BOXES - 1), at = 0; tries > 0; tries--)
        count += random_box(&boxes[count], round, &at);
    const cudaError_t status =
        gpucopy_boxes(round->copier, round->route, boxes, count, round->stream);
    memset(boxes, 0xFF, sizeof boxes);
    return status;
}

static void boxes_match_memcpy(void)
{
    call_with_new_handles(copy_random_boxes);
}

/* Each call finds the tables and rings as the ones before left them, in flight on other streams. */
static void one_handle_serves_any_run_of_calls(void)
{
    enum { CALLS = 16 };
    random_call *const calls[] = {copy_random_pieces, copy_random_rows, copy_random_boxes};
    for (size_t first = 0; first < rounds(); first += CALLS) {
        seed(first);
        const struct gpucopy_options options = random_options();
        struct gpucopy *copier = new_copier(options);
        struct round run[CALLS];
        for (size_t i = 0; i < CALLS; i++)
            run[i] = begin_round(copier, options, first + i);
        describe("the run from round %zu on", first);
        for (size_t i = 0; i < CALLS; i++) {
            OK(gpucopy_set_aim(copier, below(3) ? GPUCOPY_SOONEST : GPUCOPY_GENTLE));
            make_call(&run[i], calls[below(COUNT_OF(calls))]);
        }
        OK(gpucopy_destroy(copier));
        FOR_EACH (round, run, CALLS)
            end_round(*round);
    }
}

/* A full transfer would take more tasks than can be cut at once. */
static void a_lone_transfer_need_not_be_full(void)
{
    struct gpucopy *copier = new_copier((struct gpucopy_options){
        .threads = 1, .tuning = "transfers_in_flight=1 most_task_bytes=128"});
    for (int uploads = 0; uploads < 2; uploads++) {
        const struct gpucopy_route route = uploads ? pageable_up : pageable_down;
        const struct buffer to = new_buffer(route.to, 256 * KIB);
        const struct buffer from = new_buffer(route.from, to.bytes);
        struct gpucopy_piece pieces[2];
        spread_out(pieces, COUNT_OF(pieces), to, from);
        OK(gpucopy_pieces(copier, route, pieces, COUNT_OF(pieces), NULL));
        expect_buffer(to);
        free_buffer(to);
        free_buffer(from);
    }
    OK(gpucopy_destroy(copier));
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(pieces_match_memcpy)},
        {TEST(rows_match_memcpy)},
        {TEST(many_short_rows_of_a_pageable_pool)},
        {TEST(boxes_match_memcpy)},
        {TEST(one_handle_serves_any_run_of_calls)},
        {TEST(a_lone_transfer_need_not_be_full)},
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
