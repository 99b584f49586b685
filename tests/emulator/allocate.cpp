/* Plain device memory, pinned memory and registration. */
#include "tests/emulator/blocks.h"
#include "tests/emulator/managed.h"
#include "tests/emulator/streams.h"

using namespace emulator;

/* Freeing is no barrier: held work stays held, and finds the bytes still there when it runs. */
static cudaError_t free_block(const Block *block)
{
    if (!block)
        return cudaErrorInvalidValue;
    after_held_work([freed = block_remove(*block)] { block_release(freed); });
    return cudaSuccess;
}

static cudaError_t allocate_rows(void **start, size_t *pitch, size_t width, size_t rows)
{
    const size_t padded = size_round_up(width, block_alignment);
    const cudaError_t error =
        block_allocate(start, size_multiply(padded, rows), EMULATOR_DEVICE_BLOCK, device_heap);
    if (!error)
        *pitch = padded;
    return error;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return call([&] { return block_allocate(devPtr, size, EMULATOR_DEVICE_BLOCK, device_heap); });
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    return call([&] { return allocate_rows(devPtr, pitch, width, height); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pitchedDevPtr, cudaExtent extent)
{
    return call([&] {
        pitchedDevPtr->xsize = extent.width;
        pitchedDevPtr->ysize = extent.height;
        return allocate_rows(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width,
                             size_multiply(extent.height, extent.depth));
    });
}

cudaError_t cudaFree(void *devPtr)
{
    return cleanup_call([&] {
        const bool managed = zone_of(devPtr) == Zone::managed;
        const emulator_object kind = managed ? EMULATOR_MANAGED_BLOCK : EMULATOR_DEVICE_BLOCK;
        return devPtr ? free_block(block_starting(devPtr, kind)) : cudaSuccess;
    });
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return call([&] { return block_allocate(ptr, size, EMULATOR_PINNED_BLOCK, pinned_heap); });
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    return call([&] {
        const unsigned known =
            cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
        return flags & ~known ? cudaErrorInvalidValue
                              : block_allocate(pHost, size, EMULATOR_PINNED_BLOCK, pinned_heap);
    });
}

cudaError_t cudaFreeHost(void *ptr)
{
    return cleanup_call(
        [&] { return ptr ? free_block(block_starting(ptr, EMULATOR_PINNED_BLOCK)) : cudaSuccess; });
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    return call([&] {
        const unsigned known =
            cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
        if (!settings.host_register)
            return cudaErrorNotSupported;
        if (!ptr || !size || flags & ~known || zone_of(ptr) != Zone::pageable)
            return cudaErrorInvalidValue;
        const Pages pages = pages_under(ptr, size);
        if (blocks_overlap(pages.start, pages.count * page_bytes))
            return cudaErrorHostMemoryAlreadyRegistered;
        Block block = {(char *)ptr, size, EMULATOR_REGISTRATION};
        block.read_only = flags & cudaHostRegisterReadOnly;
        block_add(block);
        return cudaSuccess;
    });
}

cudaError_t cudaHostUnregister(void *ptr)
{
    return cleanup_call([&] {
        const Block *block = block_starting(ptr, EMULATOR_REGISTRATION);
        if (!block)
            return cudaErrorHostMemoryNotRegistered;
        run_all(); /* the bytes are the caller's, who may free them next */
        block_remove(*block);
        return cudaSuccess;
    });
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    return call([&] {
        if (flags || !block_at(pHost) || zone_of(pHost) == Zone::device)
            return cudaErrorInvalidValue;
        *pDevice = pHost;
        return cudaSuccess;
    });
}
