/* A trial's iterations, and the clocks and checks around each. */
#include "analysis/stats.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "kernels/basics.h"
#include "measure/duplex.h"
#include "measure/neighbour.h"
#include "measure/stage.h"

#include <math.h>
#include <nvtx3/nvToolsExt.h>

static void keep(struct trial *t, size_t metric, double us)
{
    if (!isnan(us))
        t->samples[metric].us[t->samples[metric].count++] = us;
}

double trial_median(const struct trial *t, size_t metric)
{
    return stats_median(t->samples[metric].us, t->samples[metric].count);
}

bool trial_uses_events(const struct trial *t)
{
    return t->stage == STAGE_EVENTS;
}

void trial_leaves_no_work(struct trial *t)
{
    t->leaves_no_work = true;
}

static bool on_device(const struct trial *t, size_t phase)
{
    return phase == PHASE_OFF_CLOCK ||
           (phase != PHASE_NONE && t->arena->suite->phases[phase].on_device);
}

static void end_phase(struct trial *t, double now_us)
{
    if (t->phase < SUITE_MAX_PHASES) {
        t->phase_us[t->phase] = fmax(t->phase_us[t->phase], 0) + (now_us - t->phase_began_us);
        nvtxRangePop();
    }
    t->phase = PHASE_NONE;
}

void trial_phase(struct trial *t, size_t phase)
{
    if (phase == t->phase)
        return;
    if (trial_uses_events(t) && (on_device(t, phase) || on_device(t, t->phase)))
        ACCEPT("cudaEventRecord", timeline_mark(&t->arena->timeline, phase, trial_stream(t)));

    const double now_us = clock_us();
    end_phase(t, now_us);
    t->phase = phase;
    t->phase_began_us = now_us;
    if (phase < SUITE_MAX_PHASES)
        nvtxRangePushA(t->arena->suite->phases[phase].name);
}

/* Keeps the phases of one kind, where the iteration had them. */
static void keep_phases(struct trial *t, const double *phase_us, bool device_phases)
{
    for (size_t i = 0; t->arena->suite->phases[i].name; i++)
        if (on_device(t, i) == device_phases)
            keep(t, METRIC_PHASES + i, phase_us[i]);
}

static bool end_event_use(struct trial *t, double submitted_us)
{
    double total_us, phase_us[SUITE_MAX_PHASES], stall_us;
    if (!duplex_join(t, &submitted_us))
        return false;
    CHECK(timeline_mark(&t->arena->timeline, PHASE_NONE, trial_stream(t)));
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    t->last_use_us = clock_us() - t->use_began_us;
    if (!neighbour_stop(t, &stall_us))
        return false;
    CHECK(timeline_read(&t->arena->timeline, &total_us, phase_us));
    if (stage_keeps_sample(t)) {
        keep(t, METRIC_EVENT, total_us);
        keep_phases(t, phase_us, true);
    }
    return true;
}

static bool gives_cpu(const struct trial *t)
{
    return t->arena->suite->workload->times_cpu && stage_gives_time(t);
}

/* Work left on another stream can be too short for audit_streams to distinguish from the cost of
 * synchronizing. A ranked iteration that has the device to itself therefore waits for all of it,
 * and gains nothing by such work. */
static bool waits_for_device(const struct trial *t)
{
    return t->audit.watches_streams && t->stage == STAGE_WARM && !t->audit.current &&
           !t->leaves_no_work && !t->arena->neighbour && !t->arena->duplex;
}

static bool end_host_use(struct trial *t, double submitted_us)
{
    if (t->stage == STAGE_SETUP && !duplex_begin(t))
        return false;
    if (waits_for_device(t))
        CHECK(cudaDeviceSynchronize());
    else if (!t->leaves_no_work)
        CHECK(cudaStreamSynchronize(trial_stream(t)));
    if (!duplex_join(t, &submitted_us))
        return false;
    const double done_us = t->leaves_no_work && !t->arena->duplex ? submitted_us : clock_us();
    t->last_use_us = done_us - t->use_began_us;
    const double cpu_us = gives_cpu(t) ? cpu_time_us(&t->cpu, t->last_use_us) : NAN;
    end_phase(t, done_us);

    double stall_us;
    if (!neighbour_stop(t, &stall_us))
        return false;
    if (t->stage == STAGE_SETUP || t->stage == STAGE_FIRST) {
        keep(t, t->stage == STAGE_SETUP ? METRIC_SETUP : METRIC_FIRST, t->last_use_us);
    } else if (stage_gives_time(t) && stage_keeps_sample(t)) {
        keep(t, METRIC_TIME, t->last_use_us);
        keep(t, METRIC_SUBMIT, submitted_us - t->use_began_us);
        keep(t, METRIC_STALL, stall_us);
        keep(t, METRIC_CPU, cpu_us);
        keep_phases(t, t->phase_us, false);
    }
    return true;
}

/* An idle GPU stamps the first event at once, and then waits for the host to submit the work. A
 * short kernel in front lets the host get ahead, so that the wait is not counted. That takes
 * 3 to 4 us off a kernel's time, but adds about 2 us to a PCIe copy, since the copy engine must
 * take over from the SMs. */
