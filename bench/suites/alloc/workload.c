/* The alloc suite's inputs and checks. Under `heap: empty` it holds nothing of the memory under
 * test. */
#include "base/memory.h"
#include "measure/host.h"
#include "suites/alloc/census.h"
#include "suites/alloc/streams.h"
#include "suites/alloc/work.h"
#include "suites/common/driver.h"
#include "suites/common/own.h"

#include <string.h>

/* The most that the driver takes for the buffers if each is an allocation of its own. */
static size_t peak_of_blocks(const struct lifetimes *life)
{
    size_t alive = 0, peak = 0;
    for (size_t i = 0; i < 2 * life->count; i++) {
        const size_t bytes = driver_block_bytes(life->buffers[life->steps[i].buffer].bytes);
        alive = life->steps[i].takes ? alive + bytes : alive - bytes;
        peak = size_max(peak, alive);
    }
    return peak;
}

struct footprint alloc_footprint(const struct value *values)
{
    /* Equal buffers are counted as one, times their number. */
    struct value one[ALLOC_PARAMS];
    memcpy(one, values, sizeof one);
    one[ALLOC_COUNT].number = 1;
    const bool listed = values[ALLOC_SIZES].list || values[ALLOC_REPLAY].list;
    const size_t times = listed ? 1 : (size_t)values[ALLOC_COUNT].number;
    const size_t at_once =
        values[ALLOC_ALIVE].given ? size_min(times, (size_t)values[ALLOC_ALIVE].number) : times;
    struct lifetimes life;
    lifetimes_make(&life, one);
    const size_t count = life.count * times, payload = size_multiply(life.peak_bytes, at_once);
    const size_t blocks = size_multiply(peak_of_blocks(&life), at_once);
    lifetimes_free(&life);

    const size_t work = values[ALLOC_WORK].number == ALLOC_ADD ? blocks : 0;
    const size_t lists = count * 4 * (sizeof(struct buffer) + sizeof(struct step));
    const size_t host = size_add(lists, size_multiply(work, 3));

    /* On the device this is what no strategy can do without; each finds out whether the rest fits.
     * A host that runs out kills a process, so there is room for size classes and for holes. */
    if (values[ALLOC_MEMORY].number == ALLOC_DEVICE)
        return (struct footprint){payload, size_add(payload, census_table_bytes(count, payload)),
                                  host};
    const size_t pinned = size_multiply(blocks, 2);
    return (struct footprint){payload, work, size_add(host, pinned)};
}

static cudaError_t release_lifetimes(void *life)
{
    lifetimes_free(life);
    return cudaSuccess;
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    struct alloc_job *job = trial_job(t);
    *job = (struct alloc_job){
        .replays = values[ALLOC_REPLAY].list != NULL,
        .pinned = values[ALLOC_MEMORY].number == ALLOC_PINNED,
        .warm_heap = values[ALLOC_HEAP].number == ALLOC_WARM,
        .adds = values[ALLOC_WORK].number == ALLOC_ADD,
        .fills = values[ALLOC_WORK].number == ALLOC_FILL,
        .interleaves = values[ALLOC_REPLAY].list || values[ALLOC_ALIVE].given,
        .limit_bytes = (size_t)values[ALLOC_LIMIT].number,
        .busy_ns = (uint64_t)values[ALLOC_BUSY].number,
        .threads = (int)values[ALLOC_THREADS].number,
        .host_threads = host_threads(""),
        .seed = seed,
    };
    lifetimes_make(&job->life, values);
    trial_defer(t, release_lifetimes, &job->life);
    if (!streams_prepare(t))
        return false;
    if (!job->adds)
        return true;
    if (!work_prepare(t))
        return false;
    work_reset(job, seed); /* so that its pages are resident before the census counts any */
    return true;
}

static bool begin(struct trial *t)
{
    struct alloc_job *job = trial_job(t);
    job->uses = 0;
    if (trial_is_census(t))
        return census_begin(t);
    void *stray;
    return !job->warm_heap ||
           own_memory(t, job->pinned ? MEMORY_PINNED : MEMORY_DEVICE, &stray, BUFFER_ALIGNMENT);
}

static bool reset(struct trial *t, uint64_t seed)
{
    struct alloc_job *job = trial_job(t);
    job->seed = seed;
    for (size_t i = 0; i < job->life.count; i++)
        job->life.buffers[i].address = NULL;
    if (job->adds)
        work_reset(job, seed);
    return true;
}

static bool check(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    if (census_checks_streams(t))
        return true;
    for (size_t i = 0; i < job->life.count; i++) {
        const char *address = job->life.buffers[i].address;
        if (!address || (uintptr_t)address % BUFFER_ALIGNMENT != 0)
            return trial_fail(t, "wrong data: buffer %zu is %s", i + 1,
                              address ? "not aligned to 256 bytes" : "null");
    }
    size_t first, second;
    if (lifetimes_find_overlap(&job->life, &first, &second))
        return trial_fail(t, "wrong data: buffers %zu and %zu overlap", first + 1, second + 1);
    return !job->adds || work_check(t);
}

static bool end(struct trial *t)
{
    return !trial_is_census(t) || census_end(t);
}

const struct workload alloc_workload = {
    .job_bytes = sizeof(struct alloc_job),
    .prepare = prepare,
    .begin = begin,
    .reset = reset,
    .check = check,
    .end = end,
    .wants_census = true,
};
