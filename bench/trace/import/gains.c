#include "trace/import/gains.h"

#include "base/memory.h"
#include "trace/import/simulate.h"

#include <stdlib.h>

/* The profiler's overhead is an estimate. A gain's uncertainty is how far it moves when the
 * overhead is scaled by this factor. */
static const double other_overheads[] = {0.7, 1.4};

/* A gain under this fraction of the run is ignored. */
static const double least_share = 0.01;

struct study {
    const struct jobs *jobs;
    struct alteration *alterations; /* what is changed anyway */
};

static double length_us(const struct study *study, double overhead)
{
    struct simulation simulation = {0};
    simulate(&simulation, study->jobs, study->alterations, overhead);
    return simulation.length_us;
}

static double length_with(const struct study *study, size_t job, struct alteration change,
                          double overhead)
{
    const struct alteration was = study->alterations[job];
    study->alterations[job] = change;
    const double us = length_us(study, overhead);
    study->alterations[job] = was;
    return us;
}

static void set_time(struct traced *traced, size_t key, double us)
{
    traced->figures[key] = (int64_t)fmin(fmax(us, 0) * 1e3 + 0.5, 1e15);
}

static void set_number(struct traced *traced, size_t key, double number)
{
    traced->figures[key] = (int64_t)fmin(fmax(number, 0), 1e15);
}

static struct traced observed(const struct sites *sites, const struct job *job)
{
    struct traced traced = {true};
    traced.figures[TRACED_LANGUAGE] = job->site->place.language;
    traced.figures[TRACED_PATTERN] = job->pattern;
    traced.figures[TRACED_HOST_ASSUMED] =
        call_is_copy(job->made->kind) &&
        (job->made->from == TRACE_HOST || job->made->to == TRACE_HOST);
    set_time(&traced, TRACED_LENGTH, sites->length_us);
    set_number(&traced, TRACED_CALLS, (double)job->whole.calls);
    set_number(&traced, TRACED_BURSTS, (double)job->burst_count);
    set_number(&traced, TRACED_BYTES, job->whole.bytes);
    set_time(&traced, TRACED_HOST, job->whole.host_us);
    set_time(&traced, TRACED_TIME, job->whole.gpu_us);
    set_time(&traced, TRACED_EXPOSED, fmin(job->whole.exposed_us, fmax(job->whole.gpu_us, 0)));
    set_time(&traced, TRACED_IDLE, job->whole.idle_us);
    set_number(&traced, TRACED_BACK_CALLS, (double)job->back.calls);
    set_number(&traced, TRACED_BACK_BYTES, job->back.bytes);
    set_time(&traced, TRACED_BACK_TIME, job->back.gpu_us);
    const double steps = (double)sites->step_count;
    if (job->in_steps.calls) {
        set_number(&traced, TRACED_STEPS, steps);
        set_time(&traced, TRACED_STEP_TIME, job->in_steps.gpu_us / steps);
        set_time(&traced, TRACED_STEP_EXPOSED, job->in_steps.exposed_us / steps);
        set_time(&traced, TRACED_STEP_IDLE, job->in_steps.idle_us / steps);
    }
    return traced;
}

/* The alteration that gains most, and how much. */
struct best {
    struct alteration change;
    double us;
};

