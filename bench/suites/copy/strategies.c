#include "suites/common/fan.h"
#include "suites/copy/batch.h"
#include "suites/copy/in_place.h"
#include "suites/copy/indexed.h"
#include "suites/copy/library.h"
#include "suites/copy/pack.h"

static const char *const too_wide = "the stride exceeds the device's maximum pitch";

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
    const bool separate = copy_is_separate(job);
    while (trial_next(t)) {
        size_t copies = 0;
        for (size_t next = 0; next < job->count; copies++) {
            const size_t first = next;
            const struct piece run =
                pieces_merge(job->pieces, job->count, &next, separate && !blind);
            const cudaError_t status =
                cudaMemcpyAsync(run.to, run.from, run.bytes, cudaMemcpyDefault, trial_stream(t));
            const bool crosses = separate && next > first + 1;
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

static bool register_then_split(struct trial *t)
{
    struct in_place in_place;
    return in_place_register(t, &in_place) && split(t);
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
    const struct copy_job *job = trial_job(t);
    if (job->changing)
        return trial_skip(t,
                          "a graph holds a fixed list, and the pieces change in every iteration");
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
    if (job->changing || copy_is_separate(job) || first->bytes == 0 ||
        !pieces_form_rows(first, job->count, &to_pitch, &from_pitch))
        return trial_skip(t, "needs pieces of one size at a fixed stride");
    if (size_max(to_pitch, from_pitch) > trial_device(t)->max_pitch)
        return trial_skip(t, "%s", too_wide);
    trial_count(t, COPY_COPIES, 1);

    while (trial_next(t))
        CHECK(cudaMemcpy2DAsync(first->to, to_pitch, first->from, from_pitch, first->bytes,
                                job->count, cudaMemcpyDefault, trial_stream(t)));
    return true;
}

static bool three_d(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    if (job->box_count == 0)
        return trial_skip(t, "needs the faces of a grid");
    FOR_EACH (box, job->boxes, job->box_count)
        if (size_max(box->to_pitch, box->from_pitch) > trial_device(t)->max_pitch)
            return trial_skip(t, "%s", too_wide);
    trial_count(t, COPY_COPIES, (double)job->box_count);

    while (trial_next(t)) {
        FOR_EACH (box, job->boxes, job->box_count) {
            const struct cudaMemcpy3DParms copy = {
                .dstPtr = {box->to, box->to_pitch, box->width, box->to_slice_pitch / box->to_pitch},
                .srcPtr = {(char *)box->from, box->from_pitch, box->width,
                           box->from_slice_pitch / box->from_pitch},
                .extent = {box->width, box->height, box->depth},
                .kind = cudaMemcpyDefault,
            };
            CHECK(cudaMemcpy3DAsync(&copy, trial_stream(t)));
        }
    }
    return true;
}

const struct strategy copy_strategies[] = {
    {
        "split",
        "One cudaMemcpyAsync per piece",
        split,
        .look = {HUE_BLUE, MARKER_CIRCLE},
    },
    {"split-sync", "One cudaMemcpy per piece", split_sync, .look = {HUE_SKY, MARKER_OPEN_CIRCLE}},
    {"streams", "One cudaMemcpyAsync per piece, spread over four streams", streams,
     .look = {HUE_INDIGO, MARKER_OPEN_PENTAGON}},
    {"merged", "One cudaMemcpyAsync per run of adjacent pieces within an allocation", merged,
     .look = {HUE_PINK, MARKER_DIAMOND}},
    {"pack", "One thread packs the pieces into a pinned buffer; one copy moves it", pack,
     .look = {HUE_ORANGE, MARKER_WEDGE}},
    {"pipeline", "Threads fill a pinned staging buffer while its finished parts are copied",
     library_pipeline, .call = "`gpucopy_pieces` with the method `GPUCOPY_STAGED`",
     .look = {HUE_GREEN, MARKER_TRIANGLE}},
    {"kernel", "A gather/scatter kernel over pinned or device memory", library_kernel,
     .call = "`gpucopy_pieces` with the method `GPUCOPY_KERNEL`",
     .look = {HUE_VERMILION, MARKER_SQUARE}},
    {"auto", "gpucopy_pieces, which chooses the copy engine, a kernel or staging", library_auto,
     .call = "`gpucopy_pieces`", .look = {HUE_BLACK, MARKER_STAR}},
    {"gentle", "gpucopy_pieces, set to stall concurrent kernels least", library_gentle,
     .call = "`gpucopy_pieces` with the aim `GPUCOPY_GENTLE`",
     .look = {HUE_LIME, MARKER_OPEN_TRIANGLE}},
    {"indexed",
     "gpucopy_rows, which copies equal-sized rows by index; fixed indices stay on the GPU",
     indexed_rows, .call = "`gpucopy_rows`, with index lists", .look = {HUE_PURPLE, MARKER_CROSS}},
    {"boxes", "gpucopy_boxes, for grid faces or equal pieces at a fixed stride", library_boxes,
     .call = "`gpucopy_boxes`, with pitches", .look = {HUE_TURQUOISE, MARKER_OPEN_CIRCLE}},
    {
        "batch",
        "One cudaMemcpyBatchAsync per 1,024 pieces",
        batch_plain,
        .look = {HUE_WINE, MARKER_PENTAGON},
    },
    {"merged-batch", "Merge adjacent pieces, then call cudaMemcpyBatchAsync", batch_merged,
     .look = {HUE_BROWN, MARKER_OPEN_DIAMOND}},
    {"batch-overlap", "cudaMemcpyBatchAsync with cudaMemcpyFlagPreferOverlapWithCompute",
     batch_overlapping, .look = {HUE_VIOLET, MARKER_OPEN_PENTAGON}},
    {"graph", "A CUDA graph with one copy per piece, captured once", graph,
     .look = {HUE_GREY, MARKER_OPEN_TRIANGLE}},
    {"2d", "One cudaMemcpy2DAsync, for equal pieces at a fixed stride", two_d,
     .look = {HUE_OLIVE, MARKER_OPEN_WEDGE}},
    {"3d", "One cudaMemcpy3DAsync per grid face", three_d, .look = {HUE_OCHRE, MARKER_PLUS}},
    {"register", "cudaHostRegister the pageable memory, then use the gather/scatter kernel",
     library_register,
     .call = "`gpucopy_pieces` on memory that you have pinned with `cudaHostRegister`",
     .look = {HUE_PINE, MARKER_OPEN_DIAMOND}},
    {
        "register-split",
        "cudaHostRegister the pageable memory, then one cudaMemcpyAsync per piece",
        register_then_split,
        .look = {HUE_TEAL, MARKER_OPEN_SQUARE},
    },
    {"engine", "gpucopy_pieces, restricted to the copy engine (DMA)", library_engine,
     .opt_in = true, .call = "`gpucopy_pieces` with the method `GPUCOPY_ENGINE`",
     .look = {HUE_ROSE, MARKER_OPEN_WEDGE}},
    {"merged-blind", "Merge adjacent pieces even across allocations", merged_blind, .opt_in = true,
     .look = {HUE_SAND, MARKER_DIAMOND}},
    {NULL},
};
