/* The driver's calls, reached through entry points: virtual memory management. */
#include "tests/emulator/blocks.h"

#include <cstring>
#include <cuda.h>

using namespace emulator;

namespace
{

/* Device memory that is charged for as long as a handle or a mapping has it. */
class Physical
{
  public:
    explicit Physical(size_t charged) : bytes(charged)
    {
        other_device_bytes += bytes;
    }
    ~Physical()
    {
        other_device_bytes -= size_min(bytes, other_device_bytes);
    }
    size_t size() const
    {
        return bytes;
    }

  private:
    size_t bytes;
};

Handles<CUmemGenericAllocationHandle, Physical, EMULATOR_PHYSICAL_BLOCK> physical_blocks;
std::map<char *, std::shared_ptr<Physical>> mappings;

/* The driver and the runtime give these errors the same numbers. */
template <typename Body>
CUresult checked(const char *name, OnFailure on_failure, Body is_valid)
{
    const auto body = [&] { return is_valid() ? cudaSuccess : cudaErrorInvalidValue; };
    return (CUresult)driver_call(body, on_failure, name);
}

char *pointer(CUdeviceptr address)
{
    return (char *)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are numbers
}

bool is_whole_pages(size_t bytes)
{
    return bytes && bytes % large_page_bytes == 0;
}

bool is_on_device(const CUmemLocation &location)
{
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE && is_device(location.id);
}

bool is_device_memory(const CUmemAllocationProp *properties)
{
    return settings.virtual_memory && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED &&
           is_on_device(properties->location);
}

bool has_mapping(char *start, size_t bytes)
{
    const auto after = mappings.lower_bound(start + bytes);
    return after != mappings.begin() &&
           std::prev(after)->first + std::prev(after)->second->size() > start;
}

/* Whether whole mappings fill the range exactly. */
bool is_mapped(char *start, size_t bytes)
{
    char *reached = start;
    while (reached < start + bytes && mappings.count(reached))
        reached += mappings[reached]->size();
    return bytes && reached == start + bytes;
}

} // namespace

void emulator::reset_virtual()
{
    mappings.clear();
    physical_blocks.objects.clear();
}

std::pair<char *, size_t> emulator::virtual_mapping_at(const char *address)
{
    char *at = const_cast<char *>(address);
    if (!has_mapping(at, 1))
        return {};
    const auto &[start, physical] = *std::prev(mappings.upper_bound(at));
    return {start, physical->size()};
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    return checked(__func__, OnFailure::skip, [&] { return is_device(*device = ordinal); });
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    return checked(__func__, OnFailure::skip, [&] {
        if (attrib != CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
            misuse("this device attribute is not emulated");
        *pi = (int)settings.virtual_memory;
        return is_device(dev);
    });
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                       CUmemAllocationGranularity_flags)
{
    return checked(__func__, OnFailure::skip, [&] {
        *granularity = large_page_bytes;
        return is_device_memory(prop);
    });
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr,
                             unsigned long long flags)
{
    const auto body = [&] {
        if (!is_whole_pages(size) || alignment & (alignment - 1) || flags)
            return cudaErrorInvalidValue;
        char *start = region_take(Zone::device, size);
        if (!start)
            return cudaErrorMemoryAllocation;
        block_add({start, size, EMULATOR_ADDRESS_RANGE});
        *ptr = (CUdeviceptr)start;
        return cudaSuccess;
    };
    return (CUresult)driver_call(body, OnFailure::skip, __func__);
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size)
{
    return checked(__func__, OnFailure::proceed, [&] {
        const Block *range = block_starting(pointer(ptr), EMULATOR_ADDRESS_RANGE);
        if (!range || range->bytes != size || has_mapping(range->start, size))
            return false;
        region_give_back(block_remove(*range).start, size);
        return true;
    });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags)
{
    const auto body = [&] {
        if (!is_whole_pages(size) || !is_device_memory(prop) || flags)
            return cudaErrorInvalidValue;
        if (size > device_free_bytes())
            return cudaErrorMemoryAllocation;
        *handle = physical_blocks.add(std::make_shared<Physical>(size));
        return cudaSuccess;
    };
    return (CUresult)driver_call(body, OnFailure::skip, __func__);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    return checked(__func__, OnFailure::proceed, [&] { return !physical_blocks.remove(handle); });
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags)
{
    return checked(__func__, OnFailure::skip, [&] {
        char *start = pointer(ptr);
        const Block *range = block_at(start);
        if (!range || range->kind != EMULATOR_ADDRESS_RANGE || !block_holds(*range, start, size) ||
            ptr % large_page_bytes || offset || flags || size != physical_blocks[handle]->size() ||
            has_mapping(start, size))
            return false;
        mappings[start] = physical_blocks[handle];
        counters.alive[EMULATOR_MAPPING]++;
        return true;
    });
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count)
{
    return checked(__func__, OnFailure::skip, [&] {
        if (count != 1 || !is_on_device(desc->location) || !is_mapped(pointer(ptr), size))
            return false;
        if (desc->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
            misuse("only access for reading and writing is emulated");
        for (size_t at = 0; at < size; at += large_page_bytes)
            if (!bytes_are_open(pointer(ptr + at), 1))
                bytes_open(pointer(ptr + at), large_page_bytes);
        return true;
    });
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size)
{
    return checked(__func__, OnFailure::proceed, [&] {
        char *start = pointer(ptr);
        if (!is_mapped(start, size))
            return false;
        bytes_close(start, size);
        mappings.erase(mappings.find(start), mappings.lower_bound(start + size));
        counters.alive[EMULATOR_MAPPING] = mappings.size();
        return true;
    });
}

static cudaError_t find_entry(const char *symbol, void **function,
                              cudaDriverEntryPointQueryResult *status)
{
#define ENTRY(name) std::make_pair(#name, (void *)(name))
    *function = nullptr;
    for (const auto &[name, entry] :
         {ENTRY(cuDeviceGet), ENTRY(cuDeviceGetAttribute), ENTRY(cuMemGetAllocationGranularity),
          ENTRY(cuMemAddressReserve), ENTRY(cuMemAddressFree), ENTRY(cuMemCreate),
          ENTRY(cuMemRelease), ENTRY(cuMemMap), ENTRY(cuMemSetAccess), ENTRY(cuMemUnmap),
          ENTRY(cuPointerGetAttributes), ENTRY(cuStreamGetCtx)})
        if (strcmp(name, symbol) == 0)
            *function = entry;
    if (status)
        *status = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long,
                                             cudaDriverEntryPointQueryResult *driverStatus)
{
    return call([&] {
        return cudaVersion > settings.driver_version ? cudaErrorInvalidValue
                                                     : find_entry(symbol, funcPtr, driverStatus);
    });
}
#endif

#if CUDART_VERSION < 13000
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long,
                                    cudaDriverEntryPointQueryResult *driverStatus)
{
    return call([&] { return find_entry(symbol, funcPtr, driverStatus); });
}
#endif
