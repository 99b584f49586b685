/* gpucopy_rows. Indices on the host make pieces; those on the device are left to the kernel where
 * it can run, and fetched where it cannot. */
#include "alarm.h"
#include "check.h"
#include "direct.h"
#include "pieces.h"

#include <stdlib.h>

enum { ROWS_A_STEP = 256, BUFFERED_ROWS = 65536 };

struct row_buffer {
    int64_t indices[2][BUFFERED_ROWS];
    struct gpucopy_piece pieces[BUFFERED_ROWS];
};

/* One pool and its list. */
struct side_rows {
    char *base;
    size_t rows, pitch;
    struct gpucopy_index index;
    size_t first; /* the number of the list's first entry, if it is a part */
};

struct row_job {
    struct call *call;
    struct side_rows sides[2];
    size_t bytes, count;
};

static const char *const pool_names[] = {[TO] = "to", [FROM] = "from"};
static const char *const list_names[] = {[TO] = "to_index.list", [FROM] = "from_index.list"};

static size_t index_bytes(const struct side_rows *side)
{
    return side->index.type == GPUCOPY_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static bool is_on_device(const struct side_rows *side)
{
    return side->index.list && side->index.memory == GPUCOPY_DEVICE;
}

/* A negative index comes out larger than any pool. */
static inline uint64_t index_at(const struct side_rows *side, size_t i)
{
    if (!side->index.list)
        return i;
    if (side->index.type == GPUCOPY_INT64)
        return (uint64_t)((const int64_t *)side->index.list)[i - side->first];
    return (uint64_t)((const int32_t *)side->index.list)[i - side->first];
}

static inline char *row_at(const struct side_rows *side, size_t i)
{
    return side->base + index_at(side, i) * side->pitch;
}

static cudaError_t check_list(const struct row_job *job, enum side which)
{
    const struct side_rows *side = &job->sides[which];
    if ((unsigned)side->index.type > GPUCOPY_INT64 || (unsigned)side->index.memory > GPUCOPY_DEVICE)
        return MISTAKE(job->call, "`%s` has no known type or kind of memory", list_names[which]);
    if ((uintptr_t)side->index.list % index_bytes(side))
        return MISTAKE(job->call, "`%s` is not aligned for its type", list_names[which]);

    TRY(gcp_check_list(job->call, is_on_device(side), side->index.list,
                       job->count * index_bytes(side),
                       (struct label){.member = list_names[which]}));
    if (is_on_device(side))
        return cudaSuccess;
    for (size_t i = 0; i < job->count; i++)
        if (index_at(side, i) >= side->rows)
            return MISTAKE(job->call, "`%s`[%zu] is %lld, but the pool has %zu rows",
                           list_names[which], i, (long long)index_at(side, i), side->rows);
    return cudaSuccess;
}

static cudaError_t check_each_row(const struct row_job *job, enum side which)
{
    for (size_t i = 0; i < job->count; i++)
        TRY(gcp_check_range(job->call, which, row_at(&job->sides[which], i), job->bytes,
                            (struct label){"row", i, pool_names[which]}));
    return cudaSuccess;
}

/* A pool of virtual memory may have holes, or more mappings than there are rows to copy. Where the
 * host knows the rows, only those need be mapped. */
static cudaError_t check_memory(const struct row_job *job, enum side which, size_t extent)
{
    struct call *call = job->call;
    const struct side_rows *side = &job->sides[which];
    const uintptr_t base = (uintptr_t)side->base;
    struct allocation first = {0};
    if (!is_on_device(side) && memory_on(call, which) == GPUCOPY_DEVICE)
        TRY(gcp_query_address(call, base, GPUCOPY_DEVICE, &first));
    const bool is_reserved = base < first.end && extent <= first.end - base;
    if (is_reserved && extent / (first.mapping_end - first.mapping_start) > job->count)
        return check_each_row(job, which);

    const cudaError_t status = gcp_check_pool(call, which, side->base, extent,
                                              (struct label){.member = pool_names[which]});
    if (status != cudaErrorInvalidValue || !is_reserved)
        return status;
    call->copier->explanation[0] = '\0';
    return check_each_row(job, which);
}

static cudaError_t check_side(const struct row_job *job, enum side which)
{
    const struct side_rows *side = &job->sides[which];
    const char *name = pool_names[which];
    if (side->rows < (side->index.list ? 1 : job->count))
        return MISTAKE(job->call, "`%s_rows` is %zu, too few to copy %zu rows", name, side->rows,
                       job->count);
    if (which == TO && side->pitch < job->bytes && side->rows > 1)
        return MISTAKE(job->call, "`to_pitch` is less than a row");

    size_t extent;
    if (__builtin_mul_overflow(side->rows - 1, side->pitch, &extent) ||
        __builtin_add_overflow(extent, job->bytes, &extent))
        extent = SIZE_MAX;
    if (side->index.list)
        TRY(check_list(job, which));
    return check_memory(job, which, extent);
}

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
    for (size_t i = 0; i < job->count; i++) {
        const uint64_t offset = i * job->bytes;
        TRY(gcp_mover_add(&mover, lookup.to.base ? offset : (uintptr_t)row_at(&job->sides[TO], i),
                          lookup.from.base ? offset : (uintptr_t)row_at(&job->sides[FROM], i),
                          job->bytes));
    }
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
    TRY(gcp_direct_start(&direct, job->call, job->count, job->bytes));
    for (size_t first = 0; first < job->count; first += ROWS_A_STEP) {
        const size_t end = size_min(first + ROWS_A_STEP, job->count);
        TRY(gcp_direct_add(&direct, pieces, make_pieces(job, first, end, pieces)));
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

/* The plain way to follow an index on the device is a kernel too, so none need be avoided here. */
static bool may_look_up_on_device(const struct call *call)
{
    return may_use_kernel(call) ||
           (call->copier->avoids_kernels && goes_direct(call) && !call->unreachable);
}

static cudaError_t launch_repeat_check(const struct row_job *job, const struct pool *to,
                                       unsigned *repeated)
{
    struct launch launch = {.stream = job->call->stream};
    if (!to->indices || job->count == 1)
        return cudaSuccess;
    if (may_look_up_on_device(job->call))
        TRY(gcp_call_launch(job->call, MORE_FOLLOW, &launch));
    return gcp_launch_repeat_check(to, job->count, repeated, launch);
}

static cudaError_t copy_by_device_index(const struct row_job *job)
{
    const bool looks_up = may_look_up_on_device(job->call);
    if (!looks_up && job->call->capturing)
        return gcp_refuse(job->call->copier, cudaErrorStreamCaptureUnsupported,
                          "only the kernel can read indices on the device during a capture");
    struct lookup lookup = {pool_for_kernel(&job->sides[TO]), pool_for_kernel(&job->sides[FROM]),
                            job->bytes};
    unsigned *repeated;
    TRY(gcp_alarm_arm(job->call, &lookup.left_out, &repeated));
    cudaError_t status = launch_repeat_check(job, &lookup.to, repeated);
    if (!status)
        status = looks_up ? launch_rows(job, lookup) : copy_in_parts(job);
    return first_error(status, gcp_alarm_guard(job->call));
}

static cudaError_t check_and_copy(struct call *call, const struct gpucopy_row_copy *rows)
{
    if (!rows)
        return MISTAKE(call, "the description of the rows is null");
    if (!rows->count || !rows->bytes)
        return cudaSuccess;
    if (rows->count > ((size_t)1 << MOVE_ADDRESS_BITS) / rows->bytes)
        return MISTAKE(call, "`count` rows of `bytes` overflow");

    const struct row_job job = {
        .call = call,
        .sides[TO] = {rows->to, rows->to_rows, rows->to_pitch ? rows->to_pitch : rows->bytes,
                      rows->to_index},
        .sides[FROM] = {(char *)rows->from, rows->from_rows,
                        rows->from_pitch ? rows->from_pitch : rows->bytes, rows->from_index},
        .bytes = rows->bytes,
        .count = rows->count,
    };
    TRY(check_side(&job, TO));
    TRY(check_side(&job, FROM));
    call->checked = true;

    if (is_on_device(&job.sides[TO]) || is_on_device(&job.sides[FROM]))
        return copy_by_device_index(&job);
    return goes_direct(call) ? copy_directly(&job) : copy_in_parts(&job);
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
