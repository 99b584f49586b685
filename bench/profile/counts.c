#include "profile/counts.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { PAGEABLE = SITE_KINDS };

/* Frees are not judged: there are more of them only with more allocations, or with fewer leaks. */
static const struct measure {
    int what; /* a call's kind, or PAGEABLE */
    bool is_bytes;
} measures[] = {
    {CALL_ALLOC},       {CALL_ALLOC, true},       {CALL_PIN},       {CALL_PIN, true},
    {CALL_UPLOAD},      {CALL_UPLOAD, true},      {CALL_DOWNLOAD},  {CALL_DOWNLOAD, true},
    {CALL_DEVICE_COPY}, {CALL_DEVICE_COPY, true}, {CALL_COPY},      {CALL_COPY, true},
    {CALL_MIGRATION},   {CALL_MIGRATION, true},   {PAGEABLE, true}, {CALL_WAIT},
};

enum { OTHER_COUNTS = 4 };

/* What the call adds. NaN if the trace does not say. */
static double amount_of(const struct trace *trace, const struct trace_call *call,
                        struct measure measure)
{
    const bool is_copy = call_is_copy(call->kind);
    if (measure.what == PAGEABLE && is_copy && (call->from == TRACE_HOST || call->to == TRACE_HOST))
        return NAN;
    const bool counts = measure.what == PAGEABLE ? is_copy && (call->from == TRACE_PAGEABLE ||
                                                               call->to == TRACE_PAGEABLE)
                                                 : (int)call->kind == measure.what;
    const bool sized = call->sized || trace->source == SOURCE_PROFILE; /* where none means 0 */
    return !counts ? 0 : !measure.is_bytes ? 1 : sized ? (double)call->bytes : NAN;
}

static bool is_recorded(const struct sites *sites, int what)
{
    const struct trace *trace = sites->trace;
    if (what == CALL_MIGRATION)
        return trace->source == SOURCE_DATABASE || trace->source == SOURCE_TABLE;
    if (what == PAGEABLE || call_is_copy((enum call_kind)what))
        return sites->has_gpu_records || trace->source == SOURCE_PROFILE;
    return trace->has_calls;
}

static struct trace_count *add_count(struct counts *counts, enum count_span span, const char *what,
                                     const char *unit, bool is_bytes)
{
    static const char *const spans[] = {"step", "total", "peak"};
    struct trace_count *count = &counts->all[counts->count++];
    *count = (struct trace_count){.span = span,
                                  .is_bytes = is_bytes,
                                  .by_site = memory_new(counts->sites->count, sizeof(double)),
                                  .witness = NAN};
    snprintf(count->id, sizeof count->id, "%s/%s%s%s", spans[span], what, *unit ? "/" : "", unit);
    return count;
}

static void add_amount(struct trace_count *count, const struct sites *sites, size_t call,
                       double amount)
{
    const struct site *site = sites_of_call(sites, call);
    count->value += amount;
    if (site)
        count->by_site[site - sites->items] += amount;
}

static uint64_t process_of(const struct trace *trace, uint32_t thread)
{
    return trace_thread(trace, thread).process;
}

