#include "trace/import/simulate.h"

#include "base/memory.h"

#include <stdlib.h>

/* Microseconds. A call gets its work queued in about this long, and costs the host about as much.
 */
static const double queue_us = 4;
/* Work that is queued starts this long after the work before it. */
static const double turnaround_us = 1;

/* Of a profiler's time, up to this many microseconds are within the call, and the rest before it.
 */
static const double overhead_in_call_us = 1.5;

/* Where the overhead is only estimated, some time is always left for the program itself, however
 * many events there are. */
static const double most_overhead_share = 0.6;

/* In Python, the time from one copy's call to the next is the framework's. One call for all keeps
 * about half of it, to check and allocate each tensor. */
static const double loop_share_saved = 0.5;

struct state {
    const struct jobs *jobs;
    const struct trace *trace;
    const struct alteration *alterations;
    struct simulation *out;
    double host_gain_us, gpu_gain_us;
    double host_end_us, gpu_end_us; /* in the trace, so far */
    double *gain_at;                /* by call: the host's gain as it queued its work */
    size_t next_kernel, next_copy, calls_made;
};

/* fmin and fmax are calls into libm, which would take a third of the time here. */
static double least(double a, double b)
{
    return a < b ? a : b;
}

static double most(double a, double b)
{
    return a > b ? a : b;
}

static struct alteration alteration_of(const struct state *s, uint32_t call)
{
    const uint32_t job = call == TRACE_NO_CALL ? 0 : s->jobs->of_call[call];
    const struct alteration none = {.left = 1};
    if (!job || !s->alterations[job - 1].applies)
        return none;
    return s->alterations[job - 1].keeps_last && s->jobs->ends_burst[call]
               ? none
               : s->alterations[job - 1];
}

static void add_own(struct state *s, uint32_t call, double us)
{
    if (s->out->own_us && call != TRACE_NO_CALL && s->jobs->of_call[call])
        s->out->own_us[s->jobs->of_call[call] - 1] += us;
}

static void run_work(struct state *s, struct trace_work work, bool is_copy)
{
    const double end_us = work.time_us + work.duration_us;
    const double gap_us = most(work.time_us - s->gpu_end_us, 0);
    const struct trace_call *call = work.call < s->calls_made ? &s->trace->calls[work.call] : NULL;

    /* How long it had been queued. Without a call, work that follows other work at once had been.
     */
    double queued_us = gap_us > 2 * turnaround_us ? 0 : INFINITY, call_gain_us = s->host_gain_us;
    double delay_us = turnaround_us; /* the part of the gap that stays */
    if (call && call->thread) {
        /* A GPU that was free, and still started late, would be as late after an earlier call. */
        const double late_us = work.time_us - call->time_us - call->duration_us - TRACE_LATENCY_US;
        queued_us = s->gpu_end_us - call->time_us - queue_us;
        queued_us = queued_us > 0 ? most(queued_us, late_us) : 0;
        delay_us = most(delay_us, late_us);
        call_gain_us = s->gain_at[work.call];
    }
    const double room_us = queued_us > 0 ? 0 : most(gap_us - delay_us, 0);
    s->gpu_gain_us = least(s->gpu_gain_us + room_us, call_gain_us + queued_us);

    if (is_copy) {
        const struct call_cost cost = s->jobs->sites->costs[work.call];
        const double exposed_us =
            cost.gpu_us > 0 ? work.duration_us * cost.exposed_us / cost.gpu_us : 0;
        s->gpu_gain_us += (1 - alteration_of(s, work.call).left) * exposed_us;
    }
    s->gpu_end_us = most(s->gpu_end_us, end_us);
}

static void run_gpu_until(struct state *s, double time_us)
{
    const struct trace *trace = s->trace;
    for (;;) {
        const struct trace_work *kernel =
            s->next_kernel < trace->kernel_count ? &trace->kernels[s->next_kernel] : NULL;
        const struct trace_copy *copy =
            s->next_copy < trace->copy_count ? &trace->copies[s->next_copy] : NULL;
        const bool is_copy = copy && (!kernel || copy->work.time_us < kernel->time_us);
        const struct trace_work *work = is_copy ? &copy->work : kernel;
        if (!work || work->time_us >= time_us)
            return;
        *(is_copy ? &s->next_copy : &s->next_kernel) += 1;
        const double asked_us =
            work->call == TRACE_NO_CALL ? work->time_us : trace->calls[work->call].time_us;
        if (!scope_omits(&s->jobs->sites->scope, asked_us, work->device) &&
            !(is_copy && copy->migrates))
            run_work(s, *work, is_copy);
    }
}

/* The part of the pause before the call that disappears if the loop around it is removed. */
static double loop_us(const struct state *s, uint32_t index, double pause_us, uint32_t last)
{
    const struct trace_call *call = &s->trace->calls[index];
    const uint32_t job = s->jobs->of_call[index];
    if (last == TRACE_NO_CALL || s->jobs->of_call[last] != job || s->jobs->ends_burst[last] ||
        pause_us > TRACE_LOOP_PAUSE_US)
        return 0;
    if (call->kind == CALL_WAIT)
        return pause_us;
    return s->jobs->items[job - 1].site->place.language == LANGUAGE_C ? 0
                                                                      : loop_share_saved * pause_us;
}

