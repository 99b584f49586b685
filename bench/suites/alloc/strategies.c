#include "suites/alloc/cache.h"
#include "suites/alloc/plain.h"
#include "suites/alloc/room.h"
#include "suites/alloc/streams.h"
#include "suites/alloc/vmm.h"
#include "suites/common/pages.h"

static bool wants_pinned(const struct trial *t)
{
    return ((const struct alloc_job *)trial_job(t))->pinned;
}

static bool is_for_device(struct trial *t)
{
    return !wants_pinned(t) || trial_skip(t, "only for device memory");
}

static bool take_alone(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    (void)state;
    return plain_allocate(t, &buffer->address, buffer->bytes, index);
}

static bool give_alone(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)state, (void)index;
    return plain_free(t, buffer->address);
}

static bool separate(struct trial *t)
{
    return alloc_loop(t, &(struct allocator){.take = take_alone, .give = give_alone});
}

/* One block for all the buffers. */
struct shared_block {
    char *base;
    size_t bytes, *offsets;
    struct pages pages;
    bool huge;
};

static bool take_part(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    (void)t;
    const struct shared_block *block = state;
    buffer->address = block->base + block->offsets[index];
    return true;
}

static bool serve_from_block(struct trial *t, struct allocator allocator, bool huge)
{
    const struct alloc_job *job = trial_job(t);
    struct shared_block block = {.huge = huge};
    block.offsets = trial_memory(t, job->life.count, sizeof *block.offsets);
    block.bytes = lifetimes_plan(&job->life, block.offsets);
    allocator.state = &block;
    allocator.take = take_part;
    return room_for_all(t, block.bytes) && alloc_loop(t, &allocator);
}

static bool get_block(struct trial *t, void *state)
{
    struct shared_block *block = state;
    return plain_allocate(t, &block->base, block->bytes, ALL_BUFFERS);
}

static bool put_block(struct trial *t, void *state)
{
    struct shared_block *block = state;
    char *base = block->base;
    block->base = NULL;
    return !base || plain_free(t, base);
}

static bool single(struct trial *t)
{
    return serve_from_block(t, (struct allocator){.open = get_block, .close = put_block}, false);
}

static bool pin_block(struct trial *t, void *state)
{
    const struct alloc_job *job = trial_job(t);
    struct shared_block *block = state;
    const bool pinned = pages_pin(t, &block->pages, block->bytes, block->huge, job->host_threads);
    block->base = block->pages.host;
    return pinned;
}

static bool unpin_block(struct trial *t, void *state)
{
    return ACCEPT("cudaHostUnregister", pages_release(&((struct shared_block *)state)->pages));
}

static bool register_pages(struct trial *t, bool huge)
{
    if (!wants_pinned(t))
        return trial_skip(t, "only for pinned memory");
    return serve_from_block(t, (struct allocator){.open = pin_block, .close = unpin_block}, huge);
}

static bool register_small(struct trial *t)
{
    return register_pages(t, false);
}

static bool register_huge(struct trial *t)
{
    return register_pages(t, true);
}

/* From the pool in `state`, or from the device's default one if that is null. */
static bool take_async(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    void *memory = NULL;
    const cudaError_t status =
        state ? cudaMallocFromPoolAsync(&memory, buffer->bytes, state, streams_of(t, buffer))
              : cudaMallocAsync(&memory, buffer->bytes, streams_of(t, buffer));
    buffer->address = memory;
    return room_sufficed(t, status, index) &&
           ACCEPT(state ? "cudaMallocFromPoolAsync" : "cudaMallocAsync", status);
}

static bool give_async(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)state, (void)index;
    CHECK(cudaFreeAsync(buffer->address, streams_of(t, buffer)));
    return true;
}

static bool serve_from_pool(struct trial *t, cudaMemPool_t pool)
{
    return alloc_loop(
        t, &(struct allocator){
               .state = pool, .take = take_async, .give = give_async, .stream_ordered = true});
}

static bool can_use_pools(struct trial *t)
{
    return is_for_device(t) &&
           (trial_device(t)->has_pools || trial_skip(t, "this device has no memory pools"));
}

static cudaError_t empty_pool(void *pool)
{
    return cudaMemPoolTrimTo(pool, 0);
}

static bool async(struct trial *t)
{
    if (!can_use_pools(t))
        return false;
    cudaMemPool_t pool;
    CHECK(cudaDeviceGetDefaultMemPool(&pool, trial_device(t)->index));
    trial_defer(t, empty_pool, pool);
    return serve_from_pool(t, NULL);
}

static cudaError_t release_pool(void *pool)
{
    return cudaMemPoolDestroy(pool);
}

static bool pool(struct trial *t)
{
    if (!can_use_pools(t))
        return false;
    struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = trial_device(t)->index},
    };
#if CUDART_VERSION >= 12020
    properties.maxSize = ((const struct alloc_job *)trial_job(t))->limit_bytes;
#endif
    cudaMemPool_t own;
    CHECK(cudaMemPoolCreate(&own, &properties));
    trial_defer(t, release_pool, own);
    uint64_t keep_all = UINT64_MAX;
    CHECK(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &keep_all));
    return serve_from_pool(t, own);
}

