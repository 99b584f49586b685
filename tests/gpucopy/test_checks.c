/* Every piece is checked, wherever it stands, and cheaply. On the emulated device only, since a
 * mistake that slipped through would fault a real one. */
#include "tests/gpucopy/harness.h"

#include <cuda.h>
#include <stdio.h>

enum { LONG_LIST = 700, PIECE_BYTES = 16, SMALL_BYTES = 512 };

static struct gpucopy_piece pieces[LONG_LIST];

static void expect_refusal(struct gpucopy *copier, cudaError_t status, const char *item,
                           size_t place, const char *text)
{
    char name[32];
    snprintf(name, sizeof name, "%s %zu: ", item, place);
    EXPECT_STATUS(status, cudaErrorInvalidValue);
    EXPECT(strstr(gpucopy_explain(copier), name) && strstr(gpucopy_explain(copier), text));
    OK(cudaDeviceSynchronize());
}

/* Puts the piece among good ones: in lists of both lengths, that touch or not, and as a box. */
static void expect_refused_anywhere(struct gpucopy_route route, struct gpucopy_piece wrong,
                                    const char *text)
{
    static struct gpucopy_box boxes[LONG_LIST];
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer to = new_buffer(route.to, (size_t)LONG_LIST * PIECE_BYTES);
    const struct buffer from = new_buffer(route.from, to.bytes);
    const size_t counts[] = {5, LONG_LIST, LONG_LIST};
    FOR_EACH (count, counts, COUNT_OF(counts)) {
        describe("to %d from %d, list %td: %s", route.to, route.from, count - counts, text);
        const size_t place = *count / 2, bytes = PIECE_BYTES - (count - counts < 2);
        for (size_t i = 0; i < *count; i++) {
            pieces[i] = i == place ? wrong
                                   : (struct gpucopy_piece){to.start + i * PIECE_BYTES,
                                                            from.start + i * PIECE_BYTES, bytes};
            boxes[i] = (struct gpucopy_box){pieces[i].to, pieces[i].from, pieces[i].bytes, 1, 1};
        }
        expect_refusal(copier, gpucopy_pieces(copier, route, pieces, *count, NULL), "piece", place,
                       text);
        expect_refusal(copier, gpucopy_boxes(copier, route, boxes, *count, NULL), "box", place,
                       text);
    }
    OK(gpucopy_destroy(copier));
    free_buffer(to);
    free_buffer(from);
}

static void an_overrun_leaves_the_next_allocation_alone(void)
{
    for (unsigned way = 0; way < 9; way++) {
        const struct gpucopy_route route = {way / 3, way % 3};
        const struct buffer other = new_buffer(route.from, 2 * (size_t)SMALL_BYTES);
        /* Under a pageable route, pinned memory still has its bounds. */
        const enum gpucopy_memory kind = route.to == GPUCOPY_PAGEABLE ? GPUCOPY_PINNED : route.to;
        const struct buffer small = new_buffer(kind, SMALL_BYTES);
        const struct buffer next = new_buffer(kind, SMALL_BYTES);
        EXPECT(next.start == small.start + SMALL_BYTES);
        expect_refused_anywhere(route,
                                (struct gpucopy_piece){small.start, other.start, other.bytes},
                                "`to` runs past the end of its allocation");
        expect_refused_anywhere((struct gpucopy_route){route.from, route.to},
                                (struct gpucopy_piece){other.start, small.start + 1, SMALL_BYTES},
                                "`from` runs past the end of its allocation");
        expect_buffer(next);
        free_buffer(next);
        free_buffer(small);
        free_buffer(other);
    }
}

