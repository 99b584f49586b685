#include "suites/copy/indexed.h"

#include "suites/copy/library.h"

struct pool {
    bool is_destination;
    char *base;
    size_t rows, pitch;
    int32_t *indices; /* on the host; null if the pieces are its rows in order */
};

static size_t offset_in(const struct pool *pool, const struct piece *piece)
{
    return (size_t)((pool->is_destination ? piece->to : piece->from) - pool->base);
}

static size_t common_divisor(size_t a, size_t b)
{
    while (b) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Whether the side's pieces are whole rows of one pool. A changing list keeps to the same rows. */
static bool find_pool(struct trial *t, struct pool *pool, const struct copy_side *side)
{
    const struct copy_job *job = trial_job(t);
    *pool = (struct pool){side == &job->to, side->blocks->base};
    size_t first = SIZE_MAX, last = 0;
    FOR_EACH (piece, job->pieces, job->count) {
        if (piece->bytes != job->pieces->bytes || !piece->bytes || side->block_count > 1)
            return false;
        first = size_min(first, offset_in(pool, piece));
        last = size_max(last, offset_in(pool, piece));
    }
    pool->base += first;
    FOR_EACH (piece, job->pieces, job->count)
        pool->pitch = common_divisor(offset_in(pool, piece), pool->pitch);
    pool->pitch = pool->pitch ? pool->pitch : job->pieces->bytes;
    pool->rows = (last - first) / pool->pitch + 1;

    bool in_order = !job->changing || side->layout != COPY_SHUFFLED;
    for (size_t i = 0; i < job->count; i++)
        in_order &= offset_in(pool, &job->pieces[i]) == i * pool->pitch;
    if (!in_order)
        pool->indices = trial_memory(t, job->count, sizeof *pool->indices);
    return pool->pitch >= job->pieces->bytes && pool->rows <= INT32_MAX;
}

/* A division for each piece would take longer than a small piece's copy. */
static void write_indices(const struct copy_job *job, const struct pool *pool)
{
    const double per_byte = 1 / (double)pool->pitch;
    for (size_t i = 0; pool->indices && i < job->count; i++) {
        const double offset = (double)(int64_t)offset_in(pool, &job->pieces[i]);
        pool->indices[i] = (int32_t)(offset * per_byte + 0.25); /* a quarter outweighs any error */
    }
}

static bool place_indices(struct trial *t, const struct pool *pool, struct gpucopy_index *index)
{
    const struct copy_job *job = trial_job(t);
    *index = (struct gpucopy_index){pool->indices, GPUCOPY_INT32, GPUCOPY_PAGEABLE};
    write_indices(job, pool);

    /* The host's threads would have to fetch them back for a pageable pool. */
    const struct copy_side *host = copy_host_side(job);
    if (!pool->indices || job->changing || (host && host->kind == MEMORY_PAGEABLE))
        return true;
    void *list;
    const size_t bytes = job->count * sizeof *pool->indices;
    if (!own_memory(t, MEMORY_DEVICE, &list, bytes))
        return false;
    CHECK(cudaMemcpyAsync(list, pool->indices, bytes, cudaMemcpyDefault, trial_stream(t)));
    *index = (struct gpucopy_index){list, GPUCOPY_INT32, GPUCOPY_DEVICE};
    return true;
}

bool indexed_rows(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    struct pool to, from;
    if (job->box_count || !find_pool(t, &to, &job->to) || !find_pool(t, &from, &job->from))
        return trial_skip(t, "needs pieces of one size that can be indexed as rows of two arrays");

    struct gpucopy_row_copy rows = {to.base,
                                    from.base,
                                    to.rows,
                                    from.rows,
                                    to.pitch,
                                    from.pitch,
                                    .bytes = job->pieces->bytes,
                                    .count = job->count};
    struct gpucopy *copier;
    if (!place_indices(t, &to, &rows.to_index) || !place_indices(t, &from, &rows.from_index) ||
        !library_open(t, &copier, GPUCOPY_AUTO))
        return false;
    if (job->to.kind == MEMORY_PAGEABLE)
        trial_leaves_no_work(t);

    while (trial_next(t)) {
        if (job->changing) {
            write_indices(job, &to);
            write_indices(job, &from);
        }
        if (!library_accept(t, copier, "gpucopy_rows",
                            gpucopy_rows(copier, library_route(job), &rows, trial_stream(t))))
            return false;
    }
    return true;
}
