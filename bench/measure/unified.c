#include "measure/unified.h"

#include "base/memory.h"
#include "base/units.h"
#include "measure/trial_state.h"

#include <stdlib.h>

static const size_t host_page = 4 * KIB, device_page = 2 * MIB;

static bool is_permitted(struct trial *t, enum unified_kind kind, size_t bytes)
{
    const struct device *device = trial_device(t);
    if (!device->managed_allowed)
        return trial_skip(t, "managed and system memory are switched off (--no-managed)");
    if (kind == UNIFIED_MANAGED && !device->has_managed)
        return trial_skip(t, "this device has no managed memory");
    if (kind == UNIFIED_SYSTEM && !device->reaches_pageable)
        return trial_skip(t, "this device cannot reach the host's malloc memory");

    /* Pages take no room on the device until they go there, so the trial keeps its own total. */
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    t->unified_bytes = size_add(t->unified_bytes, size_round_up(bytes, device_page));
    return t->unified_bytes <= free_bytes ||
           trial_skip(t, "would put %s on the device, where %s is free",
                      units_bytes((double)t->unified_bytes).text,
                      units_bytes((double)free_bytes).text);
}

bool unified_allocate(struct trial *t, enum unified_kind kind, void **memory, size_t bytes)
{
    if (!is_permitted(t, kind, bytes))
        return false;
    if (kind == UNIFIED_MANAGED) {
        CHECK(cudaMallocManaged(memory, bytes, cudaMemAttachGlobal));
        trial_defer(t, cudaFree, *memory);
        return true;
    }

    /* Whole pages, or the program's other data would migrate with it. */
    *memory = aligned_alloc(host_page, size_round_up(bytes, host_page));
    if (!*memory)
        return trial_fail(t, "malloc: no room for %s", units_bytes((double)bytes).text);
    trial_defer(t, trial_free, *memory);
    return true;
}
