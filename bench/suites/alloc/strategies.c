#include "suites/alloc/cache.h"
#include "suites/alloc/census.h"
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

static bool get_memory(struct trial *t, char **address, size_t bytes)
{
    void *memory;
    if (wants_pinned(t))
        CHECK(cudaMallocHost(&memory, bytes));
    else
        CHECK(cudaMalloc(&memory, bytes));
    *address = memory;
    return true;
}

static bool put_memory(struct trial *t, char *address)
{
    if (wants_pinned(t))
        CHECK(cudaFreeHost(address));
    else
        CHECK(cudaFree(address));
    return true;
}

static bool take_alone(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    (void)state, (void)index;
    return get_memory(t, &buffer->address, buffer->bytes);
}

static bool give_alone(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)state, (void)index;
    return put_memory(t, buffer->address);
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
    return census_has_room(t, block.bytes) && alloc_loop(t, &allocator);
}

static bool get_block(struct trial *t, void *state)
{
    struct shared_block *block = state;
    return get_memory(t, &block->base, block->bytes);
}

static bool put_block(struct trial *t, void *state)
{
    struct shared_block *block = state;
    char *base = block->base;
    block->base = NULL;
    return !base || put_memory(t, base);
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
    (void)index;
    void *memory;
    if (state)
        CHECK(cudaMallocFromPoolAsync(&memory, buffer->bytes, state, trial_stream(t)));
    else
        CHECK(cudaMallocAsync(&memory, buffer->bytes, trial_stream(t)));
    buffer->address = memory;
    return true;
}

static bool give_async(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)state, (void)index;
    CHECK(cudaFreeAsync(buffer->address, trial_stream(t)));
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
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = trial_device(t)->index},
    };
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
    return is_for_device(t) && cache_allocator(t, &allocator) && alloc_loop(t, &allocator);
}

static bool vmm(struct trial *t)
{
    struct allocator allocator;
    return is_for_device(t) && vmm_allocator(t, &allocator) && alloc_loop(t, &allocator);
}

const struct strategy alloc_strategies[] = {
    {"separate", "One cudaMalloc or cudaMallocHost for each buffer", separate,
     .look = {HUE_BLUE, MARKER_CIRCLE}},
    {"single", "One allocation, with the buffers at aligned offsets planned at set-up", single,
     .look = {HUE_VERMILION, MARKER_SQUARE},
     .change = {"Allocate the buffers once, as views of one block, and reuse them"}},
    {"async", "cudaMallocAsync from the default pool, which empties at each wait", async,
     .look = {HUE_SKY, MARKER_OPEN_TRIANGLE}},
    {"pool", "cudaMallocAsync from a pool whose release threshold keeps its memory", pool,
     .look = {HUE_GREEN, MARKER_TRIANGLE},
     .change = {"Set `PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync`"}},
    {"cached", "A free list for each size class, in front of cudaMalloc", cached,
     .look = {HUE_ORANGE, MARKER_WEDGE}},
    {"vmm", "Aligned offsets in reserved addresses that are mapped on demand", vmm,
     .look = {HUE_INDIGO, MARKER_OPEN_PENTAGON}},
    {"register", "Pinned memory by mmap, touching with all threads, and cudaHostRegister",
     register_small, .look = {HUE_PINE, MARKER_OPEN_DIAMOND}},
    {"register-huge", "Pinned memory by mmap on transparent huge pages, and cudaHostRegister",
     register_huge, .look = {HUE_PURPLE, MARKER_DIAMOND}},
    {NULL},
};
