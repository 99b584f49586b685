#include "suites/common/compat.h"
#include "suites/common/fan.h"
#include "suites/copy/in_place.h"
#include "suites/copy/ring.h"

static const char *const no_host_side = "neither side is in host memory";

static bool copy_each(struct trial *t, const cudaStream_t *streams, size_t stream_count)
{
    const struct copy_job *job = trial_job(t);
    for (size_t i = 0; i < job->count; i++) {
        const struct piece *piece = &job->pieces[i];
        CHECK(cudaMemcpyAsync(piece->to, piece->from, piece->bytes, cudaMemcpyDefault,
                              streams[i % stream_count]));
    }
    trial_count(t, COPY_COPIES, (double)job->count);
    return true;
}

static bool split(struct trial *t)
{
    cudaStream_t stream = trial_stream(t);
    while (trial_next(t))
        if (!copy_each(t, &stream, 1))
            return false;
    return true;
}

static bool split_sync(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    trial_count(t, COPY_COPIES, (double)job->count);
    trial_leaves_no_work(t);

    while (trial_next(t)) {
        FOR_EACH (piece, job->pieces, job->count)
            CHECK(cudaMemcpy(piece->to, piece->from, piece->bytes, cudaMemcpyDefault));
        /* cudaMemcpy can return before a pageable upload or a device copy has ended. */
        CHECK(cudaStreamSynchronize(NULL));
    }
    return true;
}

static bool streams(struct trial *t)
{
    struct fan fan;
    if (!fan_open(t, &fan))
        return false;
    while (trial_next(t))
        if (!fan_out(t, &fan) || !copy_each(t, fan.streams, FAN_STREAMS) || !fan_in(t, &fan))
            return false;
    return true;
}

static bool merge_and_copy(struct trial *t, bool blind)
{
    const struct copy_job *job = trial_job(t);
    while (trial_next(t)) {
        size_t copies = 0;
        for (size_t next = 0; next < job->count; copies++) {
            const struct piece run = pieces_merge(job->pieces, job->count, &next, blind);
            const cudaError_t status =
                cudaMemcpyAsync(run.to, run.from, run.bytes, cudaMemcpyDefault, trial_stream(t));
            const struct piece *last = &job->pieces[next - 1];
            const bool crosses =
                last->from_block != run.from_block || last->to_block != run.to_block;
            if (status == cudaErrorInvalidValue && blind && crosses)
                return trial_skip(t, "the driver refuses a copy across two allocations: %s (%s)",
                                  cudaGetErrorString(status), cudaGetErrorName(status));
            if (!ACCEPT("cudaMemcpyAsync", status))
                return false;
        }
        trial_count(t, COPY_COPIES, (double)copies);
    }
    return true;
}

static bool merged(struct trial *t)
{
    return merge_and_copy(t, false);
}

static bool merged_blind(struct trial *t)
{
    return merge_and_copy(t, true);
}

static bool pack(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    if (!copy_host_side(job))
        return trial_skip(t, "%s", no_host_side);
    char *buffer;
    struct staging staging;
    if (!own_memory(t, MEMORY_PINNED, &buffer, job->bytes) ||
        !staging_open(t, &staging, buffer, job->bytes, 1))
        return false;
    if (!copy_is_upload(job))
        trial_leaves_no_work(t);

    while (trial_next(t)) {
        staging_start(&staging);
        if (copy_is_upload(job))
            staging_exchange(&staging, 0, job->bytes);
        if (!staging_transfer(t, &staging, 0, job->bytes))
            return false;
        if (!copy_is_upload(job)) {
            CHECK(cudaStreamSynchronize(trial_stream(t)));
            staging_exchange(&staging, 0, job->bytes);
        }
        trial_count(t, COPY_COPIES, (double)staging.copies);
    }
    return true;
}

static bool pipeline(struct trial *t)
{
    if (!copy_host_side(trial_job(t)))
        return trial_skip(t, "%s", no_host_side);
    struct ring *ring = ring_open(t);
    if (!ring)
        return false;
    while (trial_next(t))
        if (!ring_run(t, ring))
            return false;
    return true;
}

static bool move_by_kernel(struct trial *t, const struct piece *pieces)
{
    const struct copy_job *job = trial_job(t);
    struct mover mover;
    if (!mover_open(t, &mover, job->count))
        return false;

    while (trial_next(t)) {
        mover_start(&mover);
        if (!mover_add(t, &mover, pieces, job->count) || !mover_launch(t, &mover))
            return false;
        trial_count(t, COPY_COPIES, (double)mover.launches);
    }
    return true;
}

static bool has_pageable_side(const struct copy_job *job)
{
    return job->from.kind == MEMORY_PAGEABLE || job->to.kind == MEMORY_PAGEABLE;
}

static bool kernel(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    if (has_pageable_side(job))
        return trial_skip(t, "a kernel cannot reach pageable memory");
    return move_by_kernel(t, job->pieces);
}

static bool register_then_kernel(struct trial *t)
{
    if (!has_pageable_side(trial_job(t)))
        return trial_skip(t, "neither side is in pageable memory");
    if (!trial_device(t)->can_register)
        return trial_skip(t, "this device cannot register host memory");
    const struct piece *pieces = in_place_register(t);
    return pieces && move_by_kernel(t, pieces);
}

