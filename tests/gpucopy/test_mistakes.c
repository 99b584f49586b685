/* What a caller can get wrong, and what a guest must leave alone. On the emulated device only,
 * since a mistake that slipped through would fault a real one. */
#include "tests/gpucopy/harness.h"

#include <stdlib.h>

enum { BYTES = 64 * 1024 };

static struct gpucopy *copier;
static struct buffer pageable, pinned, device;

static void set_up(struct gpucopy_options options)
{
    copier = new_copier(options);
    pageable = new_buffer(GPUCOPY_PAGEABLE, BYTES);
    pinned = new_buffer(GPUCOPY_PINNED, BYTES);
    device = new_buffer(GPUCOPY_DEVICE, BYTES);
}

static void tear_down(void)
{
    OK(cudaDeviceSynchronize());
    OK(cudaGetLastError());
    const struct buffer buffers[] = {pageable, pinned, device};
    FOR_EACH (buffer, buffers, COUNT_OF(buffers)) {
        expect_buffer(*buffer);
        free_buffer(*buffer);
    }
    OK(gpucopy_destroy(copier));
}

#define REFUSED(call, text)                                                                        \
    do {                                                                                           \
        EXPECT_STATUS(call, cudaErrorInvalidValue);                                                \
        describe("it said: %s", gpucopy_explain(copier));                                          \
        EXPECT(strstr(gpucopy_explain(copier), text));                                             \
    } while (0)

static cudaError_t copy_one(struct gpucopy_route route, void *to, const void *from, size_t bytes)
{
    return gpucopy_pieces(copier, route, &(struct gpucopy_piece){to, from, bytes}, 1, NULL);
}

