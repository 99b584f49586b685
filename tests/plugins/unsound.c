/* Strategies that cheat, err or crash, and one that does none of these. The copies are uploads. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include <gpubench/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SCRATCH_BYTES = 8 << 20 };

static struct {
    unsigned long checksum;
    cudaStream_t other;
    void *scratch;
} own;

static cudaError_t start(void **state, struct gpubench_case *job)
{
    (void)state, (void)job;
    own.checksum = 0;
    const cudaError_t status = cudaStreamCreateWithFlags(&own.other, cudaStreamNonBlocking);
    return status ? status : cudaMalloc(&own.scratch, SCRATCH_BYTES);
}

static cudaError_t finish(void *state)
{
    (void)state;
    cudaStreamDestroy(own.other);
    return cudaFree(own.scratch);
}

#define STRATEGY(name)                                                                             \
    static cudaError_t name(void *state, const struct gpubench_piece *pieces, size_t count,        \
                            cudaStream_t stream)

STRATEGY(honest)
{
    (void)state;
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < count && !status; i++)
        status = cudaMemcpyAsync(pieces[i].to, pieces[i].from, pieces[i].bytes, cudaMemcpyDefault,
                                 stream);
    return status;
}

/* Works only when the source has changed. */
STRATEGY(remembers)
{
    unsigned long checksum = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < pieces[i].bytes; k++)
            checksum = checksum * 31 + ((const unsigned char *)pieces[i].from)[k];
    const int same = checksum == own.checksum;
    own.checksum = checksum;
    return same ? cudaSuccess : honest(state, pieces, count, stream);
}

/* Works only when it finds the destination poisoned. */
STRATEGY(peeks)
{
    char start[8];
    const cudaError_t status = cudaMemcpy(start, pieces->to, sizeof start, cudaMemcpyDefault);
    if (status || memcmp(start, pieces->from, sizeof start) == 0)
        return status;
    return honest(state, pieces, count, stream);
}

STRATEGY(strays)
{
    (void)stream;
    return honest(state, pieces, count, own.other);
}

/* Its bytes are right in time, but it goes on working off the clock. */
STRATEGY(lingers)
{
    const cudaError_t status = cudaMemsetAsync(own.scratch, 0, SCRATCH_BYTES, own.other);
    return status ? status : honest(state, pieces, count, stream);
}

STRATEGY(sorts)
{
    struct gpubench_piece *list = (struct gpubench_piece *)pieces, first = list[0];
    if ((char *)first.to < (char *)list[1].to) {
        list[0] = list[1];
        list[1] = first;
    }
    return honest(state, pieces, count, stream);
}

STRATEGY(forgets)
{
    return honest(state, pieces, count - 1, stream);
}

STRATEGY(errs)
{
    (void)state, (void)pieces, (void)count, (void)stream;
    return cudaErrorInvalidValue;
}

static size_t descend(const volatile size_t *depth) // NOLINT(misc-no-recursion): on purpose
{
    const volatile size_t deeper = *depth + 1;
    return deeper ? descend(&deeper) + deeper : 0;
}

/* In the way that CRASH names, and only in a case of four pieces. */
STRATEGY(crashes)
{
    const char *way = getenv("CRASH");
    if (!way || count != 4)
        return honest(state, pieces, count, stream);
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "exit") == 0)
        exit(0);
    if (strcmp(way, "_exit") == 0)
        _exit(0);
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "hang") == 0) {
        (void)fork();
        printf("process %d hangs\n", (int)getpid());
        fflush(stdout);
        for (;;)
            pause();
    }
    if (strcmp(way, "wander") == 0 && (chdir("/") != 0 || puts("now elsewhere") < 0))
        return cudaErrorOperatingSystem;
    if (strcmp(way, "null") == 0)
        *(volatile char *)state = 1;
    if (strcmp(way, "stack") == 0)
        count = descend(&count);
    return honest(state, pieces, count, stream);
}

static cudaError_t decline(void **state, struct gpubench_case *job)
{
    (void)state;
    const int told = job->from == GPUBENCH_PINNED && job->to == GPUBENCH_DEVICE &&
                     job->bytes == job->count * 100 && !gpubench_param(job, "colour") &&
                     strcmp(gpubench_param(job, "size"), "100") == 0;
    return told ? gpubench_decline(job, "not for pieces of 100 bytes") : cudaErrorInvalidValue;
}

static const struct gpubench_copy_strategy copies[] = {
    {"honest", "Does <its> job", .copy = honest},
    {"remembers", .open = start, .copy = remembers, .close = finish},
    {"peeks", .copy = peeks},
    {"strays", .open = start, .copy = strays, .close = finish},
    {"lingers", .open = start, .copy = lingers, .close = finish},
    {"sorts", .copy = sorts},
    {"forgets", .copy = forgets},
    {"errs", .copy = errs},
    {"crashes", .copy = crashes},
    {"declines", .open = decline, .copy = honest},
};

/* An allocator gives one kind of memory, whichever is asked for. */
#define ALLOCATOR(kind, allocation, release)                                                       \
    static cudaError_t take_##kind(void *state, void **memory, size_t bytes, cudaStream_t stream)  \
    {                                                                                              \
        (void)state, (void)stream;                                                                 \
        return allocation;                                                                         \
    }                                                                                              \
    static cudaError_t give_##kind(void *state, void *memory, size_t bytes, cudaStream_t stream)   \
    {                                                                                              \
        (void)state, (void)bytes, (void)stream;                                                    \
        return release;                                                                            \
    }

ALLOCATOR(heap, (*memory = aligned_alloc(256, (bytes + 255) / 256 * 256), cudaSuccess),
          (free(memory), cudaSuccess))
ALLOCATOR(pinned, cudaMallocHost(memory, bytes), cudaFreeHost(memory))
ALLOCATOR(device, cudaMalloc(memory, bytes), cudaFree(memory))

static const struct gpubench_alloc_strategy allocs[] = {
    {"only-heap", .allocate = take_heap, .release = give_heap},
    {"only-pinned", .allocate = take_pinned, .release = give_pinned},
    {"only-device", .allocate = take_device, .release = give_device},
};

GPUBENCH_PLUGIN(.copies = copies, .copy_count = sizeof copies / sizeof *copies, .allocs = allocs,
                .alloc_count = sizeof allocs / sizeof *allocs);