static size_t first_call_from(const struct trace *trace, double time_us)
{
    size_t low = 0, high = trace->call_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (trace->calls[middle].time_us < time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Other processes keep their own pace, so their calls are not the step's. `count` may be null. */
static double sum_step(const struct sites *sites, const struct trace_step *step,
                       struct measure measure, struct trace_count *count)
{
    const struct trace *trace = sites->trace;
    double sum = 0;
    for (size_t i = first_call_from(trace, step->time_us);
         i < trace->call_count && trace->calls[i].time_us < step->time_us + step->duration_us;
         i++) {
        const struct trace_call *call = &trace->calls[i];
        const double amount = amount_of(trace, call, measure);
        if (amount == 0 || (call->thread && step->thread &&
                            process_of(trace, call->thread) != process_of(trace, step->thread)))
            continue;
        sum += amount;
        if (count)
            add_amount(count, sites, i, amount);
    }
    return sum;
}

struct step_sum {
    double sum;
    const struct trace_step *step;
};

/* Of steps with one sum, the later comes first: it is the further from the warm-up. */
static int by_sum(const void *a, const void *b)
{
    const struct step_sum *x = a, *y = b;
    return x->sum != y->sum ? (x->sum > y->sum) - (x->sum < y->sum)
                            : (x->step < y->step) - (x->step > y->step);
}

/* The median leaves out a warm-up, and does not depend on the number of steps. */
static void count_median_step(struct trace_count *count, const struct sites *sites,
                              struct measure measure)
{
    struct step_sum *sums = memory_new(sites->step_count, sizeof *sums);
    bool is_known = sites->step_count > 0;
    for (size_t i = 0; is_known && i < sites->step_count; i++) {
        sums[i] =
            (struct step_sum){sum_step(sites, &sites->steps[i], measure, NULL), &sites->steps[i]};
        is_known = !isnan(sums[i].sum);
    }
    if (is_known) {
        qsort(sums, sites->step_count, sizeof *sums, by_sum);
        sum_step(sites, sums[(sites->step_count - 1) / 2].step, measure, count);
    } else {
        count->value = NAN;
    }
    free(sums);
}

static void add_measure(struct counts *counts, enum count_span span, struct measure measure)
{
    const struct sites *sites = counts->sites;
    struct trace_count *count = add_count(
        counts, span, measure.what == PAGEABLE ? "pageable" : call_kind_names[measure.what],
        measure.is_bytes ? "bytes" : "calls", measure.is_bytes);
    if (!is_recorded(sites, measure.what)) {
        count->value = NAN;
    } else if (span == SPAN_STEP) {
        count_median_step(count, sites, measure);
    } else {
        for (size_t i = 0; i < sites->trace->call_count; i++) {
            const double amount = amount_of(sites->trace, &sites->trace->calls[i], measure);
            if (amount != 0)
                add_amount(count, sites, i, amount);
        }
    }
}

/* By process: its last launch, or 0. For the caller to free. */
static size_t *last_launches(const struct trace *trace, const uint32_t *processes)
{
    size_t *last = memory_new(trace->threads.count + 2, sizeof *last);
    for (size_t i = 0; i < trace->call_count; i++)
        if (trace->calls[i].kind == CALL_LAUNCH)
            last[processes[trace->calls[i].thread]] = i;
    return last;
}

/* Allocations that are freed while kernels are still being launched. Where no steps are marked,
 * this shows a cudaMalloc in a loop that many at the start would hide. */
static void add_temporary(struct counts *counts, const uint32_t *processes,
                          const struct trace_count *allocations)
{
    const struct trace *trace = counts->sites->trace;
    struct trace_count *count = add_count(counts, SPAN_TOTAL, "alloc", "temporary", false);
    count->witness = allocations->value;
    count->value = trace->has_calls ? 0 : NAN;
    size_t *last = last_launches(trace, processes);
    for (size_t i = 0; i < trace->call_count; i++) {
        const struct trace_call *call = &trace->calls[i];
        if (call->kind == CALL_FREE && call->allocation != TRACE_NO_CALL &&
            i < last[processes[call->thread]])
            add_amount(count, counts->sites, call->allocation, 1);
    }
    free(last);
}

/* The bytes that the call takes, or gives back as a negative number; `taker` is the allocation. */
static double change_of(const struct trace *trace, size_t index, enum call_kind takes,
                        enum call_kind gives, size_t *taker)
{
    const struct trace_call *call = &trace->calls[index];
    *taker = call->kind == takes ? index : call->kind == gives ? call->allocation : TRACE_NO_CALL;
    if (*taker == TRACE_NO_CALL)
        return 0;
    const struct trace_call *taken = &trace->calls[*taker];
    return !taken->sized ? NAN : call == taken ? (double)taken->bytes : -(double)taken->bytes;
}

struct usage {
    double bytes, peak_bytes;
    size_t end; /* past the call that made the peak */
};

static void use(struct usage *usage, double change, size_t call)
{
    usage->bytes += change;
    if (!(usage->bytes <= usage->peak_bytes))
        *usage = (struct usage){usage->bytes, usage->bytes, call + 1};
}

/* How the calls of several threads interleave is random, and so is their joint peak. This figure is
 * not: it is the sum of each thread's own peak, whatever others free, and of what is never freed.
 * NaN where one thread makes all the calls. */
static double peak_by_thread(const struct trace *trace, enum call_kind takes, enum call_kind gives)
{
    struct usage *usages = memory_new(trace->threads.count + 1, sizeof *usages);
    double sum = 0;
    bool has_several = false;
    for (size_t i = 0, taker, first = TRACE_NO_CALL; i < trace->call_count; i++) {
        const uint32_t thread = trace->calls[i].thread;
        const double change = change_of(trace, i, takes, gives, &taker);
        if (change == 0)
            continue;
        first = size_min(first, i);
        has_several |= thread != trace->calls[first].thread;
        sum += change;
        if (thread == trace->calls[taker].thread)
            use(&usages[thread], change, i);
    }
    FOR_EACH (usage, usages, trace->threads.count + 1)
        sum += usage->peak_bytes;
    free(usages);
    return has_several ? sum : NAN;
}

/* The sum of each process's own peak, since it is random whether the peaks of several coincide. */
static void add_peak(struct counts *counts, const uint32_t *processes, const char *name,
                     enum call_kind takes, enum call_kind gives)
{
    const struct trace *trace = counts->sites->trace;
    struct trace_count *count = add_count(counts, SPAN_PEAK, name, "", true);
    count->witness = peak_by_thread(trace, takes, gives);
    struct usage *usages = memory_new(trace->threads.count + 2, sizeof *usages);
    size_t taker;
    for (size_t i = 0; i < trace->call_count; i++)
        use(&usages[processes[trace->calls[i].thread]], change_of(trace, i, takes, gives, &taker),
            i);
    count->value = trace->has_calls ? 0 : NAN;
    for (size_t i = 0; i < trace->call_count; i++) {
        const double change = change_of(trace, i, takes, gives, &taker);
        if (change != 0 && i < usages[processes[trace->calls[i].thread]].end)
            add_amount(count, counts->sites, taker, change);
    }
    free(usages);
}

static void add_allocator_peak(struct counts *counts)
{
    const struct sites *sites = counts->sites;
    struct trace_count *count = add_count(counts, SPAN_PEAK, "allocator", "", true);
    count->value = sites->peaks.allocator_bytes;
    for (size_t i = 0; i < sites->count; i++)
        count->by_site[i] = sites->items[i].from_allocator ? sites->items[i].peak_bytes : 0;
}

/* By thread, from 1; thread 0 is taken for the first process. For the caller to free. */
static uint32_t *number_processes(const struct trace *trace, size_t *count)
{
    uint32_t *processes = memory_new(trace->threads.count + 1, sizeof *processes);
    struct numbering seen = {0};
    processes[0] = 1;
    FOR_EACH (call, trace->calls, trace->call_count) {
        if (processes[call->thread])
            continue;
        const uint64_t process = process_of(trace, call->thread);
        processes[call->thread] = numbering_add(&seen, &process, sizeof process);
    }
    *count = seen.count;
    numbering_free(&seen);
    return processes;
}

struct counts counts_of(const struct sites *sites)
{
    struct counts counts = {sites,
                            memory_new(2 * COUNT_OF(measures) + OTHER_COUNTS, sizeof *counts.all)};
    uint32_t *processes = number_processes(sites->trace, &counts.processes);
    for (enum count_span span = SPAN_STEP; span <= SPAN_TOTAL; span++)
        FOR_EACH (measure, measures, COUNT_OF(measures))
            add_measure(&counts, span, *measure);
    add_temporary(&counts, processes, &counts.all[COUNT_OF(measures)]);
    add_peak(&counts, processes, "device", CALL_ALLOC, CALL_FREE);
    add_peak(&counts, processes, "pinned", CALL_PIN, CALL_UNPIN);
    add_allocator_peak(&counts);
    free(processes);
    return counts;
}

void counts_free(struct counts *counts)
{
    FOR_EACH (count, counts->all, counts->count)
        free(count->by_site);
    free(counts->all);
}
