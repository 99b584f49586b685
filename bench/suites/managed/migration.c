#include "suites/managed/migration.h"

#include "suites/common/compat.h"
#include "suites/managed/host_side.h"

static const struct {
    bool for_output, about_host;
    enum cudaMemoryAdvise set, unset;
} advice[] = {
    {false, false, cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetReadMostly},
    {true, false, cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation},
    {true, true, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy},
};

bool migration_can_be_steered(struct trial *t)
{
    return trial_device(t)->concurrent_managed ||
           trial_skip(t, "this platform has no prefetch or advice (concurrentManagedAccess is 0)");
}

static bool apply_advice(struct trial *t, bool set)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count) {
        FOR_EACH (row, advice, COUNT_OF(advice)) {
            const int place = row->about_host ? cudaCpuDeviceId : trial_device(t)->index;
            if (row->for_output == r->is_output &&
                !ACCEPT("cudaMemAdvise",
                        compat_advise(r->host, r->bytes, set ? row->set : row->unset, place)))
                return false;
        }
    }
    return true;
}

bool migration_advise(struct trial *t)
{
    return apply_advice(t, true);
}

static bool prefetch(struct trial *t, const void *memory, size_t bytes, int device)
{
    const struct managed_job *job = trial_job(t);
    const cudaError_t status = compat_prefetch(memory, bytes, device, trial_stream(t));

    /* CUDA 12.0 promises it only for managed memory. The host's touches must then do. */
    if (status == cudaErrorInvalidValue && job->residence == RESIDES_IN_SYSTEM) {
        cudaGetLastError();
        return true;
    }
    return ACCEPT("cudaMemPrefetchAsync", status);
}

static bool prefetch_all(struct trial *t, int device)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count)
        if (!prefetch(t, r->host, r->bytes, device))
            return false;
    return true;
}

bool migration_to_device(struct trial *t)
{
    return prefetch_all(t, trial_device(t)->index);
}

bool migration_to_host(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    const bool writes_again = job->exchange + 1 < job->exchanges;
    FOR_EACH (r, job->regions, job->region_count) {
        const bool rewritten = writes_again && r != job->table;
        const size_t bytes = r->is_output ? r->read_bytes : rewritten ? r->bytes : 0;
        if (bytes > 0 && !prefetch(t, r->host, bytes, cudaCpuDeviceId))
            return false;
    }
    return true;
}

bool migration_start_over(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    const bool advised = job->residence == RESIDES_ADVISED;

    /* Under read-mostly advice a prefetch would copy the pages and leave the GPU its own. */
    if (advised && !apply_advice(t, false))
        return false;
    if (trial_device(t)->concurrent_managed && !prefetch_all(t, cudaCpuDeviceId))
        return false;
    CHECK(cudaStreamSynchronize(trial_stream(t)));

    /* A prefetch is only a hint, and some platforms have none. */
    FOR_EACH (r, job->regions, job->region_count)
        host_touch(job, r);
    if (!advised)
        return true;

    /* Read-mostly advice write-protects the pages where they lie, and a use begins by writing. */
    if (!apply_advice(t, true))
        return false;
    FOR_EACH (r, job->regions, job->region_count)
        if (!r->is_output)
            host_touch(job, r);
    return true;
}
