/* The copy suite's inputs, checks and ceiling. */
#include "base/units.h"
#include "suites/common/cpu.h"
#include "suites/common/threads.h"
#include "suites/copy/job.h"

/* The side's own memory where it can serve, so that the ceiling meets the same physical pages. */
static bool find_ceiling_buffer(struct trial *t, struct copy_side *side, size_t bytes)
{
    side->ceiling_buffer = side->blocks[0].base;
    if (side->kind != MEMORY_PAGEABLE && side->block_count == 1)
        return true;
    return own_memory(t, side->kind == MEMORY_DEVICE ? MEMORY_DEVICE : MEMORY_PINNED,
                      &side->ceiling_buffer, bytes);
}

static bool reset(struct trial *t, uint64_t seed)
{
    struct copy_job *job = trial_job(t);
    uint64_t unused;
    const bool fresh = job->filled && job->seed == seed;
    job->seed = seed;
    job->filled = fresh || pattern_apply(t, &job->from.pattern, SPAN_WRITE, seed, &unused);
    return job->filled && pattern_apply(t, &job->to.pattern, SPAN_POISON, seed, &unused);
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    struct copy_job *job = trial_job(t);
    job->threads = threads_chosen(&values[COPY_THREADS]);
    job->cold = values[COPY_CACHE].number == COPY_COLD;
    if (!copy_place(t, job, values, seed))
        return false;
    if (job->cold && copy_is_upload(job) && !cpu_can_evict())
        return trial_skip(t, "this processor's cache cannot be flushed");
    if (job->cold && !copy_is_upload(job) && !l2_open(t, &job->l2))
        return false;
    return find_ceiling_buffer(t, &job->from, job->bytes) &&
           find_ceiling_buffer(t, &job->to, job->bytes) && reset(t, seed);
}

static bool settle(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    if (!job->cold)
        return true;
    if (copy_is_upload(job)) {
        for (size_t i = 0; i < job->from.block_count; i++)
            cpu_evict(job->from.blocks[i].base, job->from.blocks[i].bytes);
        if (job->from.ceiling_buffer != job->from.blocks[0].base)
            cpu_evict(job->from.ceiling_buffer, job->bytes);
        cpu_fence();
        return true;
    }
    if (!l2_flush(t, &job->l2))
        return false;
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

static bool check_destination(struct trial *t)
{
    struct copy_job *job = trial_job(t);
    uint64_t wrong;
    if (!pattern_apply(t, &job->to.pattern, SPAN_CHECK, job->seed, &wrong))
        return false;
    if (wrong == SPAN_INTACT)
        return true;
    if (wrong >= SPAN_GUARDS)
        return trial_fail(t, "wrong data: it wrote outside the pieces");

    const struct piece *piece = slice_start(job->pieces, job->count, wrong, 1).piece;
    return trial_fail(t, "wrong data: at offset %zu of piece %zu, which has %s",
                      wrong - piece->offset, (size_t)(piece - job->pieces),
                      units_exact_bytes((double)piece->bytes).text);
}

static bool check_source(struct trial *t)
{
    struct copy_job *job = trial_job(t);
    uint64_t wrong;
    return pattern_apply(t, &job->from.pattern, SPAN_CHECK, job->seed, &wrong) &&
           (wrong == SPAN_INTACT || trial_fail(t, "wrong data: it changed the source"));
}

static bool ceiling(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    while (trial_next(t))
        CHECK(cudaMemcpyAsync(job->to.ceiling_buffer, job->from.ceiling_buffer, job->bytes,
                              cudaMemcpyDefault, trial_stream(t)));
    return true;
}

const struct workload copy_workload = {
    .job_bytes = sizeof(struct copy_job),
    .prepare = prepare,
    .reset = reset,
    .settle = settle,
    .check = check_destination,
    .end = check_source,
    .ceiling = ceiling,
};
