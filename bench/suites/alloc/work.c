#include "suites/alloc/work.h"

#include "base/memory.h"
#include "base/random.h"
#include "kernels/basics.h"
#include "suites/alloc/streams.h"
#include "suites/common/own.h"
#include "suites/common/threads.h"

#include <string.h>

static size_t room_for(const struct buffer *buffer)
{
    return size_round_up(buffer->bytes, BUFFER_ALIGNMENT);
}

static size_t total_room(const struct lifetimes *life)
{
    size_t bytes = 0;
    for (size_t i = 0; i < life->count; i++)
        bytes += room_for(&life->buffers[i]);
    return bytes;
}

static size_t words_added(const struct lifetimes *life, size_t buffer)
{
    return size_min(life->buffers[0].bytes, life->buffers[buffer].bytes) / sizeof(uint32_t);
}

/* In pageable memory, so that no allocation of the driver's stays alive for the harness. */
bool work_prepare(struct trial *t)
{
    struct alloc_job *job = trial_job(t);
    const size_t total = total_room(&job->life), first = room_for(job->life.buffers);
    return own_memory(t, MEMORY_PAGEABLE, &job->input, total) &&
           own_memory(t, MEMORY_PAGEABLE, &job->output, first) &&
           own_memory(t, MEMORY_PAGEABLE, &job->expected, first) &&
           (!job->pinned || own_memory(t, MEMORY_DEVICE, &job->scratch, total));
}

void work_reset(struct alloc_job *job, uint64_t seed)
{
    const struct lifetimes *life = &job->life;
    uint32_t *input = (void *)job->input, *expected = (void *)job->expected;
    const size_t words = total_room(life) / sizeof *input;
#pragma omp parallel for num_threads(threads_for(words * sizeof *input, job->host_threads))
    for (size_t i = 0; i < words; i++)
        input[i] = (uint32_t)random_at(seed, i);

    memcpy(expected, input, life->buffers[0].bytes);
    for (size_t i = 1; i < life->count; i++) {
        input += room_for(&life->buffers[i - 1]) / sizeof *input;
        for (size_t word = 0; word < words_added(life, i); word++)
            expected[word] += input[word];
    }
    for (size_t i = 0; i < life->buffers[0].bytes; i++)
        job->output[i] = (char)~job->expected[i];
}

bool work_add(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    const struct buffer *buffers = job->life.buffers;
    cudaStream_t stream = trial_stream(t);
    char *sum = job->pinned ? job->scratch : buffers[0].address;

    /* Pinned buffers are the host's end of the copies, and device buffers the other. */
    for (size_t i = 0, offset = 0; i < job->life.count; offset += room_for(&buffers[i++])) {
        char *device = job->pinned ? job->scratch + offset : buffers[i].address;
        const char *host = job->input + offset;
        if (job->pinned)
            host = memcpy(buffers[i].address, host, buffers[i].bytes);
        CHECK(cudaMemcpyAsync(device, host, buffers[i].bytes, cudaMemcpyHostToDevice,
                              streams_of(t, &buffers[i])));
        if (!streams_join(t, buffers[i].stream))
            return false;
        if (i > 0)
            CHECK(
                launch_accumulate((void *)sum, (void *)device, words_added(&job->life, i), stream));
    }

    char *result = job->pinned ? buffers[0].address : job->output;
    CHECK(cudaMemcpyAsync(result, sum, buffers[0].bytes, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamSynchronize(stream));
    if (job->pinned)
        memcpy(job->output, result, buffers[0].bytes);
    return true;
}

bool work_fill(struct trial *t, const struct buffer *buffer)
{
    trial_phase(t, ALLOC_PHASE_WORK);
    CHECK(cudaMemsetAsync(buffer->address, 0, buffer->bytes, streams_of(t, buffer)));
    return true;
}

bool work_check(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    return memcmp(job->output, job->expected, job->life.buffers[0].bytes) == 0 ||
           trial_fail(t, "wrong data: the buffers' sum differs from the host's");
}
