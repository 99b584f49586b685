/* Buffers are freed on a stream that is busy, and the same sizes are then asked for on an idle one.
 * The allocator may give out other memory, wait, or make the second stream wait. It is wrong only
 * if the second stream can write to the same memory before the first has reached the free.
 *
 * That is read from an event, and the busy stream never touches the buffers. So an allocator that
 * unmaps them too early cannot make the GPU fault. */
#include "suites/alloc/handover.h"

#include "base/memory.h"
#include "kernels/basics.h"
#include "suites/alloc/streams.h"

#include <stdlib.h>

enum { ROUNDS = 4, MOST_BUFFERS = 1024 };

/* Far longer than the calls take when they are served from a cache. If the host is held up for
 * longer still, that round sees nothing; it cannot blame an allocator that is right. */
static const uint64_t busy_ns = 2000000, busy_ns_a_buffer = 5000;

/* Stand-ins for some of the case's buffers, all on one stream. */
struct batch {
    struct buffer buffers[MOST_BUFFERS];
    size_t indices[MOST_BUFFERS], count;
};

/* Of the buffers that the case holds at its peak, so that an allocator with just enough slots can
 * serve them. As many as fit in `room`, so that one that reuses its oldest slot first comes round
 * to them; if none fits, the smallest. */
static void choose(struct batch *batch, const struct lifetimes *life, size_t room)
{
    bool *at_peak = memory_new(life->count, sizeof *at_peak);
    for (size_t i = 0; i <= life->peak_step; i++)
        at_peak[life->steps[i].buffer] = life->steps[i].takes;
    size_t smallest = life->steps[life->peak_step].buffer;
    for (size_t i = 0; i < life->count && batch->count < MOST_BUFFERS; i++) {
        const size_t bytes = life->buffers[i].bytes;
        if (at_peak[i] && bytes < life->buffers[smallest].bytes)
            smallest = i;
        if (at_peak[i] && bytes <= room) {
            room -= bytes;
            batch->indices[batch->count++] = i;
        }
    }
    free(at_peak);
    if (batch->count == 0)
        batch->indices[batch->count++] = smallest;
    for (size_t i = 0; i < batch->count; i++)
        batch->buffers[i].bytes = life->buffers[batch->indices[i]].bytes;
}

static bool take(struct trial *t, const struct allocator *allocator, struct batch *batch, size_t i,
                 size_t stream)
{
    struct buffer *buffer = &batch->buffers[i];
    buffer->stream = stream;
    return buffer->held = allocator->take(t, allocator->state, batch->indices[i], buffer);
}

static bool give_all(struct trial *t, const struct allocator *allocator, struct batch *batch)
{
    bool given = true;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->buffers[i].held)
            given &= allocator->give(t, allocator->state, batch->indices[i], &batch->buffers[i]);
        batch->buffers[i].held = false;
    }
    return given;
}

static bool overlaps_any(const struct buffer *buffer, const struct batch *batch)
{
    FOR_EACH (other, batch->buffers, batch->count)
        if (lifetimes_compare_ranges(buffer, other) == 0)
            return true;
    return false;
}

/* For memory that stream `from` has freed behind the job's event. */
static bool waits_its_turn(struct trial *t, const struct buffer *buffer, size_t from)
{
    const struct alloc_job *job = trial_job(t);
    CHECK(cudaMemsetAsync(buffer->address, 0, 1, streams_of(t, buffer)));
    CHECK(cudaStreamSynchronize(streams_of(t, buffer)));
    const cudaError_t status = cudaEventQuery(job->event);
    if (status == cudaErrorNotReady)
        return trial_fail(t,
                          "wrong data: the allocator gave a block to stream %zu while stream %zu, "
                          "which had freed it, was still using it",
                          buffer->stream, from);
    return ACCEPT("cudaEventQuery", status);
}

static bool hand_over(struct trial *t, const struct allocator *allocator, struct batch *before,
                      struct batch *after, size_t from)
{
    const struct alloc_job *job = trial_job(t);
    for (size_t i = 0; i < before->count; i++)
        if (!take(t, allocator, before, i, from))
            return false;
    CHECK(launch_spin(busy_ns + busy_ns_a_buffer * before->count, streams_at(t, from)));
    CHECK(cudaEventRecord(job->event, streams_at(t, from)));
    if (!give_all(t, allocator, before))
        return false;

    /* After one that passes, the first stream is idle and there is no more to see. */
    for (size_t i = 0; i < after->count; i++) {
        if (!take(t, allocator, after, i, (from + 1) % job->life.stream_count))
            return false;
        if (overlaps_any(&after->buffers[i], before))
            return waits_its_turn(t, &after->buffers[i], from);
    }
    return true;
}

bool handover_check(struct trial *t, const struct allocator *allocator)
{
    const struct alloc_job *job = trial_job(t);
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (job->limit_bytes)
        free_bytes = size_min(free_bytes, job->limit_bytes);

    /* A per-stream cache allocates the memory again in every round, and rounds it up. */
    struct batch *before = trial_memory(t, 2, sizeof *before), *after = before + 1;
    choose(before, &job->life, size_min(free_bytes / 4 / ROUNDS, 256 * MIB));
    *after = *before;
    bool sound = true;
    for (size_t round = 0; sound && round < ROUNDS; round++) {
        sound = hand_over(t, allocator, before, after, round % job->life.stream_count);
        sound &= give_all(t, allocator, before);
        sound &= give_all(t, allocator, after);
        sound &= ACCEPT("cudaDeviceSynchronize", cudaDeviceSynchronize());
    }
    return sound;
}
