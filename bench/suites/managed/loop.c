#include "suites/managed/loop.h"

#include "suites/managed/host_side.h"

static bool set_up(struct trial *t, struct managed_job *job, const struct scheme *scheme)
{
    job->residence = scheme->residence;
    for (size_t i = 0; i < job->region_count; i++) {
        if (!scheme->place(t, &job->regions[i]))
            return false;
        /* Pages come into being when they are first touched, which is part of getting them. */
        host_populate(job, &job->regions[i]);
    }
    job->kernel->bind(job);
    job->kernel_ran = false;
    return !scheme->finish_set_up || scheme->finish_set_up(t);
}

static bool run_phase(struct trial *t, enum managed_phase phase, bool (*step)(struct trial *))
{
    if (!step)
        return true;
    trial_phase(t, phase);
    return step(t);
}

/* Without concurrent access, any launch takes all managed memory to the GPU, and the one that
 * flushes L2 would do so without being timed. No strategy gets the flush there, so that they
 * compare. */
static bool start_kernel_phase(struct trial *t, const struct managed_job *job)
{
    if (trial_device(t)->concurrent_managed)
        return l2_start_phase(t, &job->l2, MANAGED_PHASE_KERNEL);
    trial_phase(t, MANAGED_PHASE_KERNEL);
    return true;
}

static bool round_trip(struct trial *t, const struct managed_job *job, const struct scheme *scheme)
{
    if (scheme->fan) {
        trial_phase(t, PHASE_NONE);
        return job->kernel->send_slices(t, scheme->fan);
    }
    if (!run_phase(t, MANAGED_PHASE_UPLOAD, scheme->upload) || !start_kernel_phase(t, job))
        return false;
    for (size_t pass = 0; pass < job->passes; pass++)
        if (!job->kernel->launch(t))
            return false;
    return run_phase(t, MANAGED_PHASE_DOWNLOAD, scheme->download);
}

bool managed_loop(struct trial *t, const struct scheme *scheme)
{
    struct managed_job *job = trial_job(t);
    if (!set_up(t, job, scheme))
        return false;
    trial_leaves_no_work(t);

    while (trial_next(t)) {
        for (size_t exchange = 0; exchange < job->exchanges; exchange++) {
            job->exchange = exchange;
            trial_phase(t, MANAGED_PHASE_WRITE);
            if (scheme->before_write && !scheme->before_write(t))
                return false;
            job->kernel->write_inputs(job);
            if (!round_trip(t, job, scheme))
                return false;
            job->kernel_ran = true;

            /* Without concurrent access, the host would crash if it read any sooner. */
            trial_phase(t, PHASE_NONE);
            CHECK(cudaStreamSynchronize(trial_stream(t)));
            trial_phase(t, MANAGED_PHASE_READ);
            job->checksum = host_read_result(job);
        }
    }
    return true;
}
