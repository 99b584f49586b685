#include "measure/device.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

static bool explain_absence(cudaError_t cause, struct error *error)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return error_set(error, "no usable GPU: no NVIDIA driver is installed");
    if (cause == cudaErrorInsufficientDriver)
        return error_set(error,
                         "no usable GPU: the driver is too old: it supports CUDA %d.%d, and this "
                         "build needs CUDA %d",
                         driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (cause == cudaSuccess || cause == cudaErrorNoDevice)
        return error_set(error, "no usable GPU: the driver finds no device%s",
                         getenv("CUDA_VISIBLE_DEVICES") ? " (CUDA_VISIBLE_DEVICES is set)" : "");
    return error_set(error, "no usable GPU: %s", cudaGetErrorString(cause));
}

static bool usable(const struct device *device, cudaError_t status, struct error *error)
{
    return status == cudaSuccess || error_set(error, "no usable GPU: device %d: %s", device->index,
                                              cudaGetErrorString(status));
}

static bool read_abilities(struct device *device, struct error *error)
{
    const struct {
        enum cudaDeviceAttr attribute;
        bool *answer;
    } questions[] = {
        {cudaDevAttrMemoryPoolsSupported, &device->has_pools},
        {cudaDevAttrHostRegisterSupported, &device->can_register},
        {cudaDevAttrManagedMemory, &device->has_managed},
        {cudaDevAttrConcurrentManagedAccess, &device->concurrent_managed},
        {cudaDevAttrPageableMemoryAccess, &device->reaches_pageable},
        {cudaDevAttrPageableMemoryAccessUsesHostPageTables, &device->shares_page_tables},
        {cudaDevAttrIntegrated, &device->integrated},
    };
    int value;
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        if (!usable(device, cudaDeviceGetAttribute(&value, questions[i].attribute, device->index),
                    error))
            return false;
        *questions[i].answer = value != 0;
    }
    return true;
}

bool device_find(struct device *device, int index, struct error *error)
{
    /* Otherwise a kernel's first launch would include the time to load it. */
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);

    *device = (struct device){.index = index};
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0)
        return explain_absence(status, error);
    if (index >= count)
        return error_set(error, "no usable GPU: there is no device %d; the last is %d", index,
                         count - 1);

    struct cudaDeviceProp properties;
    if (!usable(device, cudaGetDeviceProperties(&properties, index), error) ||
        !usable(device, cudaDeviceGetPCIBusId(device->bus_id, sizeof device->bus_id, index), error))
        return false;
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    device->emulated = strncmp(device->name, "Emulated", strlen("Emulated")) == 0;
    device->major = properties.major;
    device->minor = properties.minor;
    device->memory_bytes = properties.totalGlobalMem;
    device->l2_bytes = (size_t)properties.l2CacheSize;
    device->max_pitch = properties.memPitch;
    return read_abilities(device, error);
}

bool device_open(struct device *device, struct error *error)
{
    return usable(device, cudaSetDevice(device->index), error) &&
           usable(device, cudaStreamCreateWithFlags(&device->stream, cudaStreamNonBlocking), error);
}

void device_close(struct device *device)
{
    if (device->stream)
        cudaStreamDestroy(device->stream);
    device->stream = NULL;
}

void device_recover(struct device *device)
{
    cudaDeviceSynchronize();
    cudaGetLastError();
    device->loss = cudaDeviceSynchronize();
    device->lost = device->loss != cudaSuccess;
}
