#include "measure/arena.h"

#include "base/memory.h"
#include "measure/host.h"

#include <stdlib.h>

static bool fits(struct trial *t, struct footprint footprint)
{
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    const size_t host_bytes = host_available_bytes("");
    return trial_fits(t, "device", footprint.device, free_bytes) &&
           trial_fits(t, "host", footprint.host, host_bytes) &&
           (!trial_device(t)->integrated ||
            trial_fits(t, "shared", size_add(footprint.device, footprint.host), host_bytes));
}

bool arena_open(struct arena *arena, struct device *device, const struct suite *suite,
                const struct value *values, uint64_t seed)
{
    struct trial *t = memory_new(1, sizeof *t);
    *arena = (struct arena){
        .device = device, .suite = suite, .values = values, .input_seed = seed, .owner = t};
    t->arena = arena;
    arena->stream = device->stream;
    arena->job = trial_memory(t, 1, suite->workload->job_bytes);
    trial_defer(t, timeline_release, &arena->timeline);
    const struct footprint footprint = suite->footprint(values);
    arena->device_bytes = footprint.device;
    return fits(t, footprint) && suite->workload->prepare(t, values, seed);
}

bool arena_close(struct arena *arena, struct error *reason)
{
    struct trial *t = arena->owner;
    const enum row_status before = t->status;
    trial_release(t, 0);
    const bool released = t->status == before;
    *reason = t->reason;
    free(t);
    return released;
}
