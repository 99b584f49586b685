/* Random sequences of copies, kernels, host reads and writes, and frees, on busy streams of every
 * kind. Each runs with cudaMemcpyAsync, with the library's defaults, and with two hops wherever
 * they can be taken. All must give the bytes of one model. A sequence waits only where
 * cudaMemcpyAsync's promises leave a race.
 *
 * SEQUENCES sets how many, and FIRST_SEQUENCE the first one's seed. */
#include "tests/gpucopy/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEGACY, PER_THREAD, BLOCKING, NON_BLOCKING, URGENT, STREAMS, NO_STREAM = STREAMS };
enum { BUFFERS = 6, STEPS = 10, MOST_PIECES = 1500, MOST_ROWS = 300 };

/* The larger ones reach the handle's threads and side streams. */
static const size_t buffer_sizes[] = {SIZED(32, 128) * KIB, SIZED(300 * KIB, 4 * MIB),
                                      SIZED(600 * KIB, 20 * MIB)};

struct tracked {
    struct buffer buffer;
    size_t stream; /* that may still be working on it */
};

struct world {
    struct gpucopy *copier; /* null for the plain calls */
    struct tracked sets[COUNT_OF(buffer_sizes)][BUFFERS];
};

static cudaStream_t streams[STREAMS];
static cudaEvent_t event;

static bool take_turns(size_t a, size_t b)
{
    return (a == LEGACY && b <= BLOCKING) || (b == LEGACY && a <= BLOCKING);
}

/* Driver 580's own short uploads overtake the legacy stream, so only the library relies on that. */
static void use_on_stream(const struct gpucopy *copier, struct tracked *tracked, size_t stream)
{
    if (tracked->stream != NO_STREAM && tracked->stream != stream &&
        !(copier && take_turns(stream, tracked->stream))) {
        OK(cudaEventRecord(event, streams[tracked->stream]));
        OK(cudaStreamWaitEvent(streams[stream], event, 0));
    }
    tracked->stream = tracked->buffer.memory == GPUCOPY_PAGEABLE ? NO_STREAM : stream;
}

static void use_on_host(struct tracked *tracked)
{
    if (tracked->stream != NO_STREAM)
        OK(cudaStreamSynchronize(streams[tracked->stream]));
    tracked->stream = NO_STREAM;
}