/* `before_us` is the length without the job's change. */
static struct best add_gains(struct traced *traced, const struct study *study, size_t index,
                             double before_us)
{
    const struct job *job = &study->jobs->items[index];
    const bool reads = job->pattern == PATTERN_SCALARS || job->pattern == PATTERN_DECISIONS;
    const bool need_not_wait =
        job_allocates(job) || (job->made->kind == CALL_UPLOAD && job_blocks(job));
    const struct {
        size_t key;
        struct alteration change;
    } cases[] = {
        {TRACED_GAIN_ASYNC_MOST, {need_not_wait, .drops_waits = true}},
        {TRACED_GAIN_ASYNC, {need_not_wait, .left = 1, .drops_waits = true}},
        {TRACED_GAIN, {true, .drops_loop = reads, .drops_waits = reads, .keeps_last = reads}},
        {TRACED_GAIN_AS_ONE, {!reads && !job_allocates(job), .drops_loop = true}},
    };
    /* One that keeps the waits must gain clearly more, as the waits may hide another site's gain.
     */
    const double margin_us = need_not_wait ? least_share * before_us : 0;
    struct best best = {0};
    FOR_EACH (c, cases, COUNT_OF(cases)) {
        const double us =
            c->change.applies ? fmax(before_us - length_with(study, index, c->change, 1), 0) : 0;
        set_time(traced, c->key, us);
        if (c->change.applies && (!best.change.applies || us > best.us + margin_us))
            best = (struct best){c->change, us};
    }
    double doubt_us = 0;
    FOR_EACH (overhead, other_overheads,
              best.us > least_share * before_us ? COUNT_OF(other_overheads) : 0) {
        const double us = length_with(study, index, (struct alteration){0}, *overhead) -
                          length_with(study, index, best.change, *overhead);
        doubt_us = fmax(doubt_us, fabs(us - best.us));
    }
    set_number(traced, TRACED_DOUBT, fmin(doubt_us / fmax(best.us, 1), 1) * SHARE_WHOLE);
    return best;
}

/* Of two consecutive synchronizations, removing only one gains nothing, as the host then waits in
 * the other. Such a job gets the gains that it has once the others are changed. Returns what
 * changing them all gains, as a fraction of the sum of their gains. */
static double add_joint_gains(struct traced *all, const struct study *study, struct best *bests,
                              double plain_us)
{
    for (size_t i = 0; i < study->jobs->count; i++)
        study->alterations[i] = bests[i].change;
    const double changed_us = length_us(study, 1), least_us = least_share * plain_us;
    double sum_us = 0;
    for (size_t i = 0; i < study->jobs->count; i++) {
        const double before_us = bests[i].change.applies && bests[i].us < least_us
                                     ? length_with(study, i, (struct alteration){0}, 1)
                                     : 0;
        all[i].figures[TRACED_WITH_OTHERS] =
            before_us - changed_us >= fmax(least_us, 2 * bests[i].us);
        sum_us += all[i].figures[TRACED_WITH_OTHERS] ? add_gains(&all[i], study, i, before_us).us
                                                     : bests[i].us;
    }
    return sum_us > 0 ? (plain_us - changed_us) / sum_us : 1;
}

struct traced *gains_of(const struct jobs *jobs)
{
    const struct sites *sites = jobs->sites;
    struct traced *all = memory_new(jobs->count, sizeof *all);
    struct best *bests = memory_new(jobs->count, sizeof *bests);
    const struct study study = {jobs, memory_new(jobs->count, sizeof *study.alterations)};
    struct simulation plain = {.own_us = memory_new(jobs->count, sizeof *plain.own_us)};
    simulate(&plain, jobs, study.alterations, 1);
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = &jobs->items[i];
        all[i] = observed(sites, job);
        if (isnan(job->whole.host_us)) /* there are no calls to change */
            continue;
        bests[i] = add_gains(&all[i], &study, i, plain.length_us);
        set_time(&all[i], TRACED_OWN, plain.own_us[i] + fmax(job->whole.gpu_us, 0));
    }
    const double together = add_joint_gains(all, &study, bests, plain.length_us);
    const double startup_us = sites->scope.from_us > 0 ? 0 : sites->trace->startup_us;
    for (size_t i = 0; i < jobs->count; i++) {
        set_time(&all[i], TRACED_PLAIN_LENGTH, plain.length_us - startup_us);
        set_number(&all[i], TRACED_TOGETHER, fmin(together, 10) * SHARE_WHOLE);
    }
    free(plain.own_us);
    free(study.alterations);
    free(bests);
    return all;
}
