#include "measure/unified.h"

#include "base/memory.h"
#include "base/units.h"
#include "measure/host.h"
#include "measure/trial_state.h"

#include <stdlib.h>

static const size_t device_page = 2 * MIB;

bool unified_begin(struct trial *t)
{
    size_t total_bytes;
    CHECK(cudaMemGetInfo(&t->unified_room_bytes, &total_bytes));
    return true;
}

static bool is_permitted(struct trial *t, enum unified_kind kind, size_t bytes)
{
    const struct device *device = trial_device(t);
    if (!device->managed_allowed)
        return trial_skip(t, "managed and system memory are switched off (--no-managed)");
    if (kind == UNIFIED_MANAGED && !device->has_managed)
        return trial_skip(t, "this device has no managed memory");
    if (kind == UNIFIED_SYSTEM && !device->reaches_pageable)
        return trial_skip(t, "this device cannot reach the host's malloc memory");

    /* Pages take no room on the device until they go there, so the trial counts what is left. */
    bytes = size_round_up(bytes, device_page);
    if (bytes > t->unified_room_bytes)
        return trial_skip(t, "would put another %s on the device, where %s is left",
                          units_bytes((double)bytes).text,
                          units_bytes((double)t->unified_room_bytes).text);
    t->unified_room_bytes -= bytes;
    return true;
}

bool unified_allocate(struct trial *t, enum unified_kind kind, void **memory, size_t bytes)
{
    if (!is_permitted(t, kind, bytes))
        return false;

    /* Migration and advice go by whole pages, so a neighbour must not share one. */
    bytes = size_round_up(bytes, host_page_bytes());
    if (kind == UNIFIED_MANAGED) {
        CHECK(cudaMallocManaged(memory, bytes, cudaMemAttachGlobal));
        trial_defer(t, cudaFree, *memory);
        return true;
    }

    *memory = aligned_alloc(host_page_bytes(), bytes);
    if (!*memory)
        return trial_fail(t, "malloc: no room for %s", units_bytes((double)bytes).text);
    trial_defer(t, trial_free, *memory);
    return true;
}
