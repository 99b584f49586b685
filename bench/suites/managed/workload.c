/* What the managed suite does around its strategies. The memory itself is each strategy's own. */
#include "measure/unified.h"
#include "suites/common/threads.h"
#include "suites/managed/migration.h"

static const struct managed_kernel *kernel_of(const struct value *values)
{
    return managed_works_by_pages(values) ? &managed_by_pages : &managed_by_arrays;
}

struct footprint managed_footprint(const struct value *values)
{
    const struct footprint once = kernel_of(values)->footprint(values);
    return (struct footprint){size_multiply(once.payload, (size_t)values[MANAGED_EXCHANGES].number),
                              size_add(once.device, L2_ALLOWANCE_BYTES), once.host};
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    struct managed_job *job = trial_job(t);
    *job = (struct managed_job){
        .kernel = kernel_of(values),
        .passes = (size_t)values[MANAGED_PASSES].number,
        .exchanges = (size_t)values[MANAGED_EXCHANGES].number,
        .threads = threads_chosen(&values[MANAGED_THREADS]),
        .host_threads = host_threads(""),
        .seed = seed,
    };
    return job->kernel->prepare(t, values) && l2_open(t, &job->l2);
}

static bool begin(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    return (!job->kernel->begin || job->kernel->begin(t)) && unified_begin(t);
}

static bool reset(struct trial *t, uint64_t seed)
{
    struct managed_job *job = trial_job(t);
    job->seed = seed;
    job->checksum = UINT64_MAX;
    job->output_pulled = true;
    if (job->kernel->reset && !job->kernel->reset(t))
        return false;
    FOR_EACH (r, job->outputs, job->output_count) {
        threads_fill(r->host, job->kernel->poison, r->bytes, job->host_threads);
        if (job->residence == RESIDES_TWICE)
            CHECK(cudaMemsetAsync(r->device, job->kernel->poison, r->bytes, trial_stream(t)));
    }
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

/* An iteration finds the pages where the last one left them, as in a program's loop, and so pays
 * for their way back. Only what the checks have moved is put right. */
static bool settle(struct trial *t)
{
    struct managed_job *job = trial_job(t);
    const bool pulled = job->output_pulled;
    job->output_pulled = false;
    return !pulled || job->residence < RESIDES_MIGRATING || migration_undo_check(t);
}

static bool check(struct trial *t)
{
    struct managed_job *job = trial_job(t);

    /* What the host does not read stays on the device, and must be right there. */
    FOR_EACH (r, job->outputs, job->output_count)
        if (job->residence == RESIDES_TWICE && r->read_bytes < r->bytes)
            CHECK(cudaMemcpyAsync((char *)r->host + r->read_bytes,
                                  (char *)r->device + r->read_bytes, r->bytes - r->read_bytes,
                                  cudaMemcpyDeviceToHost, trial_stream(t)));
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    job->migrating_strategy_ran |= job->residence >= RESIDES_MIGRATING;
    job->output_pulled = true;
    uint64_t checksum;
    return job->kernel->check(t, &checksum) &&
           (checksum == job->checksum ||
            trial_fail(t, "wrong data: the host read the result before it was complete"));
}

static void summarize(const void *data, struct result_case *c)
{
    const struct managed_job *job = data;
    if (job->shape_note)
        case_add_note(c, "%s", job->shape_note);
    if (job->prefetch_note)
        case_add_note(c, "%s", job->prefetch_note);
    if (!job->migrating_strategy_ran)
        case_add_note(c,
                      "no managed strategy ran, so this result says nothing about managed memory");
}

const struct workload managed_workload = {
    .job_bytes = sizeof(struct managed_job),
    .prepare = prepare,
    .begin = begin,
    .reset = reset,
    .settle = settle,
    .check = check,
    .summarize = summarize,
};
