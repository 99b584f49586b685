#include "suites/alloc/cache.h"

#include "base/memory.h"
#include "suites/alloc/plain.h"
#include "suites/alloc/room.h"
#include "suites/common/driver.h"

#include <pthread.h>
#include <stdlib.h>

/* Four classes to each doubling, so that rounding wastes at most a quarter. */
enum { CLASSES_A_DOUBLING = 4, CLASSES = 64 * CLASSES_A_DOUBLING };

struct cached_block {
    char *address;
    struct cached_block *next;  /* in its free list */
    struct cached_block *older; /* of all the cache's blocks */
};

/* Each stream has lists of its own, so a block needs no event. */
struct cache {
    struct trial *t;
    pthread_mutex_t lock;
    struct cached_block *(*free_lists)[CLASSES];
    struct cached_block *newest;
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
    struct cached_block **list =
        &cache->free_lists[buffer->stream][size_class(buffer->bytes, &bytes)];

    pthread_mutex_lock(&cache->lock);
    struct cached_block *block = *list;
    if (block) {
        *list = block->next;
    } else {
        block = memory_new(1, sizeof *block);
        block->older = cache->newest;
        cache->newest = block;
    }
    pthread_mutex_unlock(&cache->lock);

    if (!block->address && !plain_allocate(t, &block->address, bytes, index))
        return false;
    buffer->note = block;
    buffer->address = block->address;
    return true;
}

static bool give(struct trial *t, void *state, size_t index, const struct buffer *buffer)
{
    (void)t, (void)index;
    struct cache *cache = state;
    size_t bytes;
    struct cached_block *block = buffer->note;
    struct cached_block **list =
        &cache->free_lists[buffer->stream][size_class(buffer->bytes, &bytes)];

    pthread_mutex_lock(&cache->lock);
    block->next = *list;
    *list = block;
    pthread_mutex_unlock(&cache->lock);
    return true;
}

static cudaError_t release_cache(void *state)
{
    struct cache *cache = state;
    while (cache->newest) {
        struct cached_block *block = cache->newest;
        cache->newest = block->older;
        if (block->address)
            plain_free(cache->t, block->address);
        free(block);
    }
    return cudaSuccess;
}

/* A block serves only its own class and stream, so their peaks add up, whenever each comes. */
static size_t most_held(const struct lifetimes *life)
{
    size_t(*spare)[CLASSES] = memory_new(life->stream_count, sizeof *spare), held = 0;
    const size_t steps = 2 * life->count;
    FOR_EACH (step, life->steps, steps) {
        const struct buffer *buffer = &life->buffers[step->buffer];
        size_t bytes;
        size_t *blocks = &spare[buffer->stream][size_class(buffer->bytes, &bytes)];
        if (!step->takes)
            ++*blocks;
        else if (*blocks > 0)
            --*blocks;
        else
            held = size_add(held, driver_block_bytes(bytes));
    }
    free(spare);
    return held;
}

bool cache_allocator(struct trial *t, struct allocator *allocator)
{
    const struct alloc_job *job = trial_job(t);
    if (trial_is_census(t) && !room_for_all(t, most_held(&job->life)))
        return false;

    struct cache *cache = trial_memory(t, 1, sizeof *cache);
    cache->t = t;
    pthread_mutex_init(&cache->lock, NULL);
    cache->free_lists = trial_memory(t, job->life.stream_count, sizeof *cache->free_lists);
    trial_defer(t, release_cache, cache);
    *allocator = (struct allocator){.state = cache, .take = take, .give = give};
    return true;
}
