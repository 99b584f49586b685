#include "tests/emulator/pools.h"

#include "tests/emulator/streams.h"

namespace emulator
{

struct Pool {
    size_t wanted = 0;   /* allocated, and not yet passed to a free */
    size_t occupied = 0; /* the same, with the frees that are still held */
    size_t reserved = 0;
    size_t most = SIZE_MAX;
    uint64_t threshold = 0;
    bool destroyed = false; /* it lasts as long as its blocks */
};

static Handles<cudaMemPool_t, Pool, EMULATOR_POOL> pools;
static std::shared_ptr<Pool> default_pool = std::make_shared<Pool>();
static Heap pool_heap(Zone::device);

static cudaMemPool_t default_handle()
{
    return (cudaMemPool_t)&default_pool;
}

static std::shared_ptr<Pool> pool_of(cudaMemPool_t handle)
{
    return handle == default_handle() ? default_pool : pools[handle];
}

static void reserve(Pool &pool, size_t bytes)
{
    other_device_bytes += bytes - pool.reserved;
    pool.reserved = bytes;
}

static void trim(Pool &pool, size_t keep_bytes)
{
    const size_t kept = size_round_up(size_max(keep_bytes, pool.occupied), large_page_bytes);
    reserve(pool, size_min(pool.reserved, kept));
}

void pool_forget(const Block &block)
{
    block.pool->wanted -= size_round_up(block.bytes, block_alignment);
}

void pool_take_back(const Block &block)
{
    block.pool->occupied -= size_round_up(block.bytes, block_alignment);
    if (block.pool->destroyed)
        trim(*block.pool, 0);
}

void pools_trim()
{
    trim(*default_pool, default_pool->threshold);
    for (const auto &[handle, pool] : pools.objects)
        trim(*pool, pool->threshold);
}

void reset_pools()
{
    pools.objects.clear();
    *default_pool = {};
    pool_heap = Heap(Zone::device);
}

static cudaError_t allocate(void **start, size_t bytes, cudaMemPool_t handle, cudaStream_t stream)
{
    if (!settings.memory_pools)
        return cudaErrorNotSupported;
    const std::shared_ptr<Pool> pool = pool_of(handle);
    if (bytes == 0) {
        *start = nullptr;
        return cudaSuccess;
    }
    const size_t rounded = size_round_up(bytes, block_alignment);
    const size_t needed = size_round_up(size_add(pool->wanted, rounded), large_page_bytes);
    const bool fits = needed <= size_min(pool->most, pool->reserved + device_free_bytes());
    char *taken = fits ? pool_heap.take(bytes, SIZE_MAX) : nullptr;
    if (!taken)
        return cudaErrorMemoryAllocation;
    reserve(*pool, size_max(pool->reserved, needed));
    pool->wanted += rounded;
    pool->occupied += rounded;
    block_add({taken, bytes, EMULATOR_DEVICE_BLOCK, &pool_heap, pool});
    hold_work(stream, [=] { bytes_open(taken, bytes); });
    *start = taken;
    return cudaSuccess;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    return call([&] { return allocate(devPtr, size, default_handle(), hStream); });
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream)
{
    return call([&] { return allocate(ptr, size, memPool, stream); });
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    return cleanup_call([&] {
        const Block *block = block_starting(devPtr, EMULATOR_DEVICE_BLOCK);
        if (!block)
            return devPtr ? cudaErrorInvalidValue : cudaSuccess;
        hold(hStream, [freed = block_remove(*block)] { block_release(freed); });
        return cudaSuccess;
    });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    return call([&] {
        if (!is_device(device))
            return cudaErrorInvalidDevice;
        if (!settings.memory_pools)
            return cudaErrorNotSupported;
        *memPool = default_handle();
        return cudaSuccess;
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const cudaMemPoolProps *poolProps)
{
    return call([&] {
        if (!settings.memory_pools)
            return cudaErrorNotSupported;
        if (poolProps->allocType != cudaMemAllocationTypePinned ||
            poolProps->location.type != cudaMemLocationTypeDevice ||
            !is_device(poolProps->location.id))
            return cudaErrorInvalidValue;
        *memPool = pools.add(std::make_shared<Pool>());
#if CUDART_VERSION >= 12020
        if (poolProps->maxSize)
            pools[*memPool]->most = poolProps->maxSize;
#endif
        return cudaSuccess;
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool)
{
    return cleanup_call([&] {
        if (!memPool || memPool == default_handle())
            return cudaErrorInvalidValue;
        pools[memPool]->destroyed = true;
        trim(*pools[memPool], 0);
        return pools.remove(memPool);
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void *value)
{
    return call([&] {
        if (attr != cudaMemPoolAttrReleaseThreshold)
            misuse("this pool attribute is not emulated");
        if (!bytes_are_open((char *)value, sizeof(uint64_t)))
            misuse("the release threshold has 64 bits");
        pool_of(memPool)->threshold = *(uint64_t *)value;
        return cudaSuccess;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    return cleanup_call([&] {
        trim(*pool_of(memPool), minBytesToKeep);
        return cudaSuccess;
    });
}