static void copy_plainly(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    if (bytes)
        OK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

/* With `other`, every third piece comes from there. */
static void copy_pieces(struct gpucopy *copier, struct gpucopy_route route, struct buffer to,
                        struct buffer from, const struct buffer *other, cudaStream_t stream)
{
    static struct gpucopy_piece pieces[MOST_PIECES];
    const size_t most = 1 + any_size(below(8) ? 40 : MOST_PIECES - 1);
    const size_t largest = size_max(to.bytes / most >> below(2) * below(8), 16);
    const size_t count = random_pieces(pieces, most, largest, to, 0, to.bytes, from);
    for (size_t i = 1; other && i < count; i += 3)
        if (pieces[i].bytes) {
            pieces[i].from = other->start + ((const char *)pieces[i].from - from.start);
            model_copy(to, *other, pieces[i]);
        }
    if (copier)
        OK(gpucopy_pieces(copier, route, pieces, count, stream));
    for (size_t i = 0; !copier && i < count; i++)
        copy_plainly(pieces[i].to, pieces[i].from, pieces[i].bytes, stream);
}

static void copy_rows(struct gpucopy *copier, struct gpucopy_route route, struct buffer to,
                      struct buffer from, cudaStream_t stream)
{
    static size_t slots[MOST_ROWS], blocks[MOST_ROWS];
    const size_t rows = 1 + any_size(MOST_ROWS - 1), pitch = to.bytes / rows;
    const size_t bytes = pitch - below(2) * any_size(pitch - 1), count = 1 + below(rows);
    const size_t in_order = below(4); /* 0 for `to`, 1 for `from` */
    shuffle(slots, rows);
    for (size_t i = 0; i < count; i++) {
        slots[i] = in_order == 0 ? i : slots[i];
        blocks[i] = in_order == 1 ? i : below(rows);
        const struct gpucopy_piece row = {to.start + slots[i] * pitch,
                                          from.start + blocks[i] * pitch, bytes};
        model_copy(to, from, row);
        if (!copier)
            copy_plainly(row.to, row.from, bytes, stream);
    }
    const struct gpucopy_row_copy copy = {to.start,
                                          from.start,
                                          rows,
                                          rows,
                                          pitch,
                                          pitch,
                                          {slots, GPUCOPY_INT64},
                                          {blocks, GPUCOPY_INT64},
                                          bytes,
                                          count};
    if (copier)
        OK(gpucopy_rows(copier, route, &copy, stream));
}

static void copy_box(struct gpucopy *copier, struct gpucopy_route route, struct buffer to,
                     struct buffer from, cudaStream_t stream)
{
    const size_t height = 1 + any_size(40), pitch = to.bytes / height;
    const size_t width = 1 + any_size(pitch - 1);
    const struct gpucopy_box box = {
        to.start + below(pitch - width + 1),   from.start, width, height, 1, .to_pitch = pitch,
        .from_pitch = below(2) ? pitch : width};
    for (size_t y = 0; y < height; y++) {
        const struct gpucopy_piece row = {(char *)box.to + y * pitch,
                                          from.start + y * box.from_pitch, width};
        model_copy(to, from, row);
        if (!copier)
            copy_plainly(row.to, row.from, width, stream);
    }
    if (copier)
        OK(gpucopy_boxes(copier, route, &box, 1, stream));
}

static enum gpucopy_memory as_called(struct buffer buffer)
{
    return buffer.memory == GPUCOPY_PINNED && below(3) == 0 ? GPUCOPY_PAGEABLE : buffer.memory;
}

static void copy(struct gpucopy *copier, struct tracked *to, struct tracked *from,
                 struct tracked *third, size_t stream)
{
    struct gpucopy_route route = {as_called(to->buffer), as_called(from->buffer)};
    const bool mixes =
        third->buffer.memory == GPUCOPY_PINNED && from->buffer.memory == GPUCOPY_PAGEABLE;
    const size_t form = mixes ? 0 : below(4);
    use_on_stream(copier, to, stream);
    use_on_stream(copier, from, stream);
    if (mixes)
        use_on_stream(copier, third, stream);
    if (form < 2)
        copy_pieces(copier, route, to->buffer, from->buffer, mixes ? &third->buffer : NULL,
                    streams[stream]);
    else if (form == 2)
        copy_rows(copier, route, to->buffer, from->buffer, streams[stream]);
    else
        copy_box(copier, route, to->buffer, from->buffer, streams[stream]);
}

static void run_kernel(const struct gpucopy *copier, struct tracked *to, struct tracked *from,
                       size_t stream)
{
    const size_t bytes = 1 + below(size_min(to->buffer.bytes, SIZED(4 * KIB, MIB)));
    const size_t at = below(to->buffer.bytes - bytes + 1);
    const struct gpucopy_piece piece = {to->buffer.start + at, from->buffer.start + at, bytes};
    use_on_stream(copier, to, stream);
    use_on_stream(copier, from, stream);
    model_copy(to->buffer, from->buffer, piece);
    OK(copy_early(piece.to, piece.from, bytes, streams[stream]));
}

static void write_on_host(struct tracked *tracked)
{
    const struct buffer buffer = tracked->buffer;
    const size_t at = below(buffer.bytes), bytes = below(buffer.bytes - at + 1);
    use_on_host(tracked);
    for (size_t i = at, change = 1 + below(255); i < at + bytes; i++)
        buffer.model[i] = (char)((size_t)buffer.model[i] + change);
    memcpy(buffer.start + at, buffer.model + at, bytes);
}

static void replace(struct tracked *tracked)
{
    const struct buffer old = tracked->buffer;
    use_on_host(tracked);
    if (old.memory != GPUCOPY_DEVICE)
        explicit_bzero(old.start, old.bytes);
    free_buffer(old);
    tracked->buffer = new_buffer(old.memory, old.bytes);
}

static void take_step(struct gpucopy *copier, struct tracked *set, size_t stream)
{
    size_t order[BUFFERS];
    shuffle(order, BUFFERS);
    struct tracked *first = &set[order[0]], *second = &set[order[1]];
    const enum gpucopy_memory memory = first->buffer.memory;
    const size_t choice = below(100);
    if (below(2))
        OK(keep_busy(any_size(400), streams[stream]));
    if (choice < 15 && memory != GPUCOPY_PAGEABLE && second->buffer.memory != GPUCOPY_PAGEABLE) {
        run_kernel(copier, first, second, stream);
    } else if (choice < 30 && memory != GPUCOPY_DEVICE) {
        write_on_host(first);
    } else if (choice < 45 && memory != GPUCOPY_DEVICE) {
        use_on_host(first);
        expect_buffer(first->buffer);
    } else if (choice >= (memory == GPUCOPY_PAGEABLE ? 92 : 99)) {
        replace(first);
    } else {
        copy(copier, first, second, &set[order[2]], stream);
    }
}

static void run_sequence(struct world *world, size_t number)
{
    seed(number);
    describe("sequence %zu, by %s", number, world->copier ? "gpucopy" : "cudaMemcpyAsync");
    struct tracked *set = world->sets[below(SIZED(10, 30)) ? 0 : below(10) ? 1 : 2];
    const size_t used[] = {below(STREAMS), below(2) ? LEGACY : below(STREAMS)};
    for (size_t step = 0; step < STEPS; step++)
        take_step(world->copier, set, used[below(2)]);
    for (size_t i = 0; i < BUFFERS; i++) {
        use_on_host(&set[i]);
        expect_buffer(set[i].buffer);
    }
}

static size_t number_in(const char *variable, size_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : otherwise;
}

static void sequences_match_cudaMemcpyAsync(void)
{
    streams[PER_THREAD] = cudaStreamPerThread; // NOLINT(performance-no-int-to-ptr): CUDA's own
    streams[NON_BLOCKING] = new_stream();
    OK(cudaStreamCreate(&streams[BLOCKING]));
    OK(cudaStreamCreateWithPriority(&streams[URGENT], cudaStreamNonBlocking, -1));
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    struct world worlds[] = {
        {NULL},
        {new_copier((struct gpucopy_options){0})},
        {new_copier((struct gpucopy_options){.aim = GPUCOPY_GENTLE,
                                             .tuning = EAGER_TWO_HOPS EAGER_SHARING,
                                             .device_bytes = SIZED(64, 256) * KIB})}};
    for (struct world *world = worlds; world < worlds + COUNT_OF(worlds); world++) {
        seed(0);
        for (size_t size = 0; size < COUNT_OF(buffer_sizes); size++)
            for (size_t i = 0; i < BUFFERS; i++)
                world->sets[size][i] =
                    (struct tracked){new_buffer(i % 3, buffer_sizes[size]), NO_STREAM};
    }

    const size_t first = number_in("FIRST_SEQUENCE", 0);
    const size_t count = number_in("SEQUENCES", SIZED(300, 10000));
    for (size_t number = first; number < first + count; number++)
        for (size_t i = 0; i < COUNT_OF(worlds); i++)
            run_sequence(&worlds[i], number);
    printf("no difference in %zu sequences\n", count);

    FOR_EACH (world, worlds, COUNT_OF(worlds)) {
        OK(gpucopy_destroy(world->copier));
        for (size_t size = 0; size < COUNT_OF(buffer_sizes); size++)
            FOR_EACH (tracked, world->sets[size], BUFFERS)
                free_buffer(tracked->buffer);
    }
    OK(cudaEventDestroy(event));
    for (size_t stream = BLOCKING; stream < STREAMS; stream++)
        OK(cudaStreamDestroy(streams[stream]));
}

int main(int argc, char **argv)
{
    const struct test tests[] = {{TEST(sequences_match_cudaMemcpyAsync)}};
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
