#include "measure/unified.h"
#include "suites/common/fan.h"
#include "suites/common/own.h"
#include "suites/managed/loop.h"
#include "suites/managed/migration.h"

/* explicit-overlap cuts each array into this many slices, but none below 1 MiB. */
enum { SLICES = 8, LEAST_SLICE_PAGES = 256 };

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

/* Of the bytes from `first` to `end`: an input's go up, and those that the host reads come down. */
static bool copy_region(struct trial *t, const struct region *region, size_t first, size_t end,
                        cudaStream_t stream)
{
    const bool down = region->is_output;
    end = size_min(end, down ? region->read_bytes : region->bytes);
    if (first >= end)
        return true;
    char *host = (char *)region->host + first, *device = (char *)region->device + first;
    CHECK(cudaMemcpyAsync(down ? host : device, down ? device : host, end - first,
                          cudaMemcpyDefault, stream));
    return true;
}

static bool copy_regions(struct trial *t, bool outputs)
{
    const struct managed_job *job = trial_job(t);
    FOR_EACH (r, job->regions, job->region_count)
        if (r->is_output == outputs && !copy_region(t, r, 0, SIZE_MAX, trial_stream(t)))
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

/* Pages `first` to `end` of one part: up, through every pass, and down. */
static bool send_slice(struct trial *t, size_t part, size_t first, size_t end, cudaStream_t stream)
{
    const struct managed_job *job = trial_job(t);
    const struct field_shape shape = job->call.shape;
    const size_t page_bytes = FIELD_PAGE_FLOATS * sizeof(float);
    for (size_t input = 0; input < job->input_count; input++)
        if (!copy_region(t, &job->regions[input * shape.parts + part], first * page_bytes,
                         end * page_bytes, stream))
            return false;

    const size_t visit = managed_visits_before(shape, part * shape.part_pages + first);
    const size_t visits = managed_visits_before(shape, part * shape.part_pages + end) - visit;
    for (size_t pass = 0; visits > 0 && pass < job->passes; pass++)
        CHECK(launch_field(&job->call, visit, visits, stream));
    return copy_region(t, &job->outputs[part], first * page_bytes, end * page_bytes, stream);
}

static bool send_slices(struct trial *t, const void *state)
{
    const struct managed_job *job = trial_job(t);
    const struct fan *fan = state;
    const size_t pages = job->call.shape.part_pages;
    const size_t step = size_max(size_divide_up(pages, SLICES), LEAST_SLICE_PAGES);
    if ((job->table && !copy_region(t, job->table, 0, SIZE_MAX, trial_stream(t))) ||
        !fan_out(t, fan))
        return false;

    for (size_t part = 0, sent = 0; part < job->call.shape.parts; part++)
        for (size_t first = 0; first < pages; first += step)
            if (!send_slice(t, part, first, size_min(first + step, pages),
                            fan->streams[sent++ % FAN_STREAMS]))
                return false;
    return fan_in(t, fan);
}

static bool explicit_overlap(struct trial *t)
{
    struct fan fan;
    return fan_open(t, &fan) &&
           managed_loop(t, &(struct scheme){RESIDES_TWICE, place_pinned, .round_trip = send_slices,
                                            .state = &fan});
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
                                            .upload = migration_to_device,
                                            .download = migration_to_host});
}

static bool managed_advise(struct trial *t)
{
    return migration_can_be_steered(t) &&
           managed_loop(t, &(struct scheme){RESIDES_ADVISED, place_managed,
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
    {"explicit-overlap",
     "Pinned copies and the kernel in slices on four streams, so that they overlap",
     explicit_overlap, .look = {HUE_INDIGO, MARKER_PENTAGON}},
    {"zero-copy", "The kernel works on mapped pinned memory, across the link", zero_copy,
     .look = {HUE_GREEN, MARKER_TRIANGLE}},
    {"managed", "cudaMallocManaged; pages move when they fault", managed,
     .look = {HUE_VERMILION, MARKER_SQUARE}},
    {"managed-prefetch", "cudaMallocManaged, with prefetches in both directions", managed_prefetch,
     .look = {HUE_ORANGE, MARKER_OPEN_SQUARE}},
    {"managed-advise",
     "Inputs advised read-mostly; the result preferred on the GPU and accessed by the host",
     managed_advise, .look = {HUE_PINK, MARKER_DIAMOND}},
    {"system", "Plain malloc memory handed to the kernel, where the platform allows it",
     system_memory, .look = {HUE_GREY, MARKER_OPEN_WEDGE}},
    {NULL},
};
