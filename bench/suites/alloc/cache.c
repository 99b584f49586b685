#include "suites/alloc/cache.h"

#include "base/memory.h"
#include "suites/alloc/census.h"
#include "suites/common/driver.h"

#include <pthread.h>

/* Four classes to each doubling, so that rounding wastes at most a quarter. */
enum { CLASSES_A_DOUBLING = 4, CLASSES = 64 * CLASSES_A_DOUBLING };

struct cached_block {
    void *address;
    struct cached_block *next;
};

struct cache {
    pthread_mutex_t lock;
    struct cached_block *free_lists[CLASSES];
    struct cached_block *blocks; /* never more than there are buffers */
    size_t block_count;
    struct cached_block **block_of; /* each buffer that is held */
};

static size_t size_class(size_t bytes, size_t *class_bytes)
{
    const size_t last = size_max(bytes, BUFFER_ALIGNMENT) - 1;
    const size_t doubling = 63 - (size_t)__builtin_clzll(last);
    const size_t step = ((size_t)1 << doubling) / CLASSES_A_DOUBLING;
    *class_bytes = (last / step + 1) * step;
    return doubling * CLASSES_A_DOUBLING + last / step % CLASSES_A_DOUBLING;
}

static bool take(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    struct cache *cache = state;
    size_t bytes;
    struct cached_block **list = &cache->free_lists[size_class(buffer->bytes, &bytes)];

    pthread_mutex_lock(&cache->lock);
    struct cached_block *block = *list ? *list : &cache->blocks[cache->block_count++];
    *list = block->next;
    pthread_mutex_unlock(&cache->lock);

    if (!block->address) {
        void *address;
        CHECK(cudaMalloc(&address, bytes));
        block->address = address;
    }
    cache->block_of[index] = block;
    buffer->address = block->address;
    return true;
}

static bool give(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)t;
    struct cache *cache = state;
    size_t bytes;
    struct cached_block **list = &cache->free_lists[size_class(buffer->bytes, &bytes)];

    pthread_mutex_lock(&cache->lock);
    cache->block_of[index]->next = *list;
    *list = cache->block_of[index];
    pthread_mutex_unlock(&cache->lock);
    return true;
}

static cudaError_t release_cache(void *state)
{
    const struct cache *cache = state;
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < cache->block_count; i++)
        status = first_error(status, cudaFree(cache->blocks[i].address));
    return status;
}

/* A block serves only its own class, so the classes' peaks add up, whenever each comes. */
static size_t most_held(const struct lifetimes *life)
{
    size_t spare[CLASSES] = {0}, held = 0;
    const size_t steps = 2 * life->count;
    FOR_EACH (step, life->steps, steps) {
        size_t bytes;
        size_t *blocks = &spare[size_class(life->buffers[step->buffer].bytes, &bytes)];
        if (!step->takes)
            ++*blocks;
        else if (*blocks > 0)
            --*blocks;
        else
            held = size_add(held, driver_block_bytes(bytes));
    }
    return held;
}

bool cache_allocator(struct trial *t, struct allocator *allocator)
{
    const struct alloc_job *job = trial_job(t);
    if (trial_is_census(t) && !census_has_room(t, most_held(&job->life)))
        return false;

    struct cache *cache = trial_memory(t, 1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    cache->blocks = trial_memory(t, job->life.count, sizeof *cache->blocks);
    cache->block_of = trial_memory(t, job->life.count, sizeof *cache->block_of);
    trial_defer(t, release_cache, cache);
    *allocator = (struct allocator){.state = cache, .take = take, .give = give};
    return true;
}
