/* CUB's batched copy and its caching allocator as strategies: `gpubench -c limits --plugin cub`. */
#include "allocator.h"

#include <cub/device/device_memcpy.cuh>
#include <cub/util_allocator.cuh>

#include <cstdint>
#include <mutex>

namespace
{

/* A short list is read where it lies, which spares a copy's latency. */
const size_t most_pieces_read_in_place = 1024;

/* The three lists lie end to end, so that one copy uploads them. */
struct Lists {
    char *base;
    size_t count;

    void **to() const
    {
        return reinterpret_cast<void **>(base);
    }
    void **from() const
    {
        return to() + count;
    }
    template <typename Size>
    Size *sizes() const
    {
        return reinterpret_cast<Size *>(from() + count);
    }
    template <typename Size>
    size_t bytes() const
    {
        return count * (2 * sizeof(void *) + sizeof(Size));
    }
};

struct State {
    Lists host, device;
    void *scratch;
    size_t scratch_bytes;
    bool narrow; /* every size fits 32 bits, for which CUB is tuned */
};

template <typename Size>
cudaError_t launch(State *state, const Lists &lists, cudaStream_t stream)
{
    return cub::DeviceMemcpy::Batched(state->scratch, state->scratch_bytes, lists.from(),
                                      lists.to(), lists.sizes<Size>(),
                                      static_cast<uint32_t>(lists.count), stream);
}

template <typename Size>
cudaError_t copy_with(State *state, const gpubench_piece *pieces, cudaStream_t stream)
{
    const Lists &host = state->host;
    for (size_t i = 0; i < host.count; i++) {
        host.to()[i] = pieces[i].to;
        host.from()[i] = const_cast<void *>(pieces[i].from);
        host.sizes<Size>()[i] = static_cast<Size>(pieces[i].bytes);
    }
    if (host.count <= most_pieces_read_in_place)
        return launch<Size>(state, host, stream);
    const cudaError_t status = cudaMemcpyAsync(state->device.base, host.base, host.bytes<Size>(),
                                               cudaMemcpyHostToDevice, stream);
    return status ? status : launch<Size>(state, state->device, stream);
}

cudaError_t copy(void *opaque, const gpubench_piece *pieces, size_t count, cudaStream_t stream)
{
    State *state = static_cast<State *>(opaque);
    if (count != state->host.count)
        return cudaErrorInvalidValue;
    return state->narrow ? copy_with<uint32_t>(state, pieces, stream)
                         : copy_with<uint64_t>(state, pieces, stream);
}

cudaError_t finish(void *opaque)
{
    const State state = *static_cast<State *>(opaque);
    delete static_cast<State *>(opaque);
    const cudaError_t statuses[] = {cudaFreeHost(state.host.base), cudaFree(state.device.base),
                                    cudaFree(state.scratch)};
    for (const cudaError_t status : statuses)
        if (status)
            return status;
    return cudaSuccess;
}

cudaError_t start(void **opaque, gpubench_case *job)
{
    if (job->from == GPUBENCH_PAGEABLE || job->to == GPUBENCH_PAGEABLE)
        return gpubench_decline(job, "a kernel cannot access pageable memory");

    State *state = new State{
        {nullptr, job->count}, {nullptr, job->count}, nullptr, 0, job->bytes <= UINT32_MAX};
    const size_t bytes = state->host.bytes<uint64_t>();
    cudaError_t status = cudaMallocHost(&state->host.base, bytes);
    if (!status)
        status = cudaMalloc(&state->device.base, bytes);
    if (!status) /* without scratch memory, the call only says how much it needs */
        status = state->narrow ? launch<uint32_t>(state, state->device, job->stream)
                               : launch<uint64_t>(state, state->device, job->stream);
    if (!status)
        status = cudaMalloc(&state->scratch, state->scratch_bytes);
    if (status)
        finish(state);
    *opaque = state;
    return status;
}

const gpubench_copy_strategy copies[] = {
    {"cub", "CUB's DeviceMemcpy::Batched, with its lists built and uploaded in every iteration",
     start, copy, finish}};

struct Cache {
    /* Bins of 2^8 bytes and up, all of them kept. The defaults keep nothing over 2 MiB. */
    cub::CachingDeviceAllocator allocator{2U, 8U};
    size_t limit_bytes;
    int device;
};

cudaError_t start_cache(void **state, gpubench_case *job)
{
    if (job->to != GPUBENCH_DEVICE)
        return gpubench_decline(job, "only for device memory");
    Cache *cache = new Cache;
    cache->limit_bytes = limit_bytes(job);
    cache->device = job->device;
    *state = cache;
    return cudaSuccess;
}

bool is_over_limit(Cache *cache)
{
    if (cache->limit_bytes == SIZE_MAX)
        return false;
    const std::lock_guard<std::mutex> guard(cache->allocator.mutex);
    const auto &bytes = cache->allocator.cached_bytes[cache->device];
    return bytes.free + bytes.live > cache->limit_bytes;
}

cudaError_t allocate(void *state, void **memory, size_t bytes, cudaStream_t stream)
{
    Cache *cache = static_cast<Cache *>(state);
    const cudaError_t status = cache->allocator.DeviceAllocate(memory, bytes, stream);
    /* It has no limit of its own. This is what it does when the GPU is full. */
    return !status && is_over_limit(cache) ? cache->allocator.FreeAllCached() : status;
}

cudaError_t release(void *state, void *memory, size_t, cudaStream_t)
{
    return static_cast<Cache *>(state)->allocator.DeviceFree(memory);
}

cudaError_t finish_cache(void *state)
{
    delete static_cast<Cache *>(state);
    cudaGetLastError(); /* or CUB would take a lack of memory in this case for an error of the next
                         */
    return cudaSuccess;
}

const gpubench_alloc_strategy allocs[] = {{"cub-caching",
                                           "CUB's CachingDeviceAllocator, with power-of-two bins",
                                           start_cache, allocate, release, finish_cache, 1}};

} // namespace

GPUBENCH_PLUGIN(.copies = copies, .copy_count = 1, .allocs = allocs, .alloc_count = 1);
