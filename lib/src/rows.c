/* gpucopy_rows. Indices on the host make pieces; those on the device are left to the kernel where
 * it can run, and fetched where it cannot. */
#include "direct.h"
#include "pieces.h"
#include "resources.h"
#include "row_sequence.h"
#include "two_hops.h"

#include <stdlib.h>

enum { ROWS_A_STEP = 256, BUFFERED_ROWS = 65536 };

struct row_buffer {
    int64_t indices[2][BUFFERED_ROWS];
    struct gpucopy_piece pieces[BUFFERED_ROWS];
};

static struct pool pool_for_kernel(const struct side_rows *side)
{
    if (side->index.list && !is_on_device(side))
        return (struct pool){0};
    return (struct pool){(uintptr_t)side->base, side->pitch, side->rows, side->index.list,
                         side->index.type == GPUCOPY_INT64};
}

static cudaError_t launch_rows(const struct row_job *job, struct lookup lookup)
{
    struct call *call = job->call;
    const size_t parts = (job->bytes - 1) / PART_BYTES + 1;
    if (lookup.to.base && lookup.from.base) {
        const struct moves moves = {MOVES_IMPLIED, NULL,   job->count,     job->count * job->bytes,
                                    parts,         lookup, is_upload(call)};
        struct launch launch;
        TRY(gcp_call_launch(call, MAY_BE_LAST, &launch));
        return gcp_launch_moves(&moves, launch);
    }

    struct mover mover;
    gcp_mover_start(&mover, call, job->count * parts);
    mover.lookup = lookup;
    for (size_t i = 0; i < job->count; i++)
        TRY(gcp_mover_add(&mover, row_for_kernel(job, &lookup.to, TO, i),
                          row_for_kernel(job, &lookup.from, FROM, i), job->bytes));
    return gcp_mover_flush(&mover);
}

/* Returns how many: rows with an index out of range are left out. */
static size_t make_pieces(const struct row_job *job, size_t first, size_t end,
                          struct gpucopy_piece *restrict pieces)
{
    const struct side_rows to = job->sides[TO], from = job->sides[FROM];
    size_t made = 0;
    for (size_t i = first; i < end; i++)
        if (index_at(&to, i) < to.rows && index_at(&from, i) < from.rows)
            pieces[made++] = (struct gpucopy_piece){row_at(&to, i), row_at(&from, i), job->bytes};
    return made;
}

static cudaError_t copy_directly(const struct row_job *job)
{
    struct direct direct;
    struct gpucopy_piece pieces[ROWS_A_STEP];
    TRY(gcp_direct_start(&direct, job->call, job->count));
    for (size_t first = 0; first < job->count; first += ROWS_A_STEP) {
        const size_t end = size_min(first + ROWS_A_STEP, job->count);
        TRY(gcp_direct_add(&direct, pieces, 0, make_pieces(job, first, end, pieces)));
    }
    return gcp_direct_finish(&direct);
}

/* Makes `part` a job whose lists are on the host for these rows. */
static cudaError_t fetch_indices(const struct row_job *job, size_t first, size_t end,
                                 struct row_job *part)
{
    *part = *job;
    for (enum side which = TO; which <= FROM; which++) {
        const struct side_rows *side = &job->sides[which];
        if (!is_on_device(side))
            continue;
        int64_t *fetched = job->call->copier->row_buffer->indices[which];
        TRY(cudaMemcpyAsync(fetched, (const char *)side->index.list + first * index_bytes(side),
                            (end - first) * index_bytes(side), cudaMemcpyDefault,
                            job->call->stream));
        TRY(cudaStreamSynchronize(job->call->stream));
        part->sides[which].index.list = fetched;
        part->sides[which].first = first;
    }
    return cudaSuccess;
}

static cudaError_t copy_in_parts(const struct row_job *job)
{
    struct gpucopy *copier = job->call->copier;
    if (!copier->row_buffer && !(copier->row_buffer = malloc(sizeof *copier->row_buffer)))
        return cudaErrorMemoryAllocation;

    struct gpucopy_piece *pieces = copier->row_buffer->pieces;
    for (size_t first = 0; first < job->count; first += BUFFERED_ROWS) {
        const size_t end = size_min(first + BUFFERED_ROWS, job->count);
        struct row_job part;
        TRY(fetch_indices(job, first, end, &part));
        const size_t count = make_pieces(&part, first, end, pieces);
        copier->left_out |= count < end - first;
        if (count)
            TRY(gcp_copy_pieces(job->call, pieces, count));
    }
    return cudaSuccess;
}

static cudaError_t copy_as_planned(const struct row_job *job, struct lookup lookup)
{
    const enum path path = job->call->plan.path;
    if (path != PATH_TWO_HOPS)
        return path == PATH_LOOKUP   ? launch_rows(job, lookup)
               : path == PATH_DIRECT ? copy_directly(job)
                                     : copy_in_parts(job);
    struct row_sequence own;
    size_t rest; /* there is none: the shape is exact */
    gcp_row_sequence_start(&own, job, lookup);
    return gcp_two_hops_copy(&own.sequence, &rest);
}

