#include "trace/sites/sites.h"

#include "base/memory.h"
#include "trace/sites/bursts.h"
#include "trace/sites/peaks.h"
#include "trace/spans.h"

#include <stdlib.h>

struct site_key {
    uint32_t place, name, kind, from, to;
};

struct gathering {
    struct sites *sites;
    struct numbering keys, caller_keys;

    size_t *caller_places; /* by key: the index among its site's, plus one */
};

const char *site_host_memory(const struct site *site)
{
    if (site->from == TRACE_PAGEABLE || site->to == TRACE_PAGEABLE)
        return "pageable";
    return site->from == TRACE_PINNED || site->to == TRACE_PINNED ? "pinned" : NULL;
}

/* A sum is known if any of its terms is. */
static void add_known(double *sum, double term, bool first)
{
    *sum = first || isnan(*sum) ? term : *sum + (isnan(term) ? 0 : term);
}

void sites_tally(const struct sites *sites, struct tally *tally, size_t index)
{
    const struct trace_call *call = &sites->trace->calls[index];
    const struct call_cost cost = sites->costs[index];
    const bool first = tally->calls++ == 0;
    const bool moves =
        (call_is_copy(call->kind) || call->kind == CALL_MIGRATION) && cost.gpu_us > 0;
    add_known(&tally->bytes, call->sized ? (double)call->bytes : NAN, first);
    add_known(&tally->host_us, call->implied ? NAN : call->duration_us, first);
    add_known(&tally->idle_us, sites->has_gpu_records ? cost.idle_us : NAN, first);
    add_known(&tally->gpu_us, moves ? cost.gpu_us : NAN, first);
    add_known(&tally->exposed_us, moves ? cost.exposed_us : NAN, first);
}

static struct site *site_for(struct gathering *g, struct located at, struct site_key key,
                             const char *call)
{
    struct sites *sites = g->sites;
    key.place = at.place;
    const uint32_t number = numbering_add(&g->keys, &key, sizeof key);
    if (number > sites->count) {
        const struct place *place = locator_place(&sites->locator, at.place);
        sites->items = memory_extend(sites->items, sites->count, sizeof *sites->items);

        sites->items[sites->count++] =
            (struct site){*place, place->name ? at.place : 0, call, key.kind, key.from,
                          key.to, .peak_bytes = NAN};
    }
    struct site *site = &sites->items[number - 1];
    site->place.name = site->place.name ? site->place.name : call;
    if (!at.caller)
        return site;

    const uint32_t pair[] = {number, at.caller};
    size_t *place = NUMBERING_ITEM(&g->caller_keys, g->caller_places, pair);
    if (!*place) {
        site->callers = memory_extend(site->callers, site->caller_count, sizeof *site->callers);
        site->callers[site->caller_count].frame = at.caller;
        *place = ++site->caller_count;
    }
    site->callers[*place - 1].calls++;
    return site;
}

static double end_of(const struct trace_step *step)
{
    return step->time_us + step->duration_us;
}

/* If the trace marks steps, a call site repeats if it occurs in most of them. One that occurs only
 * up to the end of the first step is a warm-up, however many bursts it has. */
static bool repeats(const struct sites *sites, const struct site *site, double last_us)
{
    if (sites->step_count > 1 && last_us < end_of(sites->steps))
        return false;
    return site->bursts > 2 ||
           (site->in_steps.calls && site->bursts >= size_max(sites->step_count, 2));
}

static void gather_calls(struct gathering *g)
{
    struct sites *sites = g->sites;
    const struct trace *trace = sites->trace;
    struct bursts bursts = bursts_new(trace);
    bool used[TRACE_MAX_DEVICES] = {0};
    size_t begun = 0;
    for (size_t i = 0; i < trace->call_count; bursts_note(&bursts, &trace->calls[i++])) {
        const struct trace_call *call = &trace->calls[i];
        while (begun < sites->step_count && sites->steps[begun].time_us <= call->time_us)
            begun++;
        /* Steps are marked on the host, which the GPU may be far behind. */
        sites->calls[i].in_step = begun && call->time_us < end_of(&sites->steps[begun - 1]);
        if (call->kind >= SITE_KINDS || scope_omits(&sites->scope, call->time_us, call->device))
            continue;
        struct site *site =
            site_for(g, locator_find(&sites->locator, call->stack, call->ranges),
                     (struct site_key){0, call->name, call->kind, call->from, call->to},
                     stacks_text(&trace->stacks, call->name));
        const uint32_t number = (uint32_t)(site - sites->items) + 1, burst_count = bursts.count;
        sites->calls[i].site = number & 0x3FFFFFFF;
        sites->calls[i].burst = bursts_place(&bursts, call, number, begun);
        site->bursts += bursts.count > burst_count;
        sites->device_count += !used[call->device];
        used[call->device] = true;
        sites_tally(sites, &site->whole, i);
        if (sites->calls[i].in_step)
            sites_tally(sites, &site->in_steps, i);
        site->repeats = repeats(sites, site, call->time_us);
    }
    sites->burst_count = bursts.count;
    bursts_free(&bursts);
}

