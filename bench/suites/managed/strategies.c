#include "measure/unified.h"
#include "suites/common/own.h"
#include "suites/managed/loop.h"
#include "suites/managed/migration.h"

static bool place_pageable(struct trial *t, struct region *region)
{
    return own_memory(t, MEMORY_PAGEABLE, &region->host, region->bytes) &&
           own_memory(t, MEMORY_DEVICE, &region->device, region->bytes);
}

static bool place_pinned(struct trial *t, struct region *region)
{
    return own_memory(t, MEMORY_PINNED, &region->host, region->bytes) &&
           own_memory(t, MEMORY_DEVICE, &region->device, region->bytes);
}

static bool copy_regions(struct trial *t, bool outputs)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count)
        if (r->is_output == outputs && !region_copy(t, r, 0, SIZE_MAX, trial_stream(t)))
            return false;
    return true;
}

static bool copy_up(struct trial *t)
{
    return copy_regions(t, false);
}

static bool copy_down(struct trial *t)
{
    return copy_regions(t, true);
}

static bool explicit_pageable(struct trial *t)
{
    return managed_loop(t, &(struct scheme){RESIDES_TWICE, place_pageable, .upload = copy_up,
                                            .download = copy_down});
}

static bool explicit_pinned(struct trial *t)
{
    return managed_loop(
        t, &(struct scheme){RESIDES_TWICE, place_pinned, .upload = copy_up, .download = copy_down});
}

static bool explicit_overlap(struct trial *t)
{
    struct fan fan;
    return fan_open(t, &fan) &&
           managed_loop(t, &(struct scheme){RESIDES_TWICE, place_pinned, .fan = &fan});
}

static bool place_mapped(struct trial *t, struct region *region)
{
    CHECK(cudaHostAlloc(&region->host, region->bytes, cudaHostAllocMapped));
    trial_defer(t, cudaFreeHost, region->host);
    CHECK(cudaHostGetDevicePointer(&region->device, region->host, 0));
    return true;
}

static bool zero_copy(struct trial *t)
{
    return managed_loop(t, &(struct scheme){RESIDES_ON_HOST, place_mapped});
}

static bool place_unified(struct trial *t, struct region *region, enum unified_kind kind)
{
    if (!unified_allocate(t, kind, &region->host, region->bytes))
        return false;
    region->device = region->host;
    return true;
}

static bool place_managed(struct trial *t, struct region *region)
{
    return place_unified(t, region, UNIFIED_MANAGED);
}

static bool managed(struct trial *t)
{
    return managed_loop(t, &(struct scheme){RESIDES_MIGRATING, place_managed});
}

static bool managed_prefetch(struct trial *t)
{
    return migration_can_be_steered(t) &&
           managed_loop(t, &(struct scheme){RESIDES_MIGRATING, place_managed,
                                            .before_write = migration_fetch_inputs,
                                            .upload = migration_to_device,
                                            .download = migration_to_host});
}

static bool managed_advise(struct trial *t)
{
    return migration_can_be_steered(t) &&
           managed_loop(t, &(struct scheme){RESIDES_MIGRATING, place_managed,
                                            .finish_set_up = migration_advise});
}

static bool place_system(struct trial *t, struct region *region)
{
    return place_unified(t, region, UNIFIED_SYSTEM);
}

static bool system_memory(struct trial *t)
{
    return managed_loop(t, &(struct scheme){RESIDES_IN_SYSTEM, place_system});
}

const struct strategy managed_strategies[] = {
    {"explicit", "malloc and cudaMalloc, with copies between them", explicit_pageable,
     .look = {HUE_BLUE, MARKER_CIRCLE}},
    {"explicit-pinned", "Pinned memory and cudaMalloc, with copies between them", explicit_pinned,
     .look = {HUE_SKY, MARKER_OPEN_CIRCLE}},
    {"explicit-overlap", "Pinned copies overlapped with the kernel, in slices on four streams",
     explicit_overlap, .look = {HUE_INDIGO, MARKER_PENTAGON}},
    {"zero-copy", "The kernel accesses mapped pinned memory over PCIe", zero_copy,
     .look = {HUE_GREEN, MARKER_TRIANGLE}},
    {"managed", "cudaMallocManaged; pages migrate on demand", managed,
     .look = {HUE_VERMILION, MARKER_SQUARE}},
    {"managed-prefetch", "cudaMallocManaged, with prefetches in both directions", managed_prefetch,
     .look = {HUE_ORANGE, MARKER_OPEN_SQUARE}},
    {"managed-advise",
     "cudaMallocManaged with cudaMemAdvise: read-mostly inputs; the result preferred on the GPU "
     "and accessed by the host",
     managed_advise, .look = {HUE_PINK, MARKER_DIAMOND}},
    {"system", "The kernel accesses malloc memory directly (needs HMM or ATS)", system_memory,
     .look = {HUE_GREY, MARKER_OPEN_WEDGE}},
    {NULL},
};
