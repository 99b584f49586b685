#include "suites/alloc/vmm.h"

#include "base/memory.h"
#include "lib/src/compat.h"
#include "suites/alloc/room.h"

#include <cuda.h>
#include <pthread.h>

/* Found at run time: a program linked to the driver's library cannot start without it. */
struct driver {
    __typeof__(cuDeviceGet) *get_device;
    __typeof__(cuDeviceGetAttribute) *get_attribute;
    __typeof__(cuMemGetAllocationGranularity) *get_granularity;
    __typeof__(cuMemAddressReserve) *reserve;
    __typeof__(cuMemAddressFree) *unreserve;
    __typeof__(cuMemCreate) *create;
    __typeof__(cuMemRelease) *release;
    __typeof__(cuMemMap) *map;
    __typeof__(cuMemUnmap) *unmap;
    __typeof__(cuMemSetAccess) *set_access;
};

struct vmm {
    struct driver driver;
    CUmemAllocationProp properties;
    CUdeviceptr base;
    size_t granule, reserved_bytes;
    size_t *offsets;

    pthread_mutex_t lock;
    size_t *mappings; /* the size of each, from `base` up */
    size_t mapping_count, mapped_bytes;
};

/* The runtime gives the driver's errors the same numbers. */
#define DRIVER(name, result) ACCEPT(name, (cudaError_t)(result))

static bool find_driver(struct trial *t, struct driver *driver)
{
    const struct {
        const char *name;
        void *function;
    } wanted[] = {
        {"cuDeviceGet", &driver->get_device},
        {"cuDeviceGetAttribute", &driver->get_attribute},
        {"cuMemGetAllocationGranularity", &driver->get_granularity},
        {"cuMemAddressReserve", &driver->reserve},
        {"cuMemAddressFree", &driver->unreserve},
        {"cuMemCreate", &driver->create},
        {"cuMemRelease", &driver->release},
        {"cuMemMap", &driver->map},
        {"cuMemUnmap", &driver->unmap},
        {"cuMemSetAccess", &driver->set_access},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        void **function = wanted[i].function;
        CHECK(compat_driver_function(wanted[i].name, function));
        if (!*function)
            return trial_skip(t, "the driver has no %s", wanted[i].name);
    }

    CUdevice device;
    int supported;
    return DRIVER("cuDeviceGet", driver->get_device(&device, trial_device(t)->index)) &&
           DRIVER("cuDeviceGetAttribute",
                  driver->get_attribute(&supported,
                                        CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                                        device)) &&
           (supported || trial_skip(t, "this device has no virtual memory management"));
}

static bool grow(struct trial *t, struct vmm *vmm, size_t end)
{
    const struct driver *driver = &vmm->driver;
    const size_t bytes = size_round_up(end - vmm->mapped_bytes, vmm->granule);
    const CUdeviceptr at = vmm->base + vmm->mapped_bytes;
    CUmemGenericAllocationHandle handle;
    if (!DRIVER("cuMemCreate", driver->create(&handle, bytes, &vmm->properties, 0)))
        return false;

    const bool mapped = DRIVER("cuMemMap", driver->map(at, bytes, 0, handle, 0));
    if (mapped) {
        vmm->mappings[vmm->mapping_count++] = bytes;
        vmm->mapped_bytes += bytes;
    }
    /* The mapping keeps the memory alive. */
    const CUmemAccessDesc access = {vmm->properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return DRIVER("cuMemRelease", driver->release(handle)) && mapped &&
           DRIVER("cuMemSetAccess", driver->set_access(at, bytes, &access, 1));
}

static bool take(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    struct vmm *vmm = state;
    const size_t end = vmm->offsets[index] + buffer->bytes;
    pthread_mutex_lock(&vmm->lock);
    const bool backed = end <= vmm->mapped_bytes || grow(t, vmm, end);
    pthread_mutex_unlock(&vmm->lock);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives addresses as numbers
    buffer->address = (char *)(vmm->base + vmm->offsets[index]);
    return backed;
}

static bool unmap_all(struct trial *t, void *state)
{
    struct vmm *vmm = state;
    const struct alloc_job *job = trial_job(t);
    /* Unlike cudaFree, cuMemUnmap need not wait for work on the memory. */
    bool unmapped =
        !job->fills || ACCEPT("cudaStreamSynchronize", cudaStreamSynchronize(trial_stream(t)));
    while (vmm->mapping_count > 0) {
        const size_t bytes = vmm->mappings[--vmm->mapping_count];
        vmm->mapped_bytes -= bytes;
        unmapped &= DRIVER("cuMemUnmap", vmm->driver.unmap(vmm->base + vmm->mapped_bytes, bytes));
    }
    return unmapped;
}

static cudaError_t release_range(void *state)
{
    const struct vmm *vmm = state;
    return (cudaError_t)vmm->driver.unreserve(vmm->base, vmm->reserved_bytes);
}

bool vmm_allocator(struct trial *t, struct allocator *allocator)
{
    const struct alloc_job *job = trial_job(t);
    struct vmm *vmm = trial_memory(t, 1, sizeof *vmm);
    pthread_mutex_init(&vmm->lock, NULL);
    vmm->offsets = trial_memory(t, job->life.count, sizeof *vmm->offsets);
    vmm->mappings = trial_memory(t, job->life.count, sizeof *vmm->mappings);
    vmm->properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    vmm->properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    vmm->properties.location.id = trial_device(t)->index;
    if (!find_driver(t, &vmm->driver) ||
        !DRIVER("cuMemGetAllocationGranularity",
                vmm->driver.get_granularity(&vmm->granule, &vmm->properties,
                                            CU_MEM_ALLOC_GRANULARITY_MINIMUM)))
        return false;

    vmm->reserved_bytes = size_round_up(lifetimes_plan(&job->life, vmm->offsets), vmm->granule);
    if (!room_for_all(t, vmm->reserved_bytes) ||
        !DRIVER("cuMemAddressReserve",
                vmm->driver.reserve(&vmm->base, vmm->reserved_bytes, 0, 0, 0)))
        return false;
    trial_defer(t, release_range, vmm);
    *allocator = (struct allocator){.state = vmm, .take = take, .close = unmap_all};
    return true;
}