static void gather_heap(struct gathering *g)
{
    struct sites *sites = g->sites;
    const struct trace *trace = sites->trace;
    bool *alive = memory_new(trace->heap_count, sizeof *alive);
    sites->peaks = peaks_of(trace, &sites->scope, alive);
    for (size_t i = 0; i < trace->heap_count; i++) {
        const struct trace_heap_event *event = &trace->heap[i];
        const bool counts =
            !event->at_end && !scope_omits(&sites->scope, event->time_us, event->device);
        /* A free's stack is not that of its allocation. */
        if (event->bytes <= 0 || !(counts || (alive[i] && (event->stack || !event->at_end))))
            continue;
        struct site *site = site_for(
            g, locator_find(&sites->locator, event->stack, 0),
            (struct site_key){0, 0, CALL_ALLOC, TRACE_DEVICE, TRACE_DEVICE}, "PyTorch allocator");
        if (!site->from_allocator) {
            site->whole = site->in_steps = (struct tally){0, 0, NAN, NAN, NAN, NAN};
            site->peak_bytes = 0;
            site->from_allocator = true;
        }
        site->whole.calls += counts;
        site->whole.bytes += counts ? (double)event->bytes : 0;
        site->peak_bytes += alive[i] ? (double)event->bytes : 0;
        site->repeats = site->whole.calls > 2;
    }
    free(alive);
}

static int descending(double left, double right)
{
    return (left < right) - (left > right);
}

static int most_calls_first(const void *a, const void *b)
{
    const struct caller *left = a, *right = b;
    return descending((double)left->calls, (double)right->calls);
}

static int costliest_first(const void *a, const void *b)
{
    const struct site *left = *(const struct site *const *)a,
                      *right = *(const struct site *const *)b;
    const double keys[][2] = {{right->from_allocator, left->from_allocator},
                              {left->cost_us, right->cost_us},
                              {left->whole.host_us, right->whole.host_us},
                              {left->peak_bytes, right->peak_bytes},
                              {left->whole.bytes, right->whole.bytes}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (descending(fmax(keys[i][0], 0), fmax(keys[i][1], 0)))
            return descending(fmax(keys[i][0], 0), fmax(keys[i][1], 0));
    return (left > right) - (left < right);
}

static void rank(struct sites *sites)
{
    struct site **order = memory_new(sites->count, sizeof(struct site *));
    for (size_t i = 0; i < sites->count; i++) {
        struct site *site = order[i] = &sites->items[i];
        site->cost_us = sites->has_gpu_records
                            ? fmax(site->whole.idle_us, 0) + fmax(site->whole.exposed_us, 0)
                            : fmax(site->whole.host_us, 0);
        if (site->caller_count)
            qsort(site->callers, site->caller_count, sizeof *site->callers, most_calls_first);
    }
    qsort(order, sites->count, sizeof(struct site *), costliest_first);
    struct site *ranked = memory_new(sites->count, sizeof *ranked);
    uint32_t *numbers = memory_new(sites->count + 1, sizeof *numbers);
    for (uint32_t i = 0; i < sites->count; i++) {
        ranked[i] = *order[i];
        numbers[order[i] - sites->items + 1] = i + 1;
    }
    for (size_t i = 0; i < sites->trace->call_count; i++)
        sites->calls[i].site = numbers[sites->calls[i].site] & 0x3FFFFFFF;
    free(numbers);
    free(order);
    free(sites->items);
    sites->items = ranked;
}

static void add_if_in_step(struct spans *devices, const struct sites *sites, struct trace_work work)
{
    if (work.call != TRACE_NO_CALL && sites->calls[work.call].in_step &&
        !scope_omits(&sites->scope, sites->trace->calls[work.call].time_us, work.device))
        spans_add(&devices[work.device],
                  (struct span){work.time_us, work.time_us + work.duration_us});
}

/* A host that runs ahead of the GPU ends its steps early. */
static double mean_step_us(const struct sites *sites)
{
    const struct trace *trace = sites->trace;
    double us = 0;
    FOR_EACH (step, sites->steps, sites->step_count)
        us += step->duration_us;
    struct spans *devices = memory_new(TRACE_MAX_DEVICES, sizeof *devices);
    FOR_EACH (kernel, trace->kernels, trace->kernel_count)
        add_if_in_step(devices, sites, *kernel);
    FOR_EACH (copy, trace->copies, trace->copy_count)
        add_if_in_step(devices, sites, copy->work);
    for (struct spans *busy = devices; busy < devices + TRACE_MAX_DEVICES; busy++) {
        spans_close(busy);
        us = fmax(us, spans_within(busy, (struct span){0, trace->length_us}));
        spans_free(busy);
    }
    free(devices);
    return sites->step_count ? us / (double)sites->step_count : NAN;
}

struct sites sites_of(const struct trace *trace, struct scope scope)
{
    struct sites sites = {trace,
                          scope,
                          locator_new(trace),
                          .calls = memory_new(trace->call_count, sizeof *sites.calls),
                          .costs = costs_of(trace),
                          .length_us = fmax(fmin(scope.to_us, trace->length_us) - scope.from_us, 0),
                          .has_gpu_records = trace->kernel_count + trace->copy_count > 0};
    /* Only whole steps count, or the mean would be too low. */
    FOR_EACH (step, trace->steps, trace->step_count)
        if (step->time_us >= scope.from_us && end_of(step) <= scope.to_us && !sites.step_count++)
            sites.steps = step;

    struct gathering g = {&sites};
    gather_calls(&g);
    gather_heap(&g);
    numbering_free(&g.keys);
    numbering_free(&g.caller_keys);

    free(g.caller_places);
    rank(&sites);
    sites.step_us = mean_step_us(&sites);

    const struct out_of_memory *failure = &trace->out_of_memory;
    sites.ran_out =
        failure->count && (scope.device == SCOPE_ALL_DEVICES || scope.device == failure->device);
    const uint32_t place = locator_find(&sites.locator, failure->stack, 0).place;
    sites.failure = *locator_place(&sites.locator, place);
    return sites;
}

void sites_free(struct sites *sites)
{
    FOR_EACH (site, sites->items, sites->count)
        free(site->callers);
    free(sites->items);
    free(sites->calls);
    free(sites->costs);
    locator_free(&sites->locator);
}
