#include "trace/import/import.h"

#include "base/memory.h"
#include "base/text.h"
#include "trace/import/gains.h"
#include "trace/sites/show.h"

#include <stdlib.h>

static void count_omitted_calls(struct import *import)
{
    const struct trace *trace = import->sites.trace;
    FOR_EACH (call, trace->calls, trace->call_count) {
        const enum omission outside =
            scope_omits(&import->sites.scope, call->time_us, call->device);
        if (call->kind != CALL_LAUNCH)
            import->omitted[outside ? outside : call->omission]++;
    }
}

static bool is_worth_a_benchmark(const struct import *import, const struct job *job,
                                 const struct traced *traced)
{
    double us = job->cost_us;
    for (size_t key = TRACED_GAIN; key <= TRACED_GAIN_ASYNC_MOST; key++)
        us = fmax(us, traced_us(traced, key));
    return us >= JOB_LEAST_SHARE * import->sites.length_us;
}

/* A call that a program makes only once is worth changing only if it takes about as long as CUDA's
 * initialization. */
static bool is_worth_advice(const struct job *job)
{
    const double least_once_us = 100e3;
    return job->site->repeats || job->made->repeats || job->cost_us >= least_once_us;
}

/* The costliest job of a route gets the name without a number, unless the replay has taken it. */
static char *name_of(const struct import *import, const struct job *job)
{
    const char *route = job_route(&import->jobs, job);
    size_t number = import->replay.entry_count && text_equal(route, "allocations") ? 2 : 1;
    FOR_EACH (item, import->items, import->count)
        number += job_rank_in_route(&import->jobs, item->job, 1, job);
    return number > 1 ? text_format("%s-%zu", route, number) : text_copy(route);
}

static void add_items(struct import *import)
{
    const struct jobs *jobs = &import->jobs;
    struct traced *figures = gains_of(jobs);
    import->items = memory_new(jobs->count, sizeof *import->items);
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = &jobs->items[i];
        if (job_rank_in_route(jobs, jobs->items, i, job) > 0 &&
            !is_worth_a_benchmark(import, job, &figures[i]))
            continue;
        if (import->request.only_advisable && !is_worth_advice(job))
            continue;
        import->items[import->count] = (struct import_item){
            job, name_of(import, job), shape_of_burst(jobs, job, import->request.budget_bytes),
            figures[i]};
        import->count++;
    }
    free(figures);
}

static bool reject_empty(const struct import *import, struct error *error)
{
    char *causes = NULL;
    for (enum omission omission = OMIT_NOTHING + 1; omission < OMISSION_KINDS; omission++) {
        if (!import->omitted[omission])
            continue;
        char *text = import_omission_text(import, omission);
        text_append(&causes, "%s%s", causes ? "; " : "left out ", text);
        free(text);
    }
    if (!causes)
        causes = text_copy("it has no copy or allocation that a benchmark could repeat");
    text_append(&causes, ".");
    struct sentences notes = sites_notes(&import->sites);
    FOR_EACH (note, notes.items, notes.count)
        text_append(&causes, " %s", note->text);
    sentences_free(&notes);
    error_set(error, "nothing to import: %s", causes);
    free(causes);
    return false;
}

bool import_make(struct import *import, const struct trace *trace, const char *file,
                 const struct import_request *request, struct error *error)
{
    struct scope scope = scope_of(trace, &request->scope);
    if (scope.device == SCOPE_ALL_DEVICES)
        scope.device = scope_busiest_device(trace, &scope);
    *import = (struct import){file, *request, sites_of(trace, scope)};
    memcpy(import->omitted, trace->omitted, sizeof import->omitted);
    count_omitted_calls(import);
    import->replay = replay_of(trace, &scope, import->omitted);
    import->replay.earlier_bytes = (size_t)fmin(import->sites.peaks.earlier_bytes, TRACE_MAX_BYTES);
    if (import->replay.entry_count)
        import->failure = replay_of_failure(trace, &scope);
    import->jobs = jobs_of(&import->sites);
    add_items(import);
    if (import->jobs.count || import->replay.entry_count)
        return true;
    reject_empty(import, error);
    import_free(import);
    return false;
}

void import_free(struct import *import)
{
    FOR_EACH (item, import->items, import->count) {
        free(item->name);
        free(item->shape.sizes);
    }
    free(import->items);
    jobs_free(&import->jobs);
    replay_free(&import->replay);
    replay_free(&import->failure);
    sites_free(&import->sites);
}