static bool start_events(struct trial *t)
{
    static const uint64_t head_start_ns = 6000;
    if (!t->leaves_no_work)
        CHECK(launch_spin(head_start_ns, trial_stream(t)));
    CHECK(timeline_start(&t->arena->timeline, trial_stream(t)));
    return true;
}

static bool begin_use(struct trial *t)
{
    struct arena *arena = t->arena;
    const struct workload *workload = arena->suite->workload;
    if (t->stage == STAGE_LAST && t->kind != TRIAL_CEILING)
        arena->input_seed = random_at(arena->input_seed, 0);
    if (stage_may_audit(t))
        audit_choose(&t->audit, stage_progress(t, 1));

    const double began_us = clock_us();
    if (stage_is_checked(t) && !workload->reset(t, arena->input_seed))
        return false;
    t->stage_began_us += clock_us() - began_us;
    if (workload->settle && !workload->settle(t))
        return false;
    if (t->audit.current == AUDIT_SPOT && !workload->spot(t, random_next(&t->audit.random)))
        return false;

    for (size_t i = 0; i < SUITE_MAX_PHASES; i++)
        t->phase_us[i] = NAN;
    return true;
}

/* The concurrent kernels and the opposite copy are under way before any timer starts. */
static bool start_use(struct trial *t)
{
    if (gives_cpu(t) && t->samples[METRIC_CPU].count == 0)
        cpu_time_find_threads(&t->cpu);
    duplex_ready(t);
    if (!neighbour_start(t, stage_gives_time(t)) || (trial_uses_events(t) && !start_events(t)))
        return false;
    if (gives_cpu(t))
        cpu_time_start(&t->cpu);
    return true;
}

/* The outputs are checked first, since synchronizing the whole device would let work on other
 * streams complete them. The time that this takes is no part of the stage. */
static bool check_use(struct trial *t)
{
    const struct workload *workload = t->arena->suite->workload;
    const double began_us = clock_us();
    bool sound = true;
    if (stage_is_checked(t))
        sound = workload->check(t);
    else if (t->audit.current == AUDIT_SPOT)
        sound = workload->check_spot(t);
    else if (waits_for_device(t))
        t->audit.overran = false;
    else if (t->stage != STAGE_SETUP)
        sound = audit_streams(t, &t->audit, t->last_use_us);
    t->audit.previous = t->audit.current;
    t->audit.current = AUDIT_NONE;
    t->stage_began_us += clock_us() - began_us;
    return sound;
}

bool trial_next(struct trial *t)
{
    const double submitted_us = clock_us();
    if (duplex_follows(t))
        return duplex_next(t);
    if (!(trial_uses_events(t) ? end_event_use(t, submitted_us) : end_host_use(t, submitted_us)))
        return false;
    end_phase(t, submitted_us);
    if (!check_use(t))
        return false;
    CHECK(cudaGetLastError());
    if (!trial_goes_on(t))
        return false;

    const enum stage stage = stage_next(t);
    if (stage != t->stage)
        t->stage_began_us = clock_us();
    t->stage = stage;
    const bool more = stage != STAGE_TEARDOWN && begin_use(t) && start_use(t);
    t->use_began_us = clock_us();
    if (more)
        duplex_go(t);
    return more;
}

/* For a while after a large free the device is busy and holds transfers up, which must not be
 * charged to the next strategy. This spins, as a core that has slept is slow at first too. */
static void let_device_settle(const struct arena *arena)
{
    static const double us_a_byte = 4.0 / MIB;
    const double until_us = clock_us() + (double)arena->device_bytes * us_a_byte;
    while (!arena->hurried && clock_us() < until_us)
        continue;
}

static void run_once(struct trial *t, struct arena *arena, enum trial_kind kind,
                     const struct strategy *strategy)
{
    const struct workload *workload = arena->suite->workload;
    *t = (struct trial){.arena = arena, .strategy = strategy, .kind = kind, .phase = PHASE_NONE};
    audit_plan(&t->audit, random_at(arena->input_seed, ++arena->trials), kind == TRIAL_TIMED,
               kind != TRIAL_CEILING && workload->spot);

    if (neighbour_begin(t) && (!workload->begin || workload->begin(t))) {
        const size_t held_by_workload = t->deferred_count;
        t->use_began_us = clock_us();
        if (!strategy->run(t) || t->stage != STAGE_TEARDOWN)
            trial_fail(t, "the strategy returned before its last iteration");
        end_phase(t, 0);
        duplex_end(t);
        trial_release(t, held_by_workload);
        keep(t, METRIC_TEARDOWN, clock_us() - t->use_began_us);
    }
    cpu_time_free(&t->cpu);
    if (t->status == ROW_OK && neighbour_end(t) && workload->end && kind != TRIAL_CEILING)
        workload->end(t);
    trial_release(t, 0);
    if (t->status == ROW_OK)
        let_device_settle(arena);

    /* It may have damaged the inputs, and the next strategy must not be blamed. */
    if (t->status == ROW_FAILED)
        arena->input_seed = random_at(arena->input_seed, 0);
}

void trial_run(struct trial *t, struct arena *arena, enum trial_kind kind,
               const struct strategy *strategy)
{
    do
        run_once(t, arena, kind, strategy);
    while (t->status == ROW_OK && (t->outlasted || t->repeats));
}
