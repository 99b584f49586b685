/* The copy suite's inputs, checks and ceiling. */
#include "base/units.h"
#include "measure/cpu_time.h"
#include "suites/common/cpu.h"
#include "suites/copy/place.h"
#include "suites/copy/prepare.h"

/* Takes a step for the trial's job, and under `duplex` for the reverse one. */
static bool for_both(struct trial *t, bool (*step)(struct trial *t, struct copy_job *job))
{
    struct copy_job *job = trial_job(t);
    const bool done = step(t, job) && (!job->reverse || step(t, job->reverse));
    cpu_time_dismiss_openmp();
    return done;
}

static bool fill(struct trial *t, struct copy_job *job)
{
    if (job->changing) {
        place_again(job, true);
        job->dealt = true;
        job->filled = false;
    }
    uint64_t unused;
    job->filled =
        job->filled || pattern_apply(t, &job->from.pattern, SPAN_WRITE, job->seed, &unused);
    /* Fresh pages cannot be poisoned. They read as zeros until they are written. */
    return job->filled && (job->to.backing == SIDE_FRESH ||
                           pattern_apply(t, &job->to.pattern, SPAN_POISON, job->seed, &unused));
}

static bool reset(struct trial *t, uint64_t seed)
{
    for (struct copy_job *job = trial_job(t); job; job = job->reverse, seed = random_at(seed, 1)) {
        job->filled = job->filled && job->seed == seed;
        job->seed = seed;
    }
    return for_both(t, fill);
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    return copy_prepare(t, values, seed) && reset(t, seed);
}

/* Each strategy finds a file newly mapped, as a program that loads it does. */
static bool begin(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    return side_remap(t, &job->from);
}

static bool cool(struct trial *t, const struct copy_job *job)
{
    if (copy_is_upload(job)) {
        side_evict(&job->from);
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

static bool settle(struct trial *t)
{
    for (struct copy_job *job = trial_job(t); job; job = job->reverse) {
        if (job->changing && !job->dealt)
            place_again(job, false);
        job->dealt = false;
        if (!side_remap(t, &job->to) || (job->cold && !cool(t, job)))
            return false;
    }
    return true;
}

static bool check_destination(struct trial *t, struct copy_job *job)
{
    const char *which = job == trial_job(t) ? "" : "the opposite direction: ";
    uint64_t wrong;
    if (!pattern_apply(t, &job->to.pattern, SPAN_CHECK, job->seed, &wrong))
        return false;
    if (wrong == SPAN_INTACT)
        return true;
    if (wrong >= SPAN_GUARDS)
        return trial_fail(t, "%swrong data: it wrote outside the pieces", which);
    if (job->box_count)
        return trial_fail(t, "%swrong data: at byte %zu of the grid", which, (size_t)wrong);

    const size_t piece = pieces_find(job->offsets, job->count, wrong);
    return trial_fail(t, "%swrong data: at offset %zu of piece %zu, which has %s", which,
                      wrong - job->offsets[piece], piece,
                      units_exact_bytes((double)job->pieces[piece].bytes).text);
}

static bool check_source(struct trial *t, struct copy_job *job)
{
    uint64_t wrong;
    return pattern_apply(t, &job->from.pattern, SPAN_CHECK, job->seed, &wrong) &&
           (wrong == SPAN_INTACT || trial_fail(t, "wrong data: it changed the source"));
}

static bool check(struct trial *t)
{
    return for_both(t, check_destination);
}

static bool end(struct trial *t)
{
    return for_both(t, check_source);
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
    .begin = begin,
    .reset = reset,
    .settle = settle,
    .check = check,
    .spot = spot_change,
    .check_spot = spot_check,
    .end = end,
    .ceiling = ceiling,
    .times_cpu = true,
};
