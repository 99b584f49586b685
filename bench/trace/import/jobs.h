/* A job is what one benchmark stands for: a site's calls, with the waits and frees that belong to
 * them. */
#pragma once

#include "trace/sites/sites.h"

/* A job below this fraction of the trace gets a benchmark only as the costliest of its route. */
#define JOB_LEAST_SHARE 0.005

struct burst {
    uint32_t first, last; /* calls */
    size_t calls;
    double bytes;
};

struct job {
    const struct site *site; /* of the line to change */
    const struct site *made; /* of the copies or allocations */
    enum pattern pattern;
    struct tally whole, in_steps; /* calls and bytes are those of `made`'s kind */
    struct tally back;            /* migrations to the host */
    struct burst *bursts;
    size_t burst_count;
    struct burst typical;
    size_t blocking_calls, frees;
    double cost_us;
};

struct jobs {
    const struct sites *sites;
    struct job *items; /* the costliest first */
    size_t count;
    size_t left_out;   /* cheap ones */
    uint32_t *of_call; /* by call: an index plus one, or 0 */
    bool *ends_burst;  /* by call: it is the last of one, or the wait for that */
};

/* The sites must be of one device, and outlast the jobs. */
struct jobs jobs_of(const struct sites *sites);
void jobs_free(struct jobs *jobs);

static inline bool job_blocks(const struct job *job)
{
    return 2 * job->blocking_calls > job->whole.calls;
}

static inline bool job_allocates(const struct job *job)
{
    return call_allocates(job->made->kind);
}

/* "pageable-to-device", "allocations", ... */
const char *job_route(const struct jobs *jobs, const struct job *job);

/* How many of the others have the job's route. */
size_t job_rank_in_route(const struct jobs *jobs, const struct job *others, size_t count,
                         const struct job *job);

/* The job's next call of that kind and thread, or TRACE_NO_CALL. */
uint32_t job_next_call(const struct jobs *jobs, uint32_t call);
