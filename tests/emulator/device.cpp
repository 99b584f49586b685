/* What the device says about itself and about errors. */
#include "tests/emulator/blocks.h"
#include "tests/emulator/visible.h"

#include <cstdio>

using namespace emulator;

namespace
{

constexpr int l2_bytes = 256 << 10, multiprocessors = 2;
constexpr size_t total_bytes = 8 * GIB;

struct ErrorText {
    cudaError_t error;
    const char *name, *text;
};

#define NAMED(error) error, #error
constexpr ErrorText error_texts[] = {
    {NAMED(cudaErrorUnknown), "unknown error"},
    {NAMED(cudaSuccess), "no error"},
    {NAMED(cudaErrorInvalidValue), "invalid argument"},
    {NAMED(cudaErrorMemoryAllocation), "out of memory"},
    {NAMED(cudaErrorInvalidConfiguration), "invalid configuration argument"},
    {NAMED(cudaErrorInvalidPitchValue), "invalid pitch argument"},
    {NAMED(cudaErrorInvalidMemcpyDirection), "invalid copy direction"},
    {NAMED(cudaErrorInsufficientDriver), "the driver is too old for the runtime"},
    {NAMED(cudaErrorCallRequiresNewerDriver), "the call needs a newer driver"},
    {NAMED(cudaErrorNoDevice), "no device"},
    {NAMED(cudaErrorInvalidDevice), "invalid device ordinal"},
    {NAMED(cudaErrorOperatingSystem), "a call to the operating system failed"},
    {NAMED(cudaErrorInvalidResourceHandle), "invalid resource handle"},
    {NAMED(cudaErrorIllegalState), "not allowed in this state"},
    {NAMED(cudaErrorNotReady), "device not ready"},
    {NAMED(cudaErrorIllegalAddress), "an illegal memory access was encountered"},
    {NAMED(cudaErrorHostMemoryAlreadyRegistered), "the memory is already registered"},
    {NAMED(cudaErrorHostMemoryNotRegistered), "the memory is not registered"},
    {NAMED(cudaErrorLaunchFailure), "unspecified launch failure"},
    {NAMED(cudaErrorNotSupported), "operation not supported"},
    {NAMED(cudaErrorStreamCaptureUnsupported), "not permitted while a stream is capturing"},
    {NAMED(cudaErrorStreamCaptureInvalidated), "an earlier error ended the capture"},
};

const ErrorText &describe(cudaError_t error)
{
    for (const ErrorText &row : error_texts)
        if (row.error == error)
            return row;
    return error_texts[0];
}

size_t attribute(cudaDeviceAttr which)
{
    const std::pair<cudaDeviceAttr, size_t> attributes[] = {
        {cudaDevAttrMultiProcessorCount, multiprocessors},
        {cudaDevAttrComputeCapabilityMajor, settings.compute_major},
        {cudaDevAttrMaxPitch, settings.max_pitch},
        {cudaDevAttrMemoryPoolsSupported, settings.memory_pools},
        {cudaDevAttrHostRegisterSupported, settings.host_register},
        {cudaDevAttrManagedMemory, settings.managed_memory},
        {cudaDevAttrConcurrentManagedAccess, settings.concurrent_managed_access},
        {cudaDevAttrPageableMemoryAccess, settings.pageable_memory_access},
        {cudaDevAttrPageableMemoryAccessUsesHostPageTables, settings.host_page_tables},
        {cudaDevAttrIntegrated, settings.integrated},
    };
    for (const auto &[known, value] : attributes)
        if (known == which)
            return value;
    misuse("this device attribute is not emulated");
}

template <typename Body>
cudaError_t device_call(int device, Body body, const char *name = __builtin_FUNCTION())
{
    return call(
        [&] {
            if (!is_device(device))
                return cudaErrorInvalidDevice;
            body();
            return cudaSuccess;
        },
        name);
}

} // namespace

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error).text;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = (int)settings.driver_version;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return device_call(0, [&] { *count = (int)settings.device_count; });
}

cudaError_t cudaSetDevice(int device)
{
    return device_call(device, [&] { current_device = device; });
}

cudaError_t cudaGetDevice(int *device)
{
    return device_call(0, [&] { *device = current_device; });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attr, int device)
{
    return device_call(device, [&] { *value = (int)attribute(attr); });
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    /* A domain that no real card has, so that NVML is never asked about one by mistake. */
    return device_call(device, [&] { snprintf(pciBusId, (size_t)len, "FFFF:FF:%02X.0", device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *prop, int device)
{
    return device_call(device, [&] {
        *prop = {"Emulated device"};
        if (physical_gpu(device) != device)
            snprintf(prop->name, sizeof prop->name, "Emulated device %d", physical_gpu(device));
        prop->major = (int)settings.compute_major;
        prop->multiProcessorCount = multiprocessors;
        prop->totalGlobalMem = total_bytes;
        prop->l2CacheSize = l2_bytes;
        prop->memPitch = settings.max_pitch;
    });
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    return device_call(0, [&] {
        *free = device_free_bytes();
        *total = size_max(total_bytes, settings.free_bytes);
    });
}
