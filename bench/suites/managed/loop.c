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

    job->call.a = job->regions[0].device;
    job->call.b = job->call.kernel == FIELD_ADD ? job->regions[1].device : NULL;
    job->call.out = job->outputs->device;
    if (job->table) {
        void **pointers = job->table->host;
        for (size_t i = 0; i + 1 < job->region_count; i++)
            pointers[i] = job->regions[i].device;
        job->call.table = job->table->device;
    }
    return !scheme->finish_set_up || scheme->finish_set_up(t);
}

static bool run_phase(struct trial *t, enum managed_phase phase, bool (*step)(struct trial *))
{
    if (!step)
        return true;
    trial_phase(t, phase);
    return step(t);
}

static bool round_trip(struct trial *t, const struct managed_job *job, const struct scheme *scheme)
{
    if (scheme->round_trip) {
        trial_phase(t, PHASE_NONE);
        return scheme->round_trip(t, scheme->state);
    }
    if (!run_phase(t, MANAGED_PHASE_UPLOAD, scheme->upload) ||
        !l2_start_phase(t, &job->l2, MANAGED_PHASE_KERNEL))
        return false;
    for (size_t pass = 0; pass < job->passes; pass++)
        CHECK(launch_field(&job->call, 0, job->call.shape.visits, trial_stream(t)));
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
            host_write_inputs(job);
            if (!round_trip(t, job, scheme))
                return false;

            /* Without concurrent access, the host would crash if it read any sooner. */
            trial_phase(t, PHASE_NONE);
            CHECK(cudaStreamSynchronize(trial_stream(t)));
            trial_phase(t, MANAGED_PHASE_READ);
            host_read_result(job);
        }
    }
    return true;
}
