#include "tests/gpucopy/harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const struct gpucopy_route up = {GPUCOPY_DEVICE, GPUCOPY_PINNED},
                           down = {GPUCOPY_PINNED, GPUCOPY_DEVICE},
                           within_device = {GPUCOPY_DEVICE, GPUCOPY_DEVICE},
                           pageable_up = {GPUCOPY_DEVICE, GPUCOPY_PAGEABLE},
                           pageable_down = {GPUCOPY_PAGEABLE, GPUCOPY_DEVICE};

static _Thread_local char description[256];
static _Thread_local uint64_t state;

void fail(const char *file, int line, const char *what, const char *detail)
{
    fprintf(stderr, "%s:%d: %s %s\n    in: %s\n", file, line, what, detail, description);
    _exit(1);
}

void expect_status(const char *file, int line, const char *call, cudaError_t status,
                   cudaError_t expected)
{
    if (status != expected)
        fail(file, line, call, cudaGetErrorName(status));
}

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

int run_tests(const struct test *tests, size_t count, int argc, char **argv)
{
    enum { SKIPPED = 77 };
    int devices;
    if (cudaGetDeviceCount(&devices) != cudaSuccess)
        return SKIPPED;

    int ran = 0;
    for (const struct test *test = tests; test < tests + count; test++) {
        bool wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            wanted |= strcmp(argv[i], test->name) == 0;
        if (!wanted)
            continue;
        seed(0);
        describe("%s", test->name);
        test->run();
        printf("passed: %s\n", test->name);
        fflush(stdout);
        ran++;
    }
    return ran == 0 || ran < argc - 1;
}

void seed(uint64_t number)
{
    state = number * 0xD1342543DE82EF95;
}

static uint64_t next_random(void)
{
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

size_t below(size_t limit)
{
    return next_random() % limit;
}

size_t any_size(size_t most)
{
    const size_t bits = 64 - (size_t)__builtin_clzll(most | 1);
    return below(size_min(most, (size_t)2 << below(bits)) + 1);
}

void shuffle(size_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = below(i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
}

struct gpucopy *new_copier(struct gpucopy_options options)
{
    struct gpucopy *copier;
    options.size = sizeof options;
    OK(gpucopy_create(&copier, &options));
    return copier;
}

cudaStream_t new_stream(void)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

struct buffer new_buffer(enum gpucopy_memory memory, size_t bytes)
{
    struct buffer buffer = {memory, NULL, malloc(bytes + sizeof(uint64_t)), bytes};
    if (memory == GPUCOPY_DEVICE)
        OK(cudaMalloc((void **)&buffer.start, bytes));
    else if (memory == GPUCOPY_PINNED)
        OK(cudaMallocHost((void **)&buffer.start, bytes));
    else
        buffer.start = malloc(bytes);
    EXPECT(buffer.start && buffer.model);

    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        memcpy(buffer.model + at, &(uint64_t){next_random()}, sizeof(uint64_t));
    write_buffer(buffer);
    return buffer;
}

void free_buffer(struct buffer buffer)
{
    if (buffer.memory == GPUCOPY_DEVICE)
        OK(cudaFree(buffer.start));
    else if (buffer.memory == GPUCOPY_PINNED)
        OK(cudaFreeHost(buffer.start));
    else
        free(buffer.start);
    free(buffer.model);
}

void write_buffer(struct buffer buffer)
{
    if (buffer.memory != GPUCOPY_DEVICE) {
        memcpy(buffer.start, buffer.model, buffer.bytes);
        return;
    }
    OK(cudaMemcpyAsync(buffer.start, buffer.model, buffer.bytes, cudaMemcpyDefault, NULL));
    OK(cudaStreamSynchronize(NULL));
}

void expect_buffer(struct buffer buffer)
{
    char *fetched = buffer.memory == GPUCOPY_DEVICE ? malloc(buffer.bytes) : NULL;
    if (fetched)
        OK(cudaMemcpyAsync(fetched, buffer.start, buffer.bytes, cudaMemcpyDefault, NULL));
    const char *held = fetched ? fetched : buffer.start;
    if (memcmp(held, buffer.model, buffer.bytes) != 0) {
        size_t at = 0;
        while (held[at] == buffer.model[at])
            at++;
        char detail[64];
        snprintf(detail, sizeof detail, "%zu of %zu", at, buffer.bytes);
        fail(__FILE__, __LINE__, "wrong byte at", detail);
    }
    free(fetched);
}

void model_copy(struct buffer to, struct buffer from, struct gpucopy_piece piece)
{
    memcpy(to.model + ((char *)piece.to - to.start),
           from.model + ((const char *)piece.from - from.start), piece.bytes);
}

size_t random_pieces(struct gpucopy_piece *pieces, size_t most, size_t largest, struct buffer to,
                     size_t start, size_t end, struct buffer from)
{
    const size_t unit = (size_t)1 << below(3) * 2, to_gaps = below(3), from_jumps = below(3);
    size_t count = 0;
    for (size_t at = start, source = 0; count < most; count++) {
        const size_t bytes = size_min(below(2) ? any_size(largest) : largest, from.bytes) & -unit;
        at += below(2) < to_gaps ? any_size(200) & -unit : 0;
        if (at + bytes > end)
            break;
        if (below(2) < from_jumps || source + bytes > from.bytes)
            source = below(from.bytes - bytes + 1) & -unit;
        pieces[count] = (struct gpucopy_piece){to.start + at, from.start + source, bytes};
        model_copy(to, from, pieces[count]);
        if (!bytes && below(2))
            pieces[count] = (struct gpucopy_piece){0};
        at += bytes;
        source += bytes;
    }
    return count;
}

void spread_out(struct gpucopy_piece *pieces, size_t count, struct buffer to, struct buffer from)
{
    const size_t step = to.bytes / count;
    for (size_t i = 0; i < count; i++) {
        pieces[i] =
            (struct gpucopy_piece){to.start + i * step, from.start + (count - 1 - i) * step, step};
        model_copy(to, from, pieces[i]);
    }
}
