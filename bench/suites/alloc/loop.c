#include "suites/alloc/loop.h"

#include "kernels/basics.h"
#include "suites/alloc/census.h"
#include "suites/alloc/handover.h"
#include "suites/alloc/streams.h"
#include "suites/alloc/work.h"

#include <omp.h>

static bool perform(struct trial *t, const struct allocator *allocator, struct alloc_job *job,
                    struct step step)
{
    struct buffer *buffer = &job->life.buffers[step.buffer];
    if (step.takes)
        return buffer->held = allocator->take(t, allocator->state, step.buffer, buffer);
    buffer->held = false;
    return !allocator->give || allocator->give(t, allocator->state, step.buffer, buffer);
}

static bool perform_range(struct trial *t, const struct allocator *allocator, size_t first,
                          size_t end)
{
    struct alloc_job *job = trial_job(t);
    for (size_t i = first; i < end; i++)
        if (!perform(t, allocator, job, job->life.steps[i]))
            return false;
    return true;
}

/* One step for every buffer, from `first` on, shared out among the case's threads. */
static bool perform_all(struct trial *t, const struct allocator *allocator, size_t first)
{
    const struct alloc_job *job = trial_job(t);
    const size_t count = job->life.count;
    if (job->threads == 1)
        return perform_range(t, allocator, first, first + count);

    bool done = true;
#pragma omp parallel num_threads(job->threads) reduction(&& : done)
    {
        const size_t thread = (size_t)omp_get_thread_num(), threads = (size_t)omp_get_num_threads();
        done = ACCEPT("cudaSetDevice", cudaSetDevice(trial_device(t)->index)) &&
               perform_range(t, allocator, first + count * thread / threads,
                             first + count * (thread + 1) / threads);
    }
    return done;
}

static bool take_work_give(struct trial *t, const struct allocator *allocator)
{
    const struct alloc_job *job = trial_job(t);
    if (!perform_all(t, allocator, 0))
        return false;
    if (trial_is_census(t) && !(census_note_peak(t) && census_try_buffers(t)))
        return false;
    if (job->adds) {
        trial_phase(t, ALLOC_PHASE_WORK);
        if (!work_add(t))
            return false;
    }
    for (size_t i = 0; job->fills && i < job->life.count; i++)
        if (!work_fill(t, &job->life.buffers[i]))
            return false;
    for (size_t i = 0; job->busy_ns && i < job->life.stream_count; i++) {
        trial_phase(t, ALLOC_PHASE_WORK);
        CHECK(launch_spin(job->busy_ns, streams_at(t, i)));
    }
    trial_phase(t, ALLOC_PHASE_FREE);
    return perform_all(t, allocator, job->life.count);
}

static bool interleave(struct trial *t, const struct allocator *allocator)
{
    struct alloc_job *job = trial_job(t);
    const bool census = trial_is_census(t);
    for (size_t i = 0; i < 2 * job->life.count; i++) {
        const struct step step = job->life.steps[i];
        trial_phase(t, step.takes ? ALLOC_PHASE_ALLOC : ALLOC_PHASE_FREE);
        if (!perform(t, allocator, job, step))
            return false;
        if (job->fills && step.takes && !work_fill(t, &job->life.buffers[step.buffer]))
            return false;
        if (census && step.takes && !job->life.steps[i + 1].takes && !census_note_peak(t))
            return false;
        if (census && i == job->life.peak_step && !census_try_buffers(t))
            return false;
    }
    return true;
}

static bool leaves_work(const struct alloc_job *job, const struct allocator *allocator)
{
    return allocator->stream_ordered || job->busy_ns || job->fills;
}

static bool use(struct trial *t, const struct allocator *allocator)
{
    const struct alloc_job *job = trial_job(t);
    trial_phase(t, ALLOC_PHASE_ALLOC);
    return (!allocator->open || allocator->open(t, allocator->state)) &&
           (job->interleaves ? interleave(t, allocator) : take_work_give(t, allocator)) &&
           (!leaves_work(job, allocator) || streams_join_all(t)) &&
           (!allocator->close || allocator->close(t, allocator->state)) &&
           (!trial_is_census(t) || census_note_retained(t));
}

static void give_back_the_rest(struct trial *t, const struct allocator *allocator)
{
    struct alloc_job *job = trial_job(t);
    cudaDeviceSynchronize();
    for (size_t i = 0; i < job->life.count; i++)
        if (job->life.buffers[i].held)
            perform(t, allocator, job, (struct step){i, false});
    if (allocator->close)
        allocator->close(t, allocator->state);
}

bool alloc_loop(struct trial *t, const struct allocator *allocator)
{
    struct alloc_job *job = trial_job(t);
    trial_count(t, ALLOC_REQUESTED, (double)job->life.peak_bytes);
    if (!leaves_work(job, allocator))
        trial_leaves_no_work(t);
    if (census_checks_streams(t)) {
        const bool sound = !allocator->give || handover_check(t, allocator);
        while (sound && trial_next(t))
            continue;
        return sound;
    }

    for (; trial_next(t); job->uses++) {
        if (!use(t, allocator)) {
            give_back_the_rest(t, allocator);
            return false;
        }
    }
    return true;
}