static void memory_of_another_kind(void)
{
    const struct buffer pageable = new_buffer(GPUCOPY_PAGEABLE, SMALL_BYTES),
                        pinned = new_buffer(GPUCOPY_PINNED, SMALL_BYTES),
                        device = new_buffer(GPUCOPY_DEVICE, SMALL_BYTES);
    const struct {
        struct gpucopy_route route;
        struct gpucopy_piece piece;
        const char *text;
    } cases[] = {
        {up, {device.start, pageable.start, 8}, "`from` is pageable memory"},
        {down, {pageable.start, device.start, 8}, "`to` is pageable memory"},
        {within_device, {device.start, pinned.start, 8}, "`from` is pinned memory"},
        {pageable_up, {device.start, device.start + 8, 8}, "`from` is device memory"},
        {pageable_up, {pageable.start, pageable.start + 8, 8}, "`to` is pageable memory"},
        {pageable_up, {device.start, NULL, 8}, "`from` is null"},
        {pageable_down, {device.start, device.start + 8, 8}, "`to` is device memory"},
        {{GPUCOPY_PAGEABLE, GPUCOPY_PAGEABLE}, {pinned.start, device.start, 8}, "is device memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refused_anywhere(cases[i].route, cases[i].piece, cases[i].text);

    OK(cudaHostRegister(pageable.start, pageable.bytes, cudaHostRegisterReadOnly));
    expect_refused_anywhere(down, (struct gpucopy_piece){pageable.start, device.start, 8},
                            "`to` is mapped read-only");
    OK(cudaHostUnregister(pageable.start));
    free_buffer(pageable);
    free_buffer(pinned);
    free_buffer(device);
}

/* Four pages are reserved. The first two can be used, and the third is only mapped. */
static void virtual_memory_ends_where_its_mappings_do(void)
{
    const size_t page = 2 * MIB;
    const CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr base;
    EXPECT(!cuMemAddressReserve(&base, 4 * page, 0, 0, 0));
    for (size_t i = 0; i < 3; i++) {
        CUmemGenericAllocationHandle handle;
        EXPECT(!cuMemCreate(&handle, page, &properties, 0));
        EXPECT(!cuMemMap(base + i * page, page, 0, handle, 0) && !cuMemRelease(handle));
    }
    EXPECT(!cuMemSetAccess(base, 2 * page, &access, 1));
    char *start = (char *)base; // NOLINT(performance-no-int-to-ptr): the driver's are numbers

    struct gpucopy *copier = new_copier((struct gpucopy_options){.method = GPUCOPY_KERNEL});
    const struct buffer from = new_buffer(GPUCOPY_PINNED, SMALL_BYTES);
    const struct buffer across = {GPUCOPY_DEVICE, start + page - 8, from.model, from.bytes};
    OK(gpucopy_pieces(copier, up, &(struct gpucopy_piece){across.start, from.start, from.bytes}, 1,
                      NULL));
    expect_buffer(across);

    const struct gpucopy_piece beyond = {start + 2 * page - 8, from.start, 9};
    expect_refused_anywhere(up, beyond, "without access");
    EXPECT(!cuMemUnmap(base + 2 * page, page));
    expect_refused_anywhere(up, beyond, "runs past the end of what is mapped");
    expect_refused_anywhere(up, (struct gpucopy_piece){start + 3 * page, from.start, 8},
                            "reserved, but not mapped");

    const struct buffer list = new_buffer(GPUCOPY_DEVICE, sizeof(int32_t));
    for (int32_t row = 1; row < 3; row++) {
        struct gpucopy_row_copy rows = {start,      from.start, 4, 1, page, .to_index.list = &row,
                                        .bytes = 8, .count = 1};
        EXPECT_STATUS(gpucopy_rows(copier, up, &rows, NULL),
                      row == 1 ? cudaSuccess : cudaErrorInvalidValue);
        EXPECT((strstr(gpucopy_explain(copier), "not mapped") != NULL) == (row == 2));
        rows.to_index = (struct gpucopy_index){list.start, GPUCOPY_INT32, GPUCOPY_DEVICE};
        EXPECT_STATUS(gpucopy_rows(copier, up, &rows, NULL), cudaErrorInvalidValue);
    }
    expect_buffer((struct buffer){GPUCOPY_DEVICE, start + page, from.model, 8});
    free_buffer(list);

    EXPECT(!cuMemUnmap(base, 2 * page) && !cuMemAddressFree(base, 4 * page));
    OK(gpucopy_destroy(copier));
    free_buffer(from);
}

/* The pieces are checked as they are sent, so this one is found in the middle of a plan. */
static void copy_with_one_registered_piece(struct gpucopy_options options, bool uploads,
                                           size_t place)
{
    enum { BYTES = 64 };
    emulator_settings()->registered_in_place = 0;
    const struct gpucopy_route route = uploads ? up : down;
    const struct buffer to = new_buffer(route.to, (size_t)LONG_LIST * BYTES);
    const struct buffer from = new_buffer(route.from, to.bytes);
    const struct buffer registered = new_buffer(GPUCOPY_PAGEABLE, BYTES);
    OK(cudaHostRegister(registered.start, registered.bytes, cudaHostRegisterMapped));
    spread_out(pieces, LONG_LIST, to, from);
    if (uploads) {
        pieces[place].from = registered.start;
    } else {
        memcpy(to.model + place * BYTES, pieces[place].to, BYTES);
        pieces[place].to = registered.start;
    }
    model_copy(uploads ? to : registered, uploads ? registered : from, pieces[place]);

    struct gpucopy *copier = new_copier(options);
    const bool refused = options.method == GPUCOPY_KERNEL;
    if (refused) { /* it may have done any of its copies, but nothing else */
        write_buffer(to);
        write_buffer(registered);
    }
    EXPECT_STATUS(gpucopy_pieces(copier, route, pieces, LONG_LIST, NULL),
                  refused ? cudaErrorNotSupported : cudaSuccess);
    OK(cudaStreamSynchronize(NULL));
    expect_buffer(to);
    expect_buffer(registered);
    OK(gpucopy_destroy(copier));
    OK(cudaHostUnregister(registered.start));
    free_buffer(registered);
    free_buffer(to);
    free_buffer(from);
    emulator_reset();
}

static void registered_memory_at_another_address_goes_to_the_engine(void)
{
    const struct gpucopy_options shared = {.aim = GPUCOPY_GENTLE, .tuning = EAGER_SHARING};
    for (int uploads = 0; uploads < 2; uploads++)
        for (size_t place = LONG_LIST / 8; place < LONG_LIST; place += LONG_LIST / 4) {
            describe("upload %d, piece %zu", uploads, place);
            copy_with_one_registered_piece(shared, uploads, place);
            for (enum gpucopy_method method = GPUCOPY_AUTO; method <= GPUCOPY_KERNEL; method++)
                copy_with_one_registered_piece((struct gpucopy_options){.method = method}, uploads,
                                               place);
        }
}

/* The CUDA calls of a handle's second upload, whose sources take turns in so many allocations. */
static size_t calls_for(enum gpucopy_memory memory, size_t allocations, int in_bounds)
{
    static struct buffer sources[LONG_LIST];
    struct gpucopy *copier = new_copier((struct gpucopy_options){.in_bounds = in_bounds});
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, (size_t)LONG_LIST * PIECE_BYTES);
    for (size_t i = 0; i < allocations; i++)
        sources[i] = new_buffer(memory, SMALL_BYTES);
    for (size_t i = 0; i < LONG_LIST; i++) {
        const struct buffer source = sources[i * 11 % allocations];
        pieces[i] = (struct gpucopy_piece){to.start + i * PIECE_BYTES, source.start + 1, 8};
        model_copy(to, source, pieces[i]);
    }
    size_t calls = 0;
    for (int turn = 0; turn < 2; turn++) {
        const size_t before = emulator_counters().calls;
        OK(gpucopy_pieces(copier, (struct gpucopy_route){GPUCOPY_DEVICE, memory}, pieces, LONG_LIST,
                          NULL));
        calls = emulator_counters().calls - before;
        expect_buffer(to);
    }
    FOR_EACH (source, sources, allocations)
        free_buffer(*source);
    free_buffer(to);
    OK(gpucopy_destroy(copier));
    return calls;
}

static void cuda_is_asked_once_for_each_allocation(void)
{
    const size_t least = calls_for(GPUCOPY_PINNED, 1, 0);
    EXPECT(least < 20);
    EXPECT(calls_for(GPUCOPY_PINNED, 50, 0) == least + 49);
    EXPECT(calls_for(GPUCOPY_PINNED, LONG_LIST, 0) == least + LONG_LIST - 1);
    EXPECT(calls_for(GPUCOPY_PINNED, LONG_LIST, 1) <= least + 1);
    EXPECT(calls_for(GPUCOPY_PAGEABLE, LONG_LIST, 0) < 40);
}

static void nothing_is_remembered_from_one_call_to_the_next(void)
{
    struct gpucopy *copier = new_copier((struct gpucopy_options){0});
    const struct buffer to = new_buffer(GPUCOPY_DEVICE, SMALL_BYTES);
    const struct buffer from = new_buffer(GPUCOPY_PINNED, SMALL_BYTES);
    const struct gpucopy_piece piece = {to.start, from.start, 8};
    OK(gpucopy_pieces(copier, up, &piece, 1, NULL));
    OK(cudaDeviceSynchronize());
    free_buffer(to);
    expect_refusal(copier, gpucopy_pieces(copier, up, &piece, 1, NULL), "piece", 0, "`to` is");
    free_buffer(from);
    OK(gpucopy_destroy(copier));
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(an_overrun_leaves_the_next_allocation_alone)},
        {TEST(memory_of_another_kind)},
        {TEST(virtual_memory_ends_where_its_mappings_do)},
        {TEST(registered_memory_at_another_address_goes_to_the_engine)},
        {TEST(cuda_is_asked_once_for_each_allocation)},
        {TEST(nothing_is_remembered_from_one_call_to_the_next)},
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
