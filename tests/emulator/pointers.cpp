/* What the runtime and the driver say about an address. */
#include "tests/emulator/blocks.h"
#include "tests/emulator/managed.h"

#include <cuda.h>

using namespace emulator;

static bool is_reserved(const Block *block)
{
    return block && block->kind == EMULATOR_ADDRESS_RANGE;
}

static cudaMemoryType type_of(const void *address)
{
    const Block *block = block_at(address);
    if (!block || (is_reserved(block) && !virtual_mapping_at((const char *)address).first))
        return cudaMemoryTypeUnregistered;
    const Zone zone = zone_of(address);
    return zone == Zone::device    ? cudaMemoryTypeDevice
           : zone == Zone::managed ? cudaMemoryTypeManaged
                                   : cudaMemoryTypeHost;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *ptr)
{
    return call([&] {
        const Block *block = block_at(ptr);
        const cudaMemoryType type = type_of(ptr);
        void *address = const_cast<void *>(ptr);
        *attributes = {type, block ? block->device : cudaInvalidDeviceId, block ? address : nullptr,
                       type == cudaMemoryTypeDevice ? nullptr : address};
        return cudaSuccess;
    });
}

/* The pages behind a block, which small ones share. */
static std::pair<char *, size_t> mapping_of(const Block *block, const char *address)
{
    if (!block)
        return {};
    if (is_reserved(block))
        return virtual_mapping_at(address);
    const size_t unit = block->kind == EMULATOR_REGISTRATION ? page_bytes : large_page_bytes;
    const size_t offset = (uintptr_t)block->start % unit;
    return {block->start - offset, size_round_up(offset + block->bytes, unit)};
}

static void answer(CUpointer_attribute attribute, void *value, const char *address)
{
    const Block *block = block_at(address);
    const cudaMemoryType type = type_of(address);
    const bool moved =
        block && block->kind == EMULATOR_REGISTRATION && !settings.registered_in_place;
    const bool accessible = block && (!is_reserved(block) || bytes_are_open(address, 1));
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value = type == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : type;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)value = type == cudaMemoryTypeManaged;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)value = block ? block->device : cudaInvalidDeviceId;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(CUdeviceptr *)value = accessible ? (uintptr_t)address + (moved ? zone_bytes : 0) : 0;
        break;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        *(unsigned *)value = !accessible        ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE
                             : block->read_only ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                                : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)value = block ? (uintptr_t)block->start : 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)value = block ? block->bytes : 0;
        break;
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        *(CUdeviceptr *)value = (uintptr_t)mapping_of(block, address).first;
        break;
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        *(size_t *)value = mapping_of(block, address).second;
        break;
    default:
        misuse("this pointer attribute is not emulated");
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the driver's own declaration
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    const auto body = [&] {
        for (unsigned i = 0; i < numAttributes; i++)
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are numbers
            answer(attributes[i], data[i], (const char *)ptr);
        return cudaSuccess;
    };
    return (CUresult)driver_call(body, OnFailure::skip, __func__);
}
