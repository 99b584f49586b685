#include "row_job.h"

#include "check.h"

static const char *const pool_names[] = {[TO] = "to", [FROM] = "from"};
static const char *const list_names[] = {[TO] = "to_index.list", [FROM] = "from_index.list"};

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

cudaError_t gcp_row_job_make(struct row_job *job, struct call *call,
                             const struct gpucopy_row_copy *rows)
{
    if (rows->count > ((size_t)1 << MOVE_ADDRESS_BITS) / rows->bytes)
        return MISTAKE(call, "`count` rows of `bytes` overflow");
    *job = (struct row_job){
        .call = call,
        .sides[TO] = {rows->to, rows->to_rows, rows->to_pitch ? rows->to_pitch : rows->bytes,
                      rows->to_index},
        .sides[FROM] = {(char *)rows->from, rows->from_rows,
                        rows->from_pitch ? rows->from_pitch : rows->bytes, rows->from_index},
        .bytes = rows->bytes,
        .count = rows->count,
    };
    TRY(check_side(job, TO));
    TRY(check_side(job, FROM));
    call->checked = true;
    return cudaSuccess;
}
