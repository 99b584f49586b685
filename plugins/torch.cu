/* PyTorch's own allocators as strategies. `gpubench-build-plugin torch` builds this. */
#include "allocator.h"

#include <ATen/core/CachingHostAllocator.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <torch/csrc/api/include/torch/version.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace
{

namespace caching = c10::cuda::CUDACachingAllocator;

template <typename Call>
cudaError_t attempt(const Call &call)
{
    return status_of<c10::OutOfMemoryError>(call);
}

/* The user's other settings hold for both strategies. Of two values of one key, the later counts.
 */
std::string settings(bool expandable)
{
    const char *given = std::getenv("PYTORCH_CUDA_ALLOC_CONF");
    given = given ? given : std::getenv("PYTORCH_ALLOC_CONF");
    return (given && *given ? std::string(given) + "," : "") +
           (expandable ? "expandable_segments:True" : "expandable_segments:False");
}

/* What tensors would hold of their pinned memory. The state of a case of device memory is null. */
struct Pinned {
    at::HostAllocator *allocator = at::getHostAllocator(at::kCUDA);
    std::mutex lock;
    std::unordered_map<void *, at::DataPtr> held;
};

template <bool expandable>
cudaError_t start(void **state, gpubench_case *job)
{
    if (expandable && job->to == GPUBENCH_PINNED)
        return gpubench_decline(job, "only for device memory");
    if (expandable && caching::name() != "native")
        return gpubench_decline(job, "the backend that PyTorch is set to has no segments");

    size_t free_bytes, total_bytes;
    const cudaError_t status = cudaMemGetInfo(&free_bytes, &total_bytes);
    return status ? status : attempt([&] {
        caching::init(c10::cuda::device_count());
        caching::setAllocatorSettings(settings(expandable));
        /* At this limit it empties its cache and tries again, as it does on a full GPU. */
        const double fraction = double(limit_bytes(job)) / double(total_bytes);
        caching::setMemoryFraction(std::min(fraction, 1.0), c10::DeviceIndex(job->device));
        *state = job->to == GPUBENCH_PINNED ? new Pinned : nullptr;
    });
}

cudaError_t allocate(void *state, void **memory, size_t bytes, cudaStream_t stream)
{
    Pinned *pinned = static_cast<Pinned *>(state);
    if (!pinned)
        return attempt([&] { *memory = caching::raw_alloc_with_stream(bytes, stream); });
    return attempt([&] {
        at::DataPtr block = pinned->allocator->allocate(bytes);
        *memory = block.get();
        const std::lock_guard<std::mutex> guard(pinned->lock);
        pinned->held.emplace(*memory, std::move(block));
    });
}

cudaError_t release(void *state, void *memory, size_t, cudaStream_t)
{
    Pinned *pinned = static_cast<Pinned *>(state);
    if (!pinned)
        return attempt([&] { caching::raw_delete(memory); });
    return attempt([&] {
        const std::lock_guard<std::mutex> guard(pinned->lock);
        pinned->held.erase(memory);
    });
}

cudaError_t finish(void *state)
{
    const std::unique_ptr<Pinned> pinned(static_cast<Pinned *>(state));
    return attempt([&] { pinned ? pinned->allocator->empty_cache() : caching::emptyCache(); });
}

const gpubench_alloc_strategy allocs[] = {{"torch", "PyTorch " TORCH_VERSION "'s caching allocator",
                                           start<false>, allocate, release, finish},
                                          {"torch-expandable",
                                           "PyTorch " TORCH_VERSION
                                           "'s caching allocator with expandable_segments:True",
                                           start<true>, allocate, release, finish}};

} // namespace

GPUBENCH_PLUGIN(.allocs = allocs, .alloc_count = 2);
