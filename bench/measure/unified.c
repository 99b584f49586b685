#include "measure/unified.h"

#include "base/memory.h"
#include "base/units.h"
#include "measure/host.h"
#include "measure/trial_state.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static const size_t device_page = 2 * MIB;

bool unified_begin(struct trial *t)
{
    /* Without concurrent access, the host crashes if it touches managed memory while any kernel
     * runs, such as one that a plug-in's `open` has launched. */
    CHECK(cudaDeviceSynchronize());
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
        return trial_skip(t, "this device cannot access malloc memory (needs HMM or ATS)");

    /* Pages take no room on the device until they go there, so the trial counts what is left. */
    bytes = size_round_up(bytes, device_page);
    if (bytes > t->unified_room_bytes)
        return trial_skip(t, "needs another %s of device memory, and only %s is free",
                          units_bytes((double)bytes).text,
                          units_bytes((double)t->unified_room_bytes).text);
    t->unified_room_bytes -= bytes;
    return true;
}

struct mapping {
    void *start;
    size_t bytes;
};

static cudaError_t unmap(void *resource)
{
    const struct mapping *mapping = resource;
    munmap(mapping->start, mapping->bytes);
    return cudaSuccess;
}

bool unified_allocate(struct trial *t, enum unified_kind kind, void **memory, size_t bytes)
{
    if (!is_permitted(t, kind, bytes))
        return false;

    /* Migration and advice go by whole pages, so two buffers must not share one. */
    bytes = size_round_up(bytes, host_page_bytes());
    if (kind == UNIFIED_MANAGED) {
        CHECK(cudaMallocManaged(memory, bytes, cudaMemAttachGlobal));
        trial_defer(t, cudaFree, *memory);
        return true;
    }

    /* Not from malloc, which would hand the pages on with whatever the driver has done to them. */
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*memory == MAP_FAILED)
        return trial_fail(t, "mmap of %s: %s", units_bytes((double)bytes).text, strerror(errno));
    struct mapping *mapping = trial_memory(t, 1, sizeof *mapping);
    *mapping = (struct mapping){*memory, bytes};
    trial_defer(t, unmap, mapping);
    return true;
}
