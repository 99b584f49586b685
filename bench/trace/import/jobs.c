#include "trace/import/jobs.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/import/job_bursts.h"

#include <stdlib.h>

/* A run of the config takes up to 2 s for each. */
enum { MOST_JOBS = 12 };

/* A download of up to this size is a few numbers that the host reads. */
enum { SCALAR_BYTES = 256 };

/* A free that leaves the GPU idle for this long, and of which nothing is known, is the cudaFree(0)
 * by which a library starts. */
static const double library_start_us = 20e3;

/* One of the sites' bursts. */
struct site_burst {
    uint64_t bytes;
    uint32_t calls;
    uint32_t job, index; /* where its latest call went: the job's number, and its own burst */
};

struct gathering {
    struct jobs jobs;
    struct numbering keys;
    struct site_burst *bursts;    /* by number */
    uint32_t *freed_by;           /* by call: the free of an allocation, or 0 */
    const struct site **freed_at; /* by site: where its allocations were last freed */
};

static bool frees_an_allocation(const struct sites *sites, uint32_t index)
{
    const struct trace_call *call = &sites->trace->calls[index];
    return call_frees(call->kind) && call->allocation != TRACE_NO_CALL &&
           (call->kind == CALL_UNPIN || call->sized ||
            sites->costs[index].idle_us < library_start_us);
}

/* Where the file names no line, a site may be several: a batch's uploads and one small tensor's.
 * They need different changes, and the size of their bursts tells them apart. */
static bool is_small(const struct site_burst *burst)
{
    return burst->calls <= 2 && burst->bytes <= TRACE_INLINE_UPLOAD_BYTES;
}

static bool has_word(const char *name, const char *first, const char *second)
{
    return strstr(name, first) || strstr(name, second);
}

static bool makes_a_job(const struct trace_call *call, const struct site *site)
{
    if (call_allocates(call->kind))
        return !has_word(site->call, "Managed", "Array") && !strstr(site->call, "Create");
    return call->kind == CALL_MIGRATION ? call->bytes > 0 && call->from != call->to
                                        : call_is_copy(call->kind) && !call->omission;
}

/* A Python framework allocates from its cache, all over the program. If it calls CUDA again and
 * again, the line to change is the one that empties the cache. */
static const struct site *site_to_change(struct gathering *g, uint32_t call)
{
    const struct sites *sites = g->jobs.sites;
    const struct site *made = sites_of_call(sites, call);
    /* The last allocations are freed only after the trace. */
    const struct site **freed = &g->freed_at[made - sites->items];
    if (g->freed_by[call] && sites_of_call(sites, g->freed_by[call]))
        *freed = sites_of_call(sites, g->freed_by[call]);
    return *freed && made->place.language != LANGUAGE_C ? *freed : made;
}

static uint32_t job_for(struct gathering *g, uint32_t call)
{
    const struct sites *sites = g->jobs.sites;
    const struct site *made = sites_of_call(sites, call), *site = site_to_change(g, call);
    const bool has_line = site->place.line && sites->trace->source != SOURCE_PYTORCH;
    const uint64_t key[] = {made->kind == CALL_MIGRATION ? SIZE_MAX : (size_t)(site - sites->items),
                            call_is_copy(made->kind) && !has_line &&
                                is_small(&g->bursts[sites->calls[call].burst])};
    struct job *job = NUMBERING_ITEM(&g->keys, g->jobs.items, key);
    if (!job->site)
        *job = (struct job){site, made};
    return (uint32_t)(job - g->jobs.items) + 1;
}

static void add_times(struct tally *tally, const struct sites *sites, uint32_t call)
{
    const struct tally before = *tally;
    sites_tally(sites, tally, call);
    tally->calls = before.calls;
    tally->bytes = before.bytes;
}

static void add_own_call(struct gathering *g, uint32_t number, uint32_t index)
{
    const struct sites *sites = g->jobs.sites;
    struct job *job = &g->jobs.items[number - 1];
    const struct trace_call *call = &sites->trace->calls[index];
    if (call->kind == CALL_MIGRATION && call->to != TRACE_DEVICE) {
        sites_tally(sites, &job->back, index);
        return;
    }
    sites_tally(sites, &job->whole, index);
    if (sites->calls[index].in_step)
        sites_tally(sites, &job->in_steps, index);
    job->blocking_calls += call->awaited || call->blocks;
    struct site_burst *its = &g->bursts[sites->calls[index].burst];
    if (its->job != number) {
        its->job = number;
        its->index = (uint32_t)job->burst_count;
        job->bursts = memory_extend(job->bursts, job->burst_count, sizeof *job->bursts);
        job->bursts[job->burst_count++].first = index;
    }
    struct burst *burst = &job->bursts[its->index];
    *burst =
        (struct burst){burst->first, index, burst->calls + 1, burst->bytes + (double)call->bytes};
}

