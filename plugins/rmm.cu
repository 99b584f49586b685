/* RMM's pool and arena as strategies. `gpubench-build-plugin rmm` builds this. */
#include "allocator.h"

#include <rmm/cuda_device.hpp>
#include <rmm/mr/arena_memory_resource.hpp>
#include <rmm/mr/cuda_memory_resource.hpp>
#include <rmm/mr/pinned_host_memory_resource.hpp>
#include <rmm/mr/pool_memory_resource.hpp>
#include <rmm/version_config.hpp>

#include <algorithm>
#include <optional>

namespace
{

/* Older releases have templates. Built from a reference, they make no use of their argument. */
#if __has_include(<rmm/mr/detail/arena_memory_resource_impl.hpp>)
using Pool = rmm::mr::pool_memory_resource;
using Arena = rmm::mr::arena_memory_resource;
#else
using Pool = rmm::mr::pool_memory_resource<rmm::mr::cuda_memory_resource>;
using Arena = rmm::mr::arena_memory_resource<rmm::mr::cuda_memory_resource>;
#endif

const size_t alignment = rmm::CUDA_ALLOCATION_ALIGNMENT, mib = 1 << 20;

rmm::mr::cuda_memory_resource device_memory;
rmm::mr::pinned_host_memory_resource pinned_memory;

template <typename Call>
cudaError_t attempt(const Call &call)
{
    return status_of<rmm::out_of_memory>(call);
}

cudaError_t start_pool(void **state, gpubench_case *job)
{
    using Upstream = rmm::device_async_resource_ref;
    const size_t limit = limit_bytes(job);
    return attempt([&] {
        *state = new Pool(
            job->to == GPUBENCH_PINNED ? Upstream(pinned_memory) : Upstream(device_memory), 0,
            limit == SIZE_MAX ? std::nullopt : std::optional(limit / alignment * alignment));
    });
}

/* An arena never grows, and by default takes half of the GPU. This one has room for holes, and for
 * the blocks of 1 MiB that each stream cuts its small buffers from. */
cudaError_t start_arena(void **state, gpubench_case *job)
{
    if (job->to != GPUBENCH_DEVICE)
        return gpubench_decline(job, "only for device memory");
    return attempt([&] {
        const char *streams = gpubench_param(job, "streams"); /* null under `replay_streams` */
        const size_t blocks = 1 + (streams ? std::strtoull(streams, nullptr, 10) : 32);
        const size_t wanted = 2 * (job->bytes + job->count * alignment + blocks * mib);
        const size_t room = rmm::available_device_memory().first / 100 * 99;
        const size_t bytes = std::min({wanted, room, limit_bytes(job)}) / mib * mib;
        *state = new Arena(rmm::device_async_resource_ref(device_memory), bytes);
    });
}

template <typename Resource>
cudaError_t allocate(void *state, void **memory, size_t bytes, cudaStream_t stream)
{
    return attempt([&] {
        *memory =
            static_cast<Resource *>(state)->allocate(cuda::stream_ref(stream), bytes, alignment);
    });
}

template <typename Resource>
cudaError_t release(void *state, void *memory, size_t bytes, cudaStream_t stream)
{
    static_cast<Resource *>(state)->deallocate(cuda::stream_ref(stream), memory, bytes, alignment);
    return cudaSuccess;
}

template <typename Resource>
cudaError_t finish(void *state)
{
    delete static_cast<Resource *>(state);
    return cudaSuccess;
}

#define TEXT_OF(number) #number
#define RMM_OF(major, minor) "RMM " TEXT_OF(major) "." TEXT_OF(minor)
#define THIS_RMM RMM_OF(RMM_VERSION_MAJOR, RMM_VERSION_MINOR)

/* The pool records an event at each free, and so queues work. */
const gpubench_alloc_strategy allocs[] = {
    {"rmm-pool", THIS_RMM "'s pool_memory_resource, which starts empty and grows", start_pool,
     allocate<Pool>, release<Pool>, finish<Pool>, 1},
    {"rmm-arena", THIS_RMM "'s arena_memory_resource, with twice the memory needed", start_arena,
     allocate<Arena>, release<Arena>, finish<Arena>}};

} // namespace

GPUBENCH_PLUGIN(.allocs = allocs, .alloc_count = 2);
