#include "suites/managed/migration.h"

#include "measure/host.h"
#include "suites/common/compat.h"

static const struct {
    bool for_output, about_host;
    enum cudaMemoryAdvise advice;
} advice[] = {
    {false, false, cudaMemAdviseSetReadMostly},
    {true, false, cudaMemAdviseSetPreferredLocation},
    {true, true, cudaMemAdviseSetAccessedBy},
};

bool migration_can_be_steered(struct trial *t)
{
    return trial_device(t)->concurrent_managed ||
           trial_skip(t, "this platform has no prefetch or advice (concurrentManagedAccess is 0)");
}

bool migration_advise(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count) {
        FOR_EACH (row, advice, COUNT_OF(advice)) {
            const int place = row->about_host ? cudaCpuDeviceId : trial_device(t)->index;
            if (row->for_output == r->is_output &&
                !ACCEPT("cudaMemAdvise", compat_advise(r->host, r->bytes, row->advice, place)))
                return false;
        }
    }
    return true;
}

static bool prefetch(struct trial *t, const void *memory, size_t bytes, int device)
{
    const struct managed_job *job = trial_job(t);
    const cudaError_t status = compat_prefetch(memory, bytes, device, trial_stream(t));

    /* CUDA 12.0 promises it only for managed memory. */
    if (status == cudaErrorInvalidValue && job->residence == RESIDES_IN_SYSTEM) {
        cudaGetLastError();
        return true;
    }
    return ACCEPT("cudaMemPrefetchAsync", status);
}

bool migration_fetch_inputs(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    if (!job->kernel_ran)
        return true;
    for (const struct region *r = job->regions; r < job->outputs; r++)
        if (!prefetch(t, r->host, r->bytes, cudaCpuDeviceId))
            return false;
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

/* Of an output, in whole pages: the rest stays on the GPU from one exchange to the next. */
static size_t bytes_on_host(const struct managed_job *job, const struct region *output)
{
    return size_round_up(job->kernel_ran ? output->read_bytes : output->bytes, host_page_bytes());
}

static bool is_refusal(cudaError_t status)
{
    return status == cudaErrorNotSupported || status == cudaErrorCallRequiresNewerDriver ||
           status == cudaErrorInvalidValue || status == cudaErrorInvalidDevice;
}

/* Explicit copies send no output up. A prefetch would, unless the old contents are discarded. */
static bool place_output(struct trial *t, const struct region *output)
{
    struct managed_job *job = trial_job(t);
    const size_t bytes = bytes_on_host(job, output);
    const int device = trial_device(t)->index;
    if (bytes == 0)
        return true;
    if (job->overwrites_output) {
        const cudaError_t status =
            compat_discard_and_prefetch(output->host, bytes, device, trial_stream(t));
        if (!is_refusal(status))
            return ACCEPT("cudaMemDiscardAndPrefetchBatchAsync", status);
        cudaGetLastError();
    }
    job->prefetch_note =
        job->overwrites_output
            ? "`managed-prefetch` also uploads what the host read of the last result: "
              "discarding that needs CUDA 13 and a driver that allows it"
            : "`managed-prefetch` also uploads what the host read of the last result, "
              "since the kernel does not overwrite all of it";
    return prefetch(t, output->host, bytes, device);
}

bool migration_to_device(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count)
        if (!(r->is_output ? place_output(t, r)
                           : prefetch(t, r->host, r->bytes, trial_device(t)->index)))
            return false;
    return true;
}

bool migration_to_host(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->outputs, job->output_count)
        if (r->read_bytes > 0 && !prefetch(t, r->host, r->read_bytes, cudaCpuDeviceId))
            return false;
    return true;
}

bool migration_undo_check(struct trial *t)
{
    /* Some platforms have no prefetch, and under ATS a kernel leaves malloc's pages where they are.
     */
    const struct managed_job *job = trial_job(t);
    const struct device *device = trial_device(t);
    if (!device->concurrent_managed ||
        (job->residence == RESIDES_IN_SYSTEM && device->shares_page_tables))
        return true;
    FOR_EACH (r, job->outputs, job->output_count) {
        const size_t first = bytes_on_host(job, r);
        if (first < r->bytes &&
            !prefetch(t, (char *)r->host + first, r->bytes - first, device->index))
            return false;
    }
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}