static void null_arguments(void)
{
    set_up((struct gpucopy_options){0});
    EXPECT_STATUS(gpucopy_create(NULL, NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_pieces(NULL, up, NULL, 0, NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_rows(NULL, up, NULL, NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_boxes(NULL, up, NULL, 0, NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_status(NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_set_aim(NULL, GPUCOPY_GENTLE), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_wake(NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_last_call(NULL, NULL, NULL), cudaErrorInvalidValue);
    EXPECT_STATUS(gpucopy_memory_of(pinned.start, NULL, NULL), cudaErrorInvalidValue);
    OK(gpucopy_destroy(NULL));

    REFUSED(gpucopy_pieces(copier, up, NULL, 1, NULL), "list of pieces is null");
    REFUSED(gpucopy_boxes(copier, up, NULL, 1, NULL), "list of boxes is null");
    REFUSED(gpucopy_rows(copier, up, NULL, NULL), "is null");
    REFUSED(copy_one(up, NULL, pinned.start, 1), "piece 0: `to` is null");
    REFUSED(copy_one(pageable_up, device.start, NULL, 1), "piece 0: `from` is null");
    OK(gpucopy_pieces(copier, up, NULL, 0, NULL));
    EXPECT(!gpucopy_explain(copier)[0]);
    REFUSED(gpucopy_set_aim(copier, (enum gpucopy_aim)2), "not an aim");
    OK(gpucopy_set_aim(copier, GPUCOPY_GENTLE));
    EXPECT(!gpucopy_explain(copier)[0]);
    tear_down();
}

static void wrong_routes(void)
{
    set_up((struct gpucopy_options){0});
    REFUSED(copy_one(up, device.start, pageable.start, 8),
            "piece 0: `from` is pageable memory, but the call says pinned");
    REFUSED(copy_one(up, pinned.start, device.start, 8), "`to` is pinned memory");
    REFUSED(copy_one(pageable_up, device.start, device.start + 8, 8), "`from` is device memory");
    REFUSED(copy_one(within_device, pageable.start, device.start, 8), "`to` is pageable memory");
    REFUSED(copy_one((struct gpucopy_route){3, 0}, device.start, pageable.start, 8), "route");

    const struct gpucopy_piece last_wrong[] = {
        {device.start, pinned.start, 8}, {device.start + 9, pageable.start, 8}, {0}};
    REFUSED(gpucopy_pieces(copier, up, last_wrong, 3, NULL), "piece 1: `from`");
    const struct gpucopy_box box = {device.start, pageable.start, 4, 4, 4};
    REFUSED(gpucopy_boxes(copier, up, &box, 1, NULL), "box 0: `from` is pageable");
    tear_down();
}

static void bad_sizes(void)
{
    set_up((struct gpucopy_options){0});
    REFUSED(copy_one(up, device.start, pinned.start, SIZE_MAX), "overflows");
    REFUSED(copy_one(up, device.start + 1, pinned.start, BYTES), "`to` runs past the end");
    REFUSED(copy_one(up, device.start, pinned.start + 1, BYTES), "`from` runs past the end");
    REFUSED(gpucopy_pieces(copier, up, &(struct gpucopy_piece){0}, SIZE_MAX, NULL), "overflows");

    const size_t huge = (size_t)1 << 33;
    const struct {
        struct gpucopy_box box;
        const char *text;
    } boxes[] = {
        {{device.start, pinned.start, huge, huge, 1}, "overflows"},
        {{device.start, pinned.start, 1, 3, 1, .from_pitch = SIZE_MAX / 2 + 1}, "overflows"},
        {{device.start, pinned.start, 8, 2, 1, .to_pitch = 4}, "less than the width"},
        {{device.start, pinned.start, 8, 2, 2, .to_slice_pitch = BYTES}, "runs past the end"},
    };
    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        REFUSED(gpucopy_boxes(copier, up, &boxes[i].box, 1, NULL), boxes[i].text);

    const struct {
        struct gpucopy_row_copy rows;
        const char *text;
    } rows[] = {
        {{device.start, pinned.start, huge, huge, .bytes = huge, .count = huge}, "overflow"},
        {{device.start, pinned.start, 2, 3, SIZE_MAX, .bytes = 8, .count = 1}, "overflows"},
        {{device.start, pinned.start, 2, 3, .bytes = 8, .count = 3}, "`to_rows` is 2"},
        {{device.start, pinned.start, 2, 2, 4, .bytes = 8, .count = 2}, "less than a row"},
        {{device.start, pinned.start, 2, BYTES, .bytes = 8, .count = 2}, "`from` runs past"},
        {{device.start, pinned.start, 2, 2, .to_index.list = device.start, .bytes = 8, .count = 2},
         "`to_index.list` is device memory"},
        {{device.start, pinned.start, 2, 2, .to_index.list = pinned.start + 1, .bytes = 8,
          .count = 2},
         "not aligned"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        REFUSED(gpucopy_rows(copier, up, &rows[i].rows, NULL), rows[i].text);
    tear_down();
}

/* The good pieces copy what is there already, as a failed call may do some of its copies. */
static void mistakes_in_the_middle(void)
{
    for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_STAGED; method++) {
        set_up((struct gpucopy_options){.method = method});
        memcpy(pinned.model, device.model, BYTES);
        write_buffer(pinned);
        const struct gpucopy_piece wrong[] = {{NULL, pinned.start, 8},
                                              {device.start, NULL, 8},
                                              {device.start, pinned.start, SIZE_MAX - 3},
                                              {device.start, pinned.start, GIB}};
        FOR_EACH (piece, wrong, COUNT_OF(wrong)) {
            const struct gpucopy_piece pieces[] = {{device.start + 8, pinned.start + 8, 8},
                                                   *piece,
                                                   {device.start + 24, pinned.start + 24, 8}};
            REFUSED(gpucopy_pieces(copier, up, pieces, 3, NULL), "piece 1: ");
        }
        OK(copy_one(up, device.start, pinned.start, BYTES));
        tear_down();
    }

    set_up((struct gpucopy_options){.check = 1});
    const struct gpucopy_piece pieces[] = {{device.start, pinned.start, 8},
                                           {device.start + 16, pageable.start, 8},
                                           {device.start + 32, pinned.start, 8}};
    REFUSED(gpucopy_pieces(copier, up, pieces, 3, NULL), "piece 1: `from` is pageable");
    tear_down();
}

static void indices_out_of_range(void)
{
    const int32_t wrong[] = {-1, 4, INT32_MAX, INT32_MIN};
    FOR_EACH (index, wrong, COUNT_OF(wrong))
        for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_STAGED; method++) {
            set_up((struct gpucopy_options){.method = method});
            const int32_t indices[] = {3, *index, 0};
            struct gpucopy_row_copy rows = {
                device.start, pinned.start, 4, 4, .to_index.list = indices, .bytes = 8, .count = 3};
            REFUSED(gpucopy_rows(copier, up, &rows, NULL), "`to_index.list`[1] is ");
            expect_buffer(device);

            const struct buffer list = new_buffer(GPUCOPY_DEVICE, sizeof indices);
            memcpy(list.model, indices, sizeof indices);
            write_buffer(list);
            rows.to_index = (struct gpucopy_index){list.start, GPUCOPY_INT32, GPUCOPY_DEVICE};
            OK(gpucopy_rows(copier, up, &rows, NULL));
            memcpy(device.model + 24, pinned.model, 8);
            memcpy(device.model, pinned.model + 16, 8);
            OK(cudaStreamSynchronize(NULL));
            REFUSED(gpucopy_status(copier), "out of range");
            OK(gpucopy_status(copier));
            free_buffer(list);
            tear_down();
        }
}

static void other_devices(void)
{
    emulator_settings()->device_count = 2;
    set_up((struct gpucopy_options){0});
    OK(cudaSetDevice(1));
    const struct buffer foreign = new_buffer(GPUCOPY_DEVICE, 8);
    REFUSED(copy_one(up, foreign.start, pinned.start, 8),
            "is memory of device 1, but the handle serves device 0");
    OK(copy_one(up, device.start, pinned.start, 8));
    memcpy(device.model, pinned.model, 8);

    enum gpucopy_memory memory;
    int number;
    OK(gpucopy_memory_of(foreign.start, &memory, &number));
    EXPECT(memory == GPUCOPY_DEVICE && number == 1);
    OK(gpucopy_memory_of(pinned.start, &memory, &number));
    EXPECT(memory == GPUCOPY_PINNED && number == -1);
    OK(gpucopy_memory_of(pageable.start, &memory, NULL));
    EXPECT(memory == GPUCOPY_PAGEABLE);

    free_buffer(foreign);
    tear_down();
    OK(cudaGetDevice(&number));
    EXPECT(number == 1);
    emulator_reset();
}

static void pinned_memory_called_pageable_is_done_with_on_return(void)
{
    for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_ENGINE; method++) {
        set_up((struct gpucopy_options){.method = method});
        OK(copy_one(pageable_up, device.start, pinned.start, 100));
        memcpy(device.model, pinned.model, 100);
        memset(pinned.start, 0, 100);
        OK(copy_one(pageable_down, pinned.start, device.start, 100));
        expect_buffer(pinned);
        tear_down();
    }
}

static void bad_options(void)
{
    const size_t size = sizeof(struct gpucopy_options);
    const struct gpucopy_options wrong[] = {
        {0},
        {size, .aim = 2},
        {size, .method = 4},
        {size, .threads = -1},
        {size, .table_bytes = KIB},
        {size, .staging_bytes = SIZE_MAX},
        {size, .tuning = "engine_bytes"},
        {size, .tuning = "engine_bytes=-1"},
        {size, .tuning = "engine_bytes=4KB"},
        {size, .tuning = "engine_bytes=99999999999999999999999"},
        {size, .tuning = "speed=1"},
        {size, .tuning = "threads=4294967297"},
    };
    FOR_EACH (options, wrong, COUNT_OF(wrong)) {
        describe("options %td", options - wrong);
        EXPECT_STATUS(gpucopy_create(&copier, options), cudaErrorInvalidValue);
        EXPECT(!copier);
    }

    struct {
        struct gpucopy_options known;
        size_t newer;
    } longer = {{sizeof longer}, 1};
    EXPECT_STATUS(gpucopy_create(&copier, &longer.known), cudaErrorInvalidValue);
    longer.newer = 0;
    OK(gpucopy_create(&copier, &longer.known));
    OK(gpucopy_destroy(copier));

    const struct gpucopy_options older = {offsetof(struct gpucopy_options, threads), .threads = -1};
    OK(gpucopy_create(&copier, &older));
    OK(gpucopy_destroy(copier));
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(null_arguments)},
        {TEST(wrong_routes)},
        {TEST(bad_sizes)},
        {TEST(mistakes_in_the_middle)},
        {TEST(indices_out_of_range)},
        {TEST(other_devices)},
        {TEST(pinned_memory_called_pageable_is_done_with_on_return)},
        {TEST(bad_options)},
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