static void gather(struct gathering *g)
{
    const struct sites *sites = g->jobs.sites;
    const struct trace *trace = sites->trace;
    uint32_t *awaited = memory_new(trace->threads.count + 1, sizeof *awaited); /* jobs, by thread */
    for (uint32_t i = 0; i < trace->call_count; i++) {
        const struct trace_call *call = &trace->calls[i];
        const struct site *site = sites_of_call(sites, i);
        const bool frees = frees_an_allocation(sites, i);
        uint32_t *number = &g->jobs.of_call[i];
        if (site && makes_a_job(call, site)) {
            *number = job_for(g, i);
            add_own_call(g, *number, i);
        } else if (site && (call->kind == CALL_WAIT || frees)) {
            *number = frees ? g->jobs.of_call[call->allocation] : awaited[call->thread];
            struct job *job = *number ? &g->jobs.items[*number - 1] : NULL;
            if (job) {
                job->frees += frees;
                add_times(&job->whole, sites, i);
            }
            if (job && sites->calls[i].in_step && job->in_steps.calls)
                add_times(&job->in_steps, sites, i);
        }
        if (!call->implied)
            awaited[call->thread] = call->awaited ? *number : 0;
    }
    free(awaited);
}

static enum pattern pattern_of(const struct job *job)
{
    const struct site *made = job->made;
    const char *name = made->place.operator_name ? made->place.operator_name : "";
    if (made->kind == CALL_MIGRATION)
        return PATTERN_MIGRATIONS;
    if (job_allocates(job)) {
        /* A cache that is emptied inside an operator had run out of memory. */
        const bool by_choice = job->site == made || !job->site->place.operator_name;
        return job->burst_count > 1 && job->site->repeats && 2 * job->frees > job->whole.calls &&
                       by_choice
                   ? PATTERN_REALLOCATIONS
                   : PATTERN_ALLOCATIONS;
    }
    const bool few = job->whole.calls <= 2 * job->burst_count && job->whole.calls > 2;
    if (made->kind == CALL_DOWNLOAD && job_blocks(job) &&
        job->whole.bytes <= (double)job->whole.calls * SCALAR_BYTES && job->whole.calls > 1) {
        if (has_word(name, "item", "_local_scalar"))
            return PATTERN_SCALARS;
        if (*name && !has_word(name, "::to", "copy"))
            return PATTERN_DECISIONS;
        if (few)
            return PATTERN_SCALARS;
    }
    /* Only an explicit `.to` or `copy_` can be given non_blocking, or be replaced by gpucopy. */
    const bool own_call =
        !*name || ((text_equal(name, "aten::to") || has_word(name, "::copy_", "::_to_copy")) &&
                   (made->place.is_code || text_equal(name, made->place.name)));
    if (!own_call)
        return PATTERN_IMPLICIT;
    return has_word(made->call, "2D", "3D") || strstr(made->call, "Symbol") ? PATTERN_BOXES
                                                                            : PATTERN_COPIES;
}

const char *job_route(const struct jobs *jobs, const struct job *job)
{
    const struct scope *scope = &jobs->sites->scope;
    switch (job->made->kind) {
    case CALL_ALLOC:
        return "allocations";
    case CALL_PIN:
        return "pinning";
    case CALL_MIGRATION:
        return "managed";
    case CALL_UPLOAD:
        return scope_memory(scope, job->made->from) == TRACE_PINNED ? "pinned-to-device"
                                                                    : "pageable-to-device";
    case CALL_DOWNLOAD:
        return scope_memory(scope, job->made->to) == TRACE_PINNED ? "device-to-pinned"
                                                                  : "device-to-pageable";
    default:
        return "device-to-device";
    }
}

size_t job_rank_in_route(const struct jobs *jobs, const struct job *others, size_t count,
                         const struct job *job)
{
    size_t rank = 0;
    FOR_EACH (other, others, count)
        rank += text_equal(job_route(jobs, other), job_route(jobs, job));
    return rank;
}