static bool cached(struct trial *t)
{
    struct allocator allocator;
    return cache_allocator(t, &allocator) && alloc_loop(t, &allocator);
}

static bool vmm(struct trial *t)
{
    struct allocator allocator;
    return is_for_device(t) && vmm_allocator(t, &allocator) && alloc_loop(t, &allocator);
}

static bool await_plugin(struct trial *t)
{
    return trial_skip(t, "needs `--plugin %s`", trial_strategy(t)->needs_plugin);
}

const struct strategy alloc_strategies[] = {
    {"separate", "One cudaMalloc or cudaMallocHost per buffer", separate,
     .look = {HUE_BLUE, MARKER_CIRCLE}, .role = ROLE_ALLOCATOR},
    {"single", "One allocation that holds all buffers at aligned offsets", single,
     .look = {HUE_VERMILION, MARKER_SQUARE},
     .change = {"Allocate the buffers once, as views of one block, and reuse them"}},
    {"async",
     "cudaMallocAsync from the default pool, which releases memory at each synchronization", async,
     .look = {HUE_SKY, MARKER_OPEN_TRIANGLE}, .role = ROLE_ALLOCATOR,
     .change = {"Call `cudaMallocAsync(&p, bytes, stream)` and `cudaFreeAsync(p, stream)`, on the "
                "stream that uses the buffer"}},
    {"pool", "cudaMallocAsync from a pool with a high release threshold", pool,
     .look = {HUE_GREEN, MARKER_TRIANGLE}, .role = ROLE_ALLOCATOR,
     .change = {"Call `cudaMallocAsync(&p, bytes, stream)` and `cudaFreeAsync(p, stream)`, on the "
                "stream that uses the buffer. At start-up, run `cudaMemPool_t pool; uint64_t keep "
                "= UINT64_MAX; cudaDeviceGetDefaultMemPool(&pool, device); "
                "cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);`"}},
    {"cached", "A minimal free list, to show the lowest possible cost", cached,
     .look = {HUE_ORANGE, MARKER_WEDGE}, .role = ROLE_LOWER_BOUND},
    {"vmm", "One cuMemAddressReserve range, mapped on demand", vmm,
     .look = {HUE_INDIGO, MARKER_OPEN_PENTAGON}},
    {"register", "mmap, touch the pages in parallel, then cudaHostRegister", register_small,
     .look = {HUE_PINE, MARKER_OPEN_DIAMOND}},
    {"register-huge", "mmap with transparent huge pages, then cudaHostRegister", register_huge,
     .look = {HUE_PURPLE, MARKER_DIAMOND}},

    {"cub-caching", "CUB's CachingDeviceAllocator, with power-of-two bins", await_plugin,
     .opt_in = true, .look = {HUE_OLIVE, MARKER_OPEN_WEDGE}, .role = ROLE_ALLOCATOR,
     .needs_plugin = "cub",
     .change =
         {"Keep one `cub::CachingDeviceAllocator cache(2, 8);` from "
          "`<cub/util_allocator.cuh>`, and call `cache.DeviceAllocate(&p, bytes, stream)` and "
          "`cache.DeviceFree(p)`, with the stream that uses the buffer"}},
    {"rmm-pool", "RMM's pool_memory_resource, which starts empty and grows", await_plugin,
     .opt_in = true, .look = {HUE_WINE, MARKER_PENTAGON}, .role = ROLE_ALLOCATOR,
     .needs_plugin = "rmm",
     .change =
         {"Keep one `rmm::mr::pool_memory_resource pool(upstream, 0);` over a "
          "`cuda_memory_resource`, or a `pinned_host_memory_resource` for pinned buffers, and "
          "call `pool.allocate(stream, bytes, 256)` and `pool.deallocate(stream, p, bytes, 256)`, "
          "with the stream that uses the buffer"}},
    {"rmm-arena", "RMM's arena_memory_resource, with twice the memory needed", await_plugin,
     .opt_in = true, .look = {HUE_PINK, MARKER_OPEN_SQUARE}, .role = ROLE_ALLOCATOR,
     .needs_plugin = "rmm",
     .change = {"Keep one `rmm::mr::arena_memory_resource arena(upstream, arena_bytes);` over a "
                "`cuda_memory_resource`, and call `arena.allocate(stream, bytes, 256)` and "
                "`arena.deallocate(stream, p, bytes, 256)`, with the stream that uses the buffer. "
                "An arena never grows: this one had twice what the buffers need"}},
    {"torch", "PyTorch's caching allocator", await_plugin, .opt_in = true,
     .look = {HUE_BROWN, MARKER_OPEN_CIRCLE}, .role = ROLE_ALLOCATOR, .needs_plugin = "torch",
     .change = {"Allocate the buffers as PyTorch tensors, with `pin_memory=True` for pinned ones, "
                "and leave `expandable_segments` off"}},
    {"torch-expandable", "PyTorch's caching allocator with expandable_segments:True", await_plugin,
     .opt_in = true, .look = {HUE_TEAL, MARKER_STAR}, .role = ROLE_ALLOCATOR,
     .needs_plugin = "torch",
     .change = {"Run PyTorch with `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`"}},
    {NULL},
};