static cudaError_t launch_repeat_check(const struct row_job *job, const struct pool *to)
{
    struct call *call = job->call;
    struct launch launch = {.stream = call->stream};
    if (!to->indices || job->count == 1)
        return cudaSuccess;
    if (call->plan.path != PATH_AS_PIECES)
        TRY(gcp_call_launch(call, MORE_FOLLOW, &launch));
    return gcp_launch_repeat_check(to, job->count,
                                   (unsigned *)&call->copier->index_errors->repeated, launch);
}

static cudaError_t open_index_errors(struct call *call)
{
    struct gpucopy *copier = call->copier;
    TRY(gcp_index_errors_open(&copier->index_errors, copier->device));
    if (!call->facts.capturing)
        return cudaSuccess;
    cudaGraph_t graph;
    TRY(gcp_call_graph(call, &graph));
    return gcp_index_errors_share(copier->index_errors, graph);
}

/* Keeps them alive for the kernels: gpucopy_destroy waits for a call that ends with a table open.
 */
static cudaError_t guard_index_errors(struct call *call)
{
    if (call->facts.capturing)
        return cudaSuccess;
    struct table *table;
    const cudaError_t status = gcp_call_take_table(call, 0, &table);
    if (status)
        cudaStreamSynchronize(call->stream);
    else if (!table)
        call->copier->index_errors->unguarded = true;
    return status;
}

static cudaError_t copy_by_device_index(const struct row_job *job)
{
    struct call *call = job->call;
    if (call->plan.path == PATH_AS_PIECES && call->facts.capturing)
        return gcp_refuse(call->copier, cudaErrorStreamCaptureUnsupported,
                          "only the kernel can read indices on the device during a capture");
    TRY(open_index_errors(call));
    const struct lookup lookup = {pool_for_kernel(&job->sides[TO]),
                                  pool_for_kernel(&job->sides[FROM]), job->bytes,
                                  (unsigned *)&call->copier->index_errors->out_of_range};
    cudaError_t status = launch_repeat_check(job, &lookup.to);
    if (!status)
        status = copy_as_planned(job, lookup);
    return first_error(status, guard_index_errors(call));
}

/* Whether the host knows that `count` rows from `first` on follow each other without a gap. */
static bool are_contiguous(const struct row_job *job, enum side which, size_t first, size_t count)
{
    const struct side_rows *side = &job->sides[which];
    if (side->pitch != job->bytes || is_on_device(side))
        return false;
    for (size_t i = 1; side->index.list && i < count; i++)
        if (index_at(side, first + i) != index_at(side, first) + i)
            return false;
    return true;
}

static cudaError_t measure_rows(const struct row_job *job)
{
    enum { SAMPLED_ROWS = 256 };
    struct call *call = job->call;
    const bool looks_up = is_on_device(&job->sides[TO]) || is_on_device(&job->sides[FROM]);
    struct shape *shape = &call->facts.shape;
    *shape = (struct shape){looks_up ? FORM_DEVICE_ROWS : FORM_ROWS, job->count,
                            job->count * job->bytes, job->count};
    if (memory_on(call, host_side(call)) != GPUCOPY_PINNED ||
        !are_contiguous(job, host_side(call), 0, job->count))
        return cudaSuccess;

    const size_t sampled = size_min(job->count, SAMPLED_ROWS);
    size_t gaps = 0;
    for (size_t i = 0; i + 1 < sampled; i++)
        gaps += !are_contiguous(job, device_side(call), i, 2);
    shape->device_run_bytes = gaps ? sampled * job->bytes / (gaps + 1) : shape->bytes;
    return gcp_host_block_bytes(call, row_at(&job->sides[host_side(call)], 0), shape->bytes,
                                &shape->host_block_bytes);
}

static cudaError_t check_and_copy(struct call *call, const struct gpucopy_row_copy *rows)
{
    if (!rows)
        return MISTAKE(call, "the description of the rows is null");
    if (!rows->count || !rows->bytes)
        return cudaSuccess;
    struct row_job job;
    TRY(gcp_row_job_make(&job, call, rows));
    TRY(measure_rows(&job));
    call_plan(call);
    TRY(gcp_acquire(call));
    return call->facts.shape.form == FORM_DEVICE_ROWS ? copy_by_device_index(&job)
                                                      : copy_as_planned(&job, (struct lookup){0});
}

cudaError_t gpucopy_rows(struct gpucopy *copier, struct gpucopy_route route,
                         const struct gpucopy_row_copy *rows, cudaStream_t stream)
{
    if (!copier)
        return cudaErrorInvalidValue;
    struct call call;
    const cudaError_t status = gcp_call_begin(&call, copier, route, stream);
    return gcp_call_end(&call, status ? status : check_and_copy(&call, rows));
}