static int costliest_first(const void *a, const void *b)
{
    const struct job *left = *(const struct job *const *)a, *right = *(const struct job *const *)b;
    const double left_bytes = fmax(left->whole.bytes, 0), right_bytes = fmax(right->whole.bytes, 0);
    if (left->cost_us != right->cost_us)
        return left->cost_us < right->cost_us ? 1 : -1;
    if (left_bytes != right_bytes)
        return left_bytes < right_bytes ? 1 : -1;
    return (left > right) - (left < right);
}

static void keep_costliest(struct jobs *jobs)
{
    struct job **order = memory_new(jobs->count, sizeof(struct job *));
    for (size_t i = 0; i < jobs->count; i++)
        order[i] = &jobs->items[i];
    qsort(order, jobs->count, sizeof(struct job *), costliest_first);
    struct job *kept = NULL;
    uint32_t *numbers = memory_new(jobs->count + 1, sizeof *numbers), count = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        /* After a synchronization the host is no longer ahead of the GPU, which shows only later,
         * as many small idle gaps. */
        const bool may_cost = order[i]->cost_us >= JOB_LEAST_SHARE * jobs->sites->length_us ||
                              (job_blocks(order[i]) && order[i]->site->repeats);
        if (job_rank_in_route(jobs, kept, count, order[i]) > 0 &&
            (count >= MOST_JOBS || !may_cost)) {
            free(order[i]->bursts);
            continue;
        }
        kept = memory_extend(kept, count, sizeof *kept);
        kept[count++] = *order[i];
        numbers[order[i] - jobs->items + 1] = count;
    }
    for (size_t i = 0; i < jobs->sites->trace->call_count; i++)
        jobs->of_call[i] = numbers[jobs->of_call[i]];
    free(numbers);
    free(order);
    free(jobs->items);
    jobs->items = kept;
    jobs->left_out = jobs->count - count;
    jobs->count = count;
}

static void describe(struct job *job, const struct sites *sites)
{
    job->pattern = pattern_of(job);
    if (job->pattern == PATTERN_SCALARS || job->pattern == PATTERN_DECISIONS)
        job_join_into_loops(job, sites->trace);
    if (job->burst_count)
        job->typical = job_typical_burst(job);
    job->cost_us = sites->has_gpu_records
                       ? fmax(job->whole.idle_us, 0) + fmax(job->whole.exposed_us, 0) +
                             fmax(job->back.exposed_us, 0)
                       : fmax(job->whole.host_us, 0);
}

struct jobs jobs_of(const struct sites *sites)
{
    const struct trace *trace = sites->trace;
    struct gathering g = {{sites, .of_call = memory_new(trace->call_count, sizeof(uint32_t)),
                           .ends_burst = memory_new(trace->call_count, sizeof(bool))},
                          .freed_by = memory_new(trace->call_count, sizeof *g.freed_by),
                          .freed_at = memory_new(sites->count, sizeof(struct site *)),
                          .bursts = memory_new(sites->burst_count + 1, sizeof *g.bursts)};
    for (uint32_t i = 0; i < trace->call_count; i++) {
        const struct trace_call *call = &trace->calls[i];
        g.bursts[sites->calls[i].burst].calls++;
        g.bursts[sites->calls[i].burst].bytes += call->bytes;
        if (frees_an_allocation(sites, i))
            g.freed_by[call->allocation] = i;
    }
    gather(&g);
    g.jobs.count = g.keys.count;
    numbering_free(&g.keys);
    free(g.freed_by);
    free(g.freed_at);
    free(g.bursts);

    for (size_t i = 0; i < g.jobs.count; i++)
        describe(&g.jobs.items[i], sites);
    keep_costliest(&g.jobs);
    jobs_mark_ends(&g.jobs);
    return g.jobs;
}

void jobs_free(struct jobs *jobs)
{
    FOR_EACH (job, jobs->items, jobs->count)
        free(job->bursts);
    free(jobs->items);
    free(jobs->of_call);
    free(jobs->ends_burst);
}

uint32_t job_next_call(const struct jobs *jobs, uint32_t call)
{
    const struct trace *trace = jobs->sites->trace;
    const struct trace_call *calls = trace->calls;
    for (uint32_t next = call + 1; next < trace->call_count; next++)
        if (jobs->of_call[next] == jobs->of_call[call] && calls[next].kind == calls[call].kind &&
            calls[next].thread == calls[call].thread)
            return next;
    return TRACE_NO_CALL;
}