/* `end_us` is cut short where another thread's call begins, so that no time is gained twice. */
static void run_call(struct state *s, uint32_t index, uint32_t last, double end_us, double overhead)
{
    const struct trace_call *call = &s->trace->calls[index];
    const struct alteration change = alteration_of(s, index);
    const double start_us = call->time_us, duration_us = end_us - start_us;
    const double pause_us = most(start_us - s->host_end_us, 0);
    run_gpu_until(s, start_us);

    /* The part in which the GPU was still at work is known only after the fact, so look ahead. */
    struct state ahead = *s;
    ahead.calls_made = index + 1;
    s->gain_at[index] = 0;
    if (call->blocks)
        run_gpu_until(&ahead, end_us);
    const bool outlasts = ahead.gpu_end_us <= end_us;
    /* A call that takes longer than a launch while the GPU is busy is waiting for it. */
    const bool waits = call->blocks && (outlasts || duration_us > TRACE_LATENCY_US);
    const double busy_us = !waits     ? 0
                           : outlasts ? most(ahead.gpu_end_us - start_us, 0)
                                      : duration_us - queue_us;
    const struct call_cost cost = s->jobs->sites->costs[index];
    const double idle_us = least(cost.idle_us - cost.after_us, duration_us);
    const double host_us = waits && call->kind != CALL_WAIT ? most(duration_us - busy_us, idle_us)
                                                            : duration_us - busy_us;
    const double tail_us = duration_us - busy_us, lead_us = host_us - tail_us;

    const double overhead_us = overhead * call->overhead_us;
    const double within_us = least(least(overhead_us / 2, overhead * overhead_in_call_us),
                                   most_overhead_share * host_us);
    const double real = host_us > 0 ? 1 - within_us / host_us : 1;
    const double most_us =
        s->trace->source == SOURCE_PROFILE ? pause_us : most_overhead_share * pause_us;
    const double kept_us = pause_us - least(overhead_us - within_us, most_us);
    s->host_gain_us +=
        pause_us - kept_us + (change.drops_loop ? loop_us(s, index, kept_us, last) : 0);
    add_own(s, index, real * host_us);

    /* What remains of the host's own time in the call. */
    double left = real * change.left;
    if (change.drops_waits && call_is_copy(call->kind) && !change.keeps_last)
        left = least(real, queue_us / most(host_us, 1e-3));
    else if (change.drops_waits && call->kind == CALL_WAIT)
        left = 0;
    s->host_gain_us += (1 - left) * (waits ? lead_us : host_us);
    s->gain_at[index] = s->host_gain_us;
    s->calls_made = index + 1;
    if (waits) {
        run_gpu_until(s, end_us);
        s->host_gain_us += busy_us - lead_us;
        if (!change.drops_waits)
            s->host_gain_us =
                least(s->host_gain_us, s->gpu_gain_us + most(start_us - s->gpu_end_us, 0));
        s->host_gain_us += (1 - left) * tail_us;
        s->gain_at[index] = s->host_gain_us; /* for work that starts only after the call */
    }
    s->host_end_us = end_us;
}

static uint32_t next_in_scope(const struct state *s, uint32_t index)
{
    const struct trace *trace = s->trace;
    while (index < trace->call_count &&
           (trace->calls[index].implied ||
            scope_omits(&s->jobs->sites->scope, trace->calls[index].time_us,
                        trace->calls[index].device)))
        index++;
    return index;
}

void simulate(struct simulation *simulation, const struct jobs *jobs,
              const struct alteration *alterations, double overhead)
{
    const struct trace *trace = jobs->sites->trace;
    const double from_us = jobs->sites->scope.from_us;
    struct state s = {jobs,
                      trace,
                      alterations,
                      simulation,
                      .host_end_us = from_us,
                      .gpu_end_us = from_us,
                      .gain_at = memory_new(trace->call_count, sizeof *s.gain_at)};
    uint32_t last = TRACE_NO_CALL;
    for (uint32_t i = next_in_scope(&s, 0), next; i < trace->call_count; last = i, i = next) {
        const struct trace_call *call = &trace->calls[i];
        next = next_in_scope(&s, i + 1);
        const double next_us = next < trace->call_count ? trace->calls[next].time_us : INFINITY;
        run_call(&s, i, last, least(call->time_us + call->duration_us, next_us), overhead);
    }
    run_gpu_until(&s, INFINITY);
    const double end_us = most(s.host_end_us, s.gpu_end_us);
    const double gain_us =
        end_us - most(s.host_end_us - s.host_gain_us, s.gpu_end_us - s.gpu_gain_us);
    simulation->length_us = jobs->sites->length_us - gain_us;
    free(s.gain_at);
}
