#include "trace/import/job_bursts.h"

#include "base/memory.h"
#include "base/order.h"

#include <stdlib.h>

/* For the weight of a burst: what a call costs, in the bytes that could be copied meanwhile. */
enum { CALL_BYTES = 128 * KIB };

/* A loop of reads ends at a pause this many times its typical one, if that is a millisecond too. */
enum { LOOP_END_PAUSES = 8, LEAST_LOOP_END_US = 1000 };

/* The copy's wait, if it has one, or else itself. */
static const struct trace_call *end_of(const struct trace *trace, uint32_t index)
{
    const struct trace_call *copy = &trace->calls[index], *call = copy;
    while (copy->awaited && (call->kind != CALL_WAIT || call->thread != copy->thread))
        call++;
    return call;
}

/* When the host had the value. */
static double arrival_us(const struct trace *trace, uint32_t index)
{
    const struct trace_call *call = end_of(trace, index);
    return call->time_us + call->duration_us;
}

void job_join_into_loops(struct job *job, const struct trace *trace)
{
    const size_t count = job->burst_count;
    double *pauses = memory_new(count, sizeof *pauses), *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 1; i < count; i++)
        sorted[i] = pauses[i] =
            arrival_us(trace, job->bursts[i].first) - arrival_us(trace, job->bursts[i - 1].first);
    qsort(sorted, count, sizeof *sorted, order_doubles);
    const double end_us = fmax(LOOP_END_PAUSES * sorted[count / 2], LEAST_LOOP_END_US);
    job->burst_count = 1;
    for (size_t i = 1; i < count; i++) {
        struct burst *loop = &job->bursts[job->burst_count - 1];
        if (pauses[i] > end_us || job->bursts[i].calls > 2 ||
            trace->calls[job->bursts[i].first].thread != trace->calls[loop->first].thread) {
            job->bursts[job->burst_count++] = job->bursts[i];
        } else {
            loop->last = job->bursts[i].last;
            loop->calls += job->bursts[i].calls;
            loop->bytes += job->bursts[i].bytes;
        }
    }
    free(pauses);
    free(sorted);
}

static double weight_of(const struct burst *burst)
{
    return burst->bytes + (double)burst->calls * CALL_BYTES;
}

static int lightest_first(const void *a, const void *b)
{
    const struct burst *left = a, *right = b;
    const double weights[] = {weight_of(left), weight_of(right)};
    return weights[0] != weights[1] ? order_doubles(weights, weights + 1)
                                    : (left->first > right->first) - (left->first < right->first);
}

struct burst job_typical_burst(struct job *job)
{
    qsort(job->bursts, job->burst_count, sizeof *job->bursts, lightest_first);
    double left = 0;
    FOR_EACH (burst, job->bursts, job->burst_count)
        left += weight_of(burst) / 2;
    size_t i = 0;
    while (i + 1 < job->burst_count && (left -= weight_of(&job->bursts[i])) > 0)
        i++;
    return job->bursts[i];
}

void jobs_mark_ends(struct jobs *jobs)
{
    const struct trace *trace = jobs->sites->trace;
    FOR_EACH (job, jobs->items, jobs->count)
        FOR_EACH (burst, job->bursts, job->burst_count)
            jobs->ends_burst[burst->last] =
                jobs->ends_burst[end_of(trace, burst->last) - trace->calls] = true;
}
