/* A trace's calls, gathered by the place that made them. A figure that the file does not record is
 * NaN. */
#pragma once

#include "trace/scope.h"
#include "trace/sites/costs.h"
#include "trace/sites/places.h"

struct tally {
    size_t calls;
    double bytes, host_us, idle_us, gpu_us, exposed_us;
};

struct caller {
    uint32_t frame;
    size_t calls;
};

/* The calls of one name, kind and route from one place. */
struct site {
    struct place place;    /* its name is the call's, if nothing else is known */
    uint32_t place_number; /* the same in all sites of one place; 0 if none is known */
    const char *call;
    enum call_kind kind;
    enum trace_memory from, to; /* of a copy or a migration */
    struct tally whole, in_steps;
    double cost_us; /* idle and exposed time; without the GPU's records, the time in the calls */
    size_t bursts;
    bool repeats;
    struct caller *callers; /* the most frequent first */
    size_t caller_count;

    bool from_allocator; /* no calls of CUDA's, but a framework's allocations from its own cache */
    double peak_bytes;   /* of those, what was alive at the peak */
};

/* The most that was alive at one time. */
struct peaks {
    double device_bytes, pinned_bytes; /* from CUDA's calls, over all the devices in scope */
    double allocator_bytes;            /* from a framework's allocator, on one device */
    double earlier_bytes;              /* the part of that from before the trace */
    size_t allocator_device;
};

struct sited_call {
    __extension__ uint32_t site : 30, in_step : 1;
    uint32_t burst; /* counted from 1 over all sites */
};

struct sites {
    const struct trace *trace;
    struct scope scope;
    struct locator locator;
    struct site *items; /* the costliest first */
    size_t count;
    struct sited_call *calls; /* by call; use sites_of_call */
    struct call_cost *costs;  /* by call */

    size_t burst_count;

    double length_us;
    const struct trace_step *steps; /* those that are whole in the window */
    size_t step_count;
    double step_us; /* the mean: on the host, or on the GPU if that takes longer */
    bool has_gpu_records;
    size_t device_count; /* that its calls are for */
    struct peaks peaks;
    struct place failure; /* where memory ran out, if it did in scope */
    bool ran_out;
};

/* The trace must outlast the sites. */
struct sites sites_of(const struct trace *trace, struct scope scope);
void sites_free(struct sites *sites);

/* Null for a launch, and outside the scope. */
static inline const struct site *sites_of_call(const struct sites *sites, size_t call)
{
    return sites->calls[call].site ? &sites->items[sites->calls[call].site - 1] : NULL;
}

/* Adds the call of that index to a tally that started from {0}. */
void sites_tally(const struct sites *sites, struct tally *tally, size_t index);

/* "pageable" or "pinned" for a copy that involves the host and says which; else null. */
const char *site_host_memory(const struct site *site);