/* Driver 580 crashes inside the call on 20,000 pinned pieces of mixed sizes. A call for this many
 * already takes long enough that making several costs nothing. */
enum { MOST_IN_A_BATCH = 1024 };

static bool copy_batch(struct trial *t, const struct piece *pieces, size_t count, size_t *copies)
{
    void *to[MOST_IN_A_BATCH];
    const void *from[MOST_IN_A_BATCH];
    size_t bytes[MOST_IN_A_BATCH], filled = 0;
    FOR_EACH (piece, pieces, count) {
        to[filled] = piece->to;
        from[filled] = piece->from;
        bytes[filled] = piece->bytes;
        filled += piece->bytes > 0;
    }
    *copies += filled;

    const cudaError_t status =
        filled ? compat_memcpy_batch(to, from, bytes, filled, trial_stream(t)) : cudaSuccess;
    if (status == cudaErrorNotSupported || status == cudaErrorCallRequiresNewerDriver)
        return trial_skip(t, "needs CUDA 12.8 or later, in the build and in the driver");
    return ACCEPT("cudaMemcpyBatchAsync", status);
}

static bool batch(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    while (trial_next(t)) {
        size_t copies = 0;
        for (size_t i = 0; i < job->count; i += MOST_IN_A_BATCH)
            if (!copy_batch(t, job->pieces + i, size_min(job->count - i, MOST_IN_A_BATCH), &copies))
                return false;
        trial_count(t, COPY_COPIES, (double)copies);
    }
    return true;
}

static cudaError_t release_graph(void *graph)
{
    return cudaGraphDestroy(graph);
}

static cudaError_t release_executable(void *executable)
{
    return cudaGraphExecDestroy(executable);
}

static bool graph(struct trial *t)
{
    cudaStream_t stream = trial_stream(t);
    cudaGraph_t captured = NULL;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    const bool copied = copy_each(t, &stream, 1); /* the capture must end even if this fails */
    CHECK(cudaStreamEndCapture(stream, &captured));
    trial_defer(t, release_graph, captured);
    if (!copied)
        return false;

    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, captured, 0));
    trial_defer(t, release_executable, executable);
    while (trial_next(t))
        CHECK(cudaGraphLaunch(executable, stream));
    return true;
}

static bool two_d(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    const struct piece *first = job->pieces;
    size_t to_pitch, from_pitch;
    if (!pieces_form_rows(first, job->count, &to_pitch, &from_pitch) || first->bytes == 0)
        return trial_skip(t, "the pieces are not equal rows at a fixed stride");
    if (size_max(to_pitch, from_pitch) > trial_device(t)->max_pitch)
        return trial_skip(t, "the stride is beyond the device's largest pitch");
    trial_count(t, COPY_COPIES, 1);

    while (trial_next(t))
        CHECK(cudaMemcpy2DAsync(first->to, to_pitch, first->from, from_pitch, first->bytes,
                                job->count, cudaMemcpyDefault, trial_stream(t)));
    return true;
}

const struct strategy copy_strategies[] = {
    {"split", "One cudaMemcpyAsync for each piece", split, .look = {HUE_BLUE, MARKER_CIRCLE}},
    {"split-sync", "One cudaMemcpy for each piece", split_sync,
     .look = {HUE_SKY, MARKER_OPEN_CIRCLE}},
    {"streams", "One cudaMemcpyAsync for each piece, dealt out over four streams", streams,
     .look = {HUE_INDIGO, MARKER_OPEN_PENTAGON}},
    {"merged", "Join pieces that touch within one allocation on both sides, then copy", merged,
     .look = {HUE_PINK, MARKER_DIAMOND}},
    {"pack", "One thread packs a pinned buffer, which crosses in one transfer", pack,
     .look = {HUE_ORANGE, MARKER_WEDGE}},
    {"pipeline", "Threads pack a pinned ring while its full parts cross the link", pipeline,
     .look = {HUE_GREEN, MARKER_TRIANGLE}},
    {"kernel", "A gather/scatter kernel over pinned or device memory", kernel,
     .look = {HUE_VERMILION, MARKER_SQUARE}},
    {"batch", "One cudaMemcpyBatchAsync for every 1,024 pieces", batch,
     .look = {HUE_WINE, MARKER_PENTAGON}},
    {"graph", "Capture the split copies once, and launch that graph", graph,
     .look = {HUE_GREY, MARKER_OPEN_TRIANGLE}},
    {"2d", "One cudaMemcpy2DAsync, for equal pieces at a fixed stride", two_d,
     .look = {HUE_OLIVE, MARKER_OPEN_WEDGE}},
    {"register", "Pin pageable memory where it lies, then use the kernel", register_then_kernel,
     .look = {HUE_PINE, MARKER_OPEN_DIAMOND}},
    {"merged-blind", "Join pieces by address alone, even across allocations", merged_blind,
     .opt_in = true, .look = {HUE_SAND, MARKER_DIAMOND}},
    {NULL},
};
